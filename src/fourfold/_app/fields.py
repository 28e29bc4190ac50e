"""A question's form: its fields, from the declarations, in steps and folds."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from fourfold._app.declarations import DATA, Option
from fourfold._app.drafts import Reading
from fourfold._app.entries import refinements
from fourfold._app.naming import choice_label, label_of, spelling
from fourfold._app.questions import Question, own_words
from fourfold._app.store import Draft
from fourfold._core.metrics.catalogue import COST, METRICS
from fourfold._inputs.selection import GROUPING_ROLES
from fourfold._words.message import say
from fourfold._words.texts import Lang, metric_label, topic

# These change how the sheet is shown, so they stand beside it.
READING = ("sheet", "header_row", "encoding", "separator")
_RULED_ROLES = ("truth", "predicted")
_METRIC_NAMES = ("metrics", "name")
_AIMS = {"maximize": "higher", "minimize": "lower"}


class Choice(NamedTuple):
    value: str
    label: str
    is_numeric: bool = False


@dataclass(frozen=True)
class Field:
    """With `choices` it is a menu. `suggestions` are offered beside free text."""

    name: str
    kind: str
    label: str
    hint: str
    example: str
    repeats: bool
    # Each value, with its refinements.
    entries: Sequence[tuple[str, dict[str, str]]]
    choices: Sequence[Choice]
    suggestions: Sequence[Choice]
    blank: str
    refinement: str
    is_proposed: bool

    @property
    def is_filled(self) -> bool:
        return any(value for value, _ in self.entries)


class Group(NamedTuple):
    title: str
    note: str
    fields: Sequence[Field]


class Form:
    def __init__(self, question: Question, draft: Draft, reading: Reading, lang: Lang) -> None:
        self._question, self._draft, self._lang = question, draft, lang
        self._sheet_names = reading.sheet_names
        found = (column for sheet in reading.sheets for column in sheet.columns if column.name)
        self._columns = list({each.name: Choice(each.name, each.name, each.is_numeric) for each in found}.values())
        self.fields = {name: self._field(name, option) for name, option in question.options.items() if name != DATA}

    @property
    def reading(self) -> list[Field]:
        return self._named(READING) if self._question.start == "sheet" else []

    @property
    def steps(self) -> list[Group]:
        words = partial(own_words, self._lang)
        groups = (
            Group(
                words(f"step_{step}"), words(f"note_{step}-{self._question.name}", f"note_{step}"), self._named(names)
            )
            for step, names in self._question.steps.items()
        )
        return [group for group in groups if group.fields]

    @property
    def also_set(self) -> list[Field]:
        """A rare option comes out of its fold once it has a value, so that nothing acts unseen."""
        return [field for field in self._rare if field.is_filled]

    @property
    def folds(self) -> list[Group]:
        sections: dict[str, list[Field]] = {key[8:]: [] for key in topic("help") if key.startswith("section_")}
        for field in self._rare:
            if not field.is_filled:
                sections[self._question.options[field.name].section].append(field)
        return [
            Group(own_words(self._lang, f"fold_{section}") or say(self._lang, f"help.section_{section}"), "", fields)
            for section, fields in sections.items()
            if fields
        ]

    @property
    def _rare(self) -> list[Field]:
        placed = {*self._question.leading, *(field.name for field in self.reading)}
        return [field for name, field in self.fields.items() if name not in placed]

    def _named(self, names: Sequence[str]) -> list[Field]:
        return [self.fields[name] for name in names if name in self.fields]

    def _words(self, part: str, name: str) -> str:
        return own_words(self._lang, f"{part}_{name}-{self._question.name}", f"{part}_{name}")

    def _field(self, name: str, option: Option) -> Field:
        question, entries, lang = self._question, self._draft.entries, self._lang
        is_file = option.kind == "input"
        values = [each.name for each in self._draft.files.get(name, ())] if is_file else entries.get(name, [])
        choices = self._choices(name, option)
        # Nothing that was chosen is lost, though the sheet has changed.
        choices += [
            Choice(value, value) for value in values if choices and value not in (each.value for each in choices)
        ]
        is_column = option.kind == "column" and bool(choices)
        least = question.tests if is_column and name in question.one_of else 0 if is_file else 1
        help_text = option.help.text(lang, spelling(question, lang)) if option.help else ""
        return Field(
            name,
            "text" if option.kind == "column" and not is_column else option.kind,
            label_of(question, name, lang),
            self._words("hint", name) or ("" if name in question.leading and self._words("label", name) else help_text),
            self._words("example", name),
            option.repeats,
            [(value, refinements(entries, name, at)) for at, value in enumerate(values + [""] * (least - len(values)))],
            choices,
            self._suggestions(name, option),
            choice_label(name, option.default, lang) if option.default else self._words("blank", name),
            "" if not is_column else "rule" if name in _RULED_ROLES else "bands" if name in GROUPING_ROLES else "",
            bool(values) and self._draft.proposed.get(name) == values,
        )

    def _choices(self, name: str, option: Option) -> list[Choice]:
        if option.kind == "column":
            return list(self._columns)
        if name in _AIMS:
            aims = (each for each in (*METRICS.values(), COST) if each.needs == "calls" and each.better == _AIMS[name])
            return [Choice(each, metric_label(each, self._lang)) for each in dict.fromkeys(aim.id for aim in aims)]
        if name == "sheet":
            return [Choice(each, each) for each in self._sheet_names]
        return [Choice(each, choice_label(name, each, self._lang)) for each in option.choices if each != option.default]

    def _suggestions(self, name: str, option: Option) -> list[Choice]:
        if option.takes_column:
            return [each for each in self._columns if each.is_numeric]
        if name in _METRIC_NAMES:
            return [Choice(say(self._lang, "view.metric_name", metric=each), "") for each in METRICS]
        return [Choice(each, "") for each in self._words("suggestions", name).split("|") if each]
