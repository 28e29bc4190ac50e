"""What is drawn: the tests and populations of any kind of result, in one shape."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from fourfold._analyses.cuts.goal import Goal
from fourfold._analyses.estimators.estimator import Estimator
from fourfold._analyses.plan import Plan
from fourfold._analyses.questions.comparison import Comparison
from fourfold._analyses.questions.evaluation import Evaluation
from fourfold._analyses.questions.scenario import Scenario
from fourfold._analyses.questions.threshold import Choice
from fourfold._core.summaries.cells import Cells, Population
from fourfold._core.summaries.ranking import Ranking
from fourfold._present.report import Report
from fourfold._words import figures


@dataclass(frozen=True, eq=False)
class DrawnTest:
    """`cells` is the weighted table. A scenario's test has its rates there, and no evaluation."""

    index: int
    name: str
    cells: Cells | None
    evaluation: Evaluation | None = None

    @property
    def ranking(self) -> Ranking | None:
        return self.evaluation.evidence.ranking if self.evaluation else None

    @property
    def threshold(self) -> float | None:
        return self.evaluation.evidence.threshold if self.evaluation else None

    @property
    def sign(self) -> str:
        return "≤" if self.ranking and self.ranking.lower_is_positive else "≥"

    @property
    def totals(self) -> tuple[float, float]:
        return self.evaluation.evidence.class_totals if self.evaluation else (1.0, 1.0)

    @cached_property
    def estimator(self) -> Estimator | None:
        return Estimator(self.evaluation.evidence, self.evaluation.plan) if self.evaluation else None


@dataclass(frozen=True, eq=False)
class Subject:
    """A live subject is drawn on the page, where the sliders supply the figures."""

    report: Report[Any]
    plan: Plan
    tests: tuple[DrawnTest, ...]
    populations: tuple[Population, ...]
    goal: Goal | None = None
    is_live: bool = False

    def say(self, key: str, /, **facts: Any) -> str:
        return self.report.say(key, **facts)

    def name_of(self, metric_id: str) -> str:
        name = self.say("view.metric_name", metric=metric_id)
        return name[0].upper() + name[1:]

    @property
    def is_comparison(self) -> bool:
        return self.report.kind == "comparison"

    @property
    def is_probability(self) -> bool:
        evaluation = self.tests[0].evaluation
        return evaluation is not None and evaluation.evidence.kind == "probability"

    @property
    def is_weighted(self) -> bool:
        evaluation = self.tests[0].evaluation
        return evaluation is not None and evaluation.evidence.is_weighted

    def prevalence(self, population: Population) -> float:
        """NaN where it means nothing."""
        if self.plan.case_control and population.is_sample:
            return math.nan
        return population.prevalence_of(*self.tests[0].totals)

    def population_text(self, population: Population) -> str:
        prevalence = self.prevalence(population)
        if self.plan.agreement or math.isnan(prevalence):
            return ""
        key = "chart.at_sample" if population.is_sample else "chart.at_stated"
        return self.say(key, prevalence=figures.brief_percent(prevalence))

    def score_name(self, test: DrawnTest) -> str:
        return figures.shortened(test.name) or self.say("view.role_score")

    def cuts(self) -> list[str]:
        """What makes each test's call positive."""
        return [
            f"{self.score_name(test)} {test.sign} {figures.exact(test.threshold)}"
            for test in self.tests
            if test.threshold is not None
        ]

    def cut_text(self) -> str:
        cuts = self.cuts()
        return self.say("chart.cut_each" if cuts[1:] else "chart.cut", cuts=cuts) if cuts else ""


def subject_of(report: Report[Any]) -> Subject | None:
    """Nothing, for the kinds of result that have no test to draw."""
    record, goal = report.record, None
    columns = (use.name for use in report.provenance.columns if use.role in ("predicted", "score", "probability"))
    match record:
        case Scenario():
            caught, cleared = record.test.sensitivity, record.test.specificity
            plan = Plan(prevalences=tuple(each.prevalence for each in record.at_prevalence))
            return Subject(
                report, plan, (DrawnTest(0, "", Cells(caught, 1 - caught, 1 - cleared, cleared)),), plan.populations
            )
        case Evaluation():
            plan, evaluations = record.plan, {next(columns, ""): record}
        case Choice():
            plan, goal, evaluations = record.evaluation.plan, record.goal, {next(columns, ""): record.evaluation}
        case Comparison():
            plan, goal, evaluations = record.plan, record.goal, dict(record.evaluations)
        case _:
            return None
    tests = tuple(
        DrawnTest(index, name, each.sample.cells, each) for index, (name, each) in enumerate(evaluations.items())
    )
    return Subject(report, plan, tests, plan.populations, goal)
