"""The one error and the one warning that callers see."""

import re
from typing import Any

from fourfold._words.message import Message
from fourfold._words.texts import Lang, default_language


class FourfoldError(ValueError):
    """Bad input. The message names the cause and what to do next."""

    __module__ = "fourfold"
    _lang: Lang | None = None

    def __str__(self) -> str:
        """The message, followed by the keywords that stand for its flags in Python."""
        lang = self._lang or default_language()
        text = wording(self, lang)
        flags = dict.fromkeys(re.findall(r"(?<![\w-])--([a-z][a-z-]*[a-z])", text, re.ASCII))
        keywords = [keyword(name) + "=" for name in flags]
        return text + Message("error.in_python", keywords=keywords).text(lang) if keywords else text


class FourfoldWarning(UserWarning):
    """Rows were left out of a result, or a label's meaning is in doubt."""

    __module__ = "fourfold"


def refusal(key: str, /, **facts: Any) -> FourfoldError:
    """An error that is worded only when the caller's language is known."""
    return FourfoldError(Message(key, **facts))


def wording(error: FourfoldError, lang: Lang) -> str:
    return " ".join(part.text(lang) if isinstance(part, Message) else str(part) for part in error.args)


def flag(name: str) -> str:
    """A keyword as the command spells it."""
    return "--metric" if name == "metrics" else "--" + name.replace("_", "-")


def keyword(name: str) -> str:
    return "metrics" if name == "metric" else name.replace("-", "_")
