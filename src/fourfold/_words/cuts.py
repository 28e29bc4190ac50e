"""A cut in words. Values beyond the range of measurement rank as infinite, so a cut may be too."""

import math

from fourfold._words.message import Message

_BEYOND = {
    (">=", math.inf): "over",
    ("<", math.inf): "not_over",
    ("<=", -math.inf): "under",
    (">", -math.inf): "not_under",
    (">=", -math.inf): "any",
    ("<=", math.inf): "any",
}


def cut_message(key: str, sign: str, threshold: float) -> Message:
    """The text `key`, or `key-beyond` where the cut is no number."""
    if where := _BEYOND.get((sign, threshold)):
        return Message(f"{key}-beyond", where=Message(f"view.band_beyond_{where}"))
    return Message(key, sign=sign, threshold=threshold)
