"""A record together with what showing it needs, and the way to its view."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, Generic, Literal, NamedTuple, Protocol, TypeVar, cast

from fourfold._analyses.records import Finding, finding
from fourfold._core.arrays import Array
from fourfold._core.provenance import Provenance
from fourfold._present.document import Block
from fourfold._words.message import Message
from fourfold._words.texts import Lang

ReportKind = Literal[
    "explanation",
    "example",
    "scenario",
    "evaluation",
    "threshold",
    "comparison",
    "sample_size",
    "true_prevalence",
]
Record_co = TypeVar("Record_co", covariant=True)
SCHEMA = 1


class Sheet(NamedTuple):
    """Numbers as numbers, under column names that are the same in every language."""

    columns: Mapping[str, Sequence[Any] | Array]

    @staticmethod
    def of(rows: Iterable[Mapping[str, Any]], names: Sequence[str] = ()) -> "Sheet":
        listed = list(rows)
        names = names or list(dict.fromkeys(name for row in listed for name in row))
        return Sheet({name: [row.get(name) for row in listed] for name in names})


@dataclass(frozen=True, eq=False)
class Report(Generic[Record_co]):
    kind: ReportKind
    record: Record_co
    lang: Lang
    provenance: Provenance = field(default_factory=Provenance)
    command: str = ""
    steps: bool = False
    lists_cuts: bool = False

    def say(self, key: str, /, **facts: Any) -> str:
        return Message(key, **facts).text(self.lang)

    @property
    def view(self) -> "View":
        return cast("View", import_module(f"fourfold._present.views.{self.kind}"))

    @property
    def findings(self) -> list[Finding]:
        found: list[Finding] = [*map(Finding, self.provenance.doubts), *getattr(self.record, "findings", ())]
        if guessed := self.provenance.guessed:
            uses = [Message("view.flag_value", flag=f"--{use.role}", value=use.name) for use in guessed]
            found.append(finding("columns_guessed", columns=uses))
        return found

    def sentence(self, found: Finding) -> str:
        if found.subject is None:
            return found.message.text(self.lang)
        return self.say("view.about", subject=found.subject, text=found.message)

    def document(self) -> list[Block]:
        return list(self.view.document(self))

    def sheets(self) -> dict[str, Sheet]:
        """The first is the main table, which CSV and `to_frame` give."""
        return {name: sheet for name, sheet in self.view.sheets(self) if sheet.columns}

    def data(self) -> dict[str, Any]:
        findings = [{"code": each.message.code, "message": self.sentence(each)} for each in self.findings]
        return {"schema": SCHEMA, "kind": self.kind, **self.view.data(self), "findings": findings}


class View(Protocol):
    def data(self, report: Report[Any]) -> dict[str, Any]: ...
    def document(self, report: Report[Any]) -> Iterator[Block]: ...
    def sheets(self, report: Report[Any]) -> Iterator[tuple[str, Sheet]]: ...
