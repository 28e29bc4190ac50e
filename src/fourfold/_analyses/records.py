"""The parts that the analyses' records share."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from fourfold._core.estimate import Estimate
from fourfold._core.summaries.cells import Cells
from fourfold._words.message import Message

Metrics = Mapping[str, Estimate]
# Expected tables are given for this many people, unless a scenario says otherwise.
POPULATION = 100_000


@dataclass(frozen=True)
class Finding:
    """Something that a reader should know. `subject` names the test, where there are several."""

    message: Message
    subject: str | None = None


def finding(key: str, /, **facts: object) -> Finding:
    return Finding(Message(f"finding.{key}", **facts))


@dataclass(frozen=True)
class Baseline:
    """The better of the two answers that need no test."""

    rule: Literal["always_negative", "always_positive"]
    accuracy: float

    @staticmethod
    def at(prevalence: float) -> "Baseline":
        if prevalence > 0.5:
            return Baseline("always_positive", prevalence)
        return Baseline("always_negative", 1 - prevalence)


@dataclass(frozen=True)
class Figures:
    """The metrics in one population. `cells` is the sample's weighted table, or an expected one."""

    prevalence: float
    cells: Cells | None
    metrics: Metrics
    baseline: Baseline | None
    # For a subgroup: its metrics less those of all other rows.
    differences: Metrics = field(default_factory=dict)
