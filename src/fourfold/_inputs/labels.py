"""What each label means, settled once over the whole input."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from fourfold._core.errors import refusal
from fourfold._core.provenance import Meaning
from fourfold._core.spelling import plain_number
from fourfold._inputs.request import LabelFlags
from fourfold._inputs.vocabulary import MEANINGS, PLUS_SIGNS, label_key
from fourfold._words.message import Message

_CLASSES = ("positive", "negative")


@dataclass(frozen=True)
class Seen:
    """One spelling in one column: its rows, and where it first stands."""

    text: str
    rows: int
    place: Message


@dataclass(frozen=True)
class LabelColumn:
    role: str
    name: str
    seen: Sequence[Seen]


def flagged_meanings(flags: LabelFlags) -> dict[str, Meaning]:
    meanings: dict[str, Meaning] = {}
    given: dict[Meaning, tuple[str, ...]] = {
        "positive": flags.positive,
        "negative": flags.negative,
        "indeterminate": flags.indeterminate,
    }
    for meaning, labels in given.items():
        for label in labels:
            if meanings.setdefault(label_key(label), meaning) != meaning:
                raise refusal("error.label_in_two_flags", label=label)
    return meanings


def settle(columns: Sequence[LabelColumn], flags: LabelFlags, note: Message | str) -> dict[str, Meaning]:
    """The meaning of every label's key. `note` names the encoding, for a refusal to add."""
    flagged = flagged_meanings(flags)
    keys = {column.name + column.role: {label_key(each.text) for each in column.seen} for column in columns}
    everywhere = set[str]().union(*keys.values())
    meanings = {key: MEANINGS[key] for key in everywhere if MEANINGS.get(key) in ("indeterminate", "missing")} | flagged
    for column in columns:
        refuse_scores(
            column.role,
            column.name,
            [each.text for each in column.seen if label_key(each.text) not in flagged],
        )
    _refuse_absent(columns, flags, everywhere, meanings, note)

    held = list(zip(columns, keys.values(), strict=True))
    by_flag = [(column, own) for column, own in held if any(flagged.get(key) in _CLASSES for key in own)]
    meanings |= _others(by_flag, meanings, flags, note)
    settled_by_flag = set(meanings)
    rest = [(column, own) for column, own in held if (column, own) not in by_flag]
    for _, own in rest:
        meanings = _known(own, meanings) | meanings
    for column, own in rest:
        if unknown := own - meanings.keys():
            key = "error.unknown_labels-given" if flags.positive else "error.unknown_labels"
            raise refusal(key, note=note, **_described([column], unknown))
        # Under --positive 2, a column of 0 and 1 would otherwise be all negative.
        turned = [key for key in own & settled_by_flag if key not in flagged and MEANINGS.get(key) == "positive"]
        if turned and any(meanings[key] == "negative" for key in own - settled_by_flag):
            raise refusal("error.label_means_both", column=column.name, label=turned[0])
    return meanings


def _known(keys: set[str], meanings: Mapping[str, Meaning]) -> dict[str, Meaning]:
    known = {key: MEANINGS[key] for key in keys if key in MEANINGS}
    # Elsewhere −1 may be a third class, and a dash an empty cell.
    if {key for key in keys if meanings.get(key) not in ("indeterminate", "missing")} == {"1", "-1"}:
        known["-1"] = "negative"
    if keys & PLUS_SIGNS:
        known["-"] = "negative"
    return known


def _others(
    columns: Sequence[tuple[LabelColumn, set[str]]],
    meanings: Mapping[str, Meaning],
    flags: LabelFlags,
    note: Message | str,
) -> dict[str, Meaning]:
    """Beside a label given by flag, one other label is the other class."""
    others = [keys - meanings.keys() for _, keys in columns]
    everywhere = set[str]().union(*others)
    if not everywhere:
        return {}
    other_class: Meaning = "negative" if flags.positive else "positive"
    unfamiliar = {key for key in everywhere if MEANINGS.get(key) != other_class}
    is_one = all(len(each) <= 1 for each in others) and len(unfamiliar) <= 1
    if flags.positive and flags.negative:
        # Both classes were named, so a label left over is a third, unless only another column's class was named.
        is_one = (
            is_one
            and all(
                not left or "negative" not in map(meanings.get, keys)
                for left, (_, keys) in zip(others, columns, strict=True)
            )
            and not unfamiliar
        )
    elif flags.negative and any(MEANINGS.get(key) == "negative" for key in everywhere):
        is_one = is_one and all(MEANINGS.get(label_key(label)) == "positive" for label in flags.negative)
    if not is_one:
        raise refusal(
            "error.several_other_labels",
            note=note,
            **_described([column for column, _ in columns], everywhere),
        )
    return dict.fromkeys(everywhere, other_class)


def _refuse_absent(
    columns: Sequence[LabelColumn],
    flags: LabelFlags,
    keys: set[str],
    meanings: Mapping[str, Meaning],
    note: Message | str,
) -> None:
    """A positive label that no row holds is a slip, unless every label is accounted for without it."""
    absent = [label for label in flags.positive if label_key(label) not in keys]
    is_harmless = all(MEANINGS.get(label_key(label)) == "positive" for label in absent)
    if absent and not is_harmless and keys - meanings.keys():
        if len(absent) < len(flags.positive) and "negative" in map(meanings.get, keys):
            return
        raise refusal("error.absent_label", label=absent[0], note=note, **_described(columns, keys))


def refuse_scores(role: str, name: str, texts: Sequence[str]) -> None:
    """Fractions in a column of labels are scores in the wrong place."""
    numbers = (plain_number(label_key(text).replace(",", ".")) for text in texts)
    fraction = next((number for number in numbers if number is not None and number % 1 > 0), None)
    if fraction is not None:
        raise refusal(
            "error.scores_as_calls" if role == "predicted" else "error.scores_as_truth",
            column=name,
            value=fraction,
        )


def _described(columns: Sequence[LabelColumn], keys: set[str]) -> dict[str, object]:
    found = [(column.name, each) for column in columns for each in column.seen if label_key(each.text) in keys]
    rows: dict[str, int] = {}
    for _, each in found:
        rows[each.text] = rows.get(each.text, 0) + each.rows
    ordered = sorted(rows, key=lambda text: -rows[text])
    rarest = next((each for _, each in found if each.text == ordered[-1]), None)
    return {
        "columns": list(dict.fromkeys(name for name, _ in found)),
        "labels": [Message("error.label_count", label=text, rows=rows[text]) for text in ordered],
        "rarest": rarest.text if rarest else "",
        "place": rarest.place if rarest else "",
    }
