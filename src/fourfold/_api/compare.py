"""`compare`."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Unpack

from fourfold._analyses.questions import comparison as analysis
from fourfold._analyses.questions.threshold import SearchStatus
from fourfold._api import data
from fourfold._api.calls import Delivery, public
from fourfold._api.evaluation_result import EvaluationResult
from fourfold._api.gates import GatedResult
from fourfold._api.options import Column, Columns, Names, Numbers, VerdictOptions, listed, refuse_together
from fourfold._api.plan_keywords import GOAL_KEYWORDS, goal_of, plan_of
from fourfold._api.result import MetricTable, speaking
from fourfold._api.threshold import EXIT_STATUSES, GoalOptions
from fourfold._core import limits
from fourfold._core.errors import refusal
from fourfold._core.estimate import Estimate
from fourfold._core.metrics.names import find_metric
from fourfold._core.spelling import name_key, number
from fourfold._core.summaries.evidence import OutputKind
from fourfold._core.summaries.rows import Rows
from fourfold._present.views.threshold import report_of
from fourfold._words.message import OptionName


class CompareOptions(VerdictOptions, GoalOptions, total=False):
    pass


@dataclass(frozen=True)
class Pair:
    """`differences` are first minus second, at `prevalence` (None for the sample's own), in `group` or all rows."""

    first: str
    second: str
    prevalence: float | None
    group: Mapping[str, str] | None
    differences: MetricTable


class ComparisonResult(GatedResult[analysis.Comparison]):
    @property
    def rows(self) -> Rows:
        return self._report.record.rows

    @property
    def evaluations(self) -> dict[str, EvaluationResult]:
        tests = self._report.record.evaluations
        return {name: EvaluationResult(report_of(self._report, each), self._format) for name, each in tests.items()}

    @property
    def pairs(self) -> tuple[Pair, ...]:
        return self._pairs(self._report.record.pairs)

    @property
    def group_pairs(self) -> tuple[Pair, ...]:
        return self._pairs(self._report.record.group_pairs)

    def _pairs(self, pairs: Sequence[analysis.Pair]) -> tuple[Pair, ...]:
        return tuple(
            Pair(
                each.first,
                each.second,
                each.prevalence,
                each.group and dict(each.group),
                MetricTable(each.differences, self._report.lang),
            )
            for each in pairs
        )

    @property
    def goal_status(self) -> SearchStatus | None:
        """Of the search for each score's threshold, where a goal was given."""
        return self._report.record.status

    def __getitem__(self, name: str) -> Estimate:
        """The difference in a metric, where there is only one."""
        record, pairs = self._report.record, self.pairs
        with speaking(self._report.lang):
            metric = find_metric(name)
            if len(record.evaluations) > 2 or (len(pairs) > 1 and metric.depends_on_prevalence):
                raise refusal("error.several_pairs")
            if metric.needs == "calls" and record.status not in (None, "found"):
                raise refusal("error.no_threshold_found", status=record.status)
            if metric.id not in pairs[0].differences:
                record.plan.check(metric, next(iter(record.evaluations.values())).profile.source.evidence)
        return pairs[0].differences[name]

    @property
    def _exit_status(self) -> int:
        statuses = {super()._exit_status, EXIT_STATUSES[self.goal_status or "found"]}
        return 1 if 1 in statuses else max(statuses)


def _thresholds(given: object, names: Sequence[str]) -> list[float | None]:
    # A pandas series is read by its labels, unless those are mere positions.
    by_name = {str(name): value for name, value in given.items()} if hasattr(given, "items") else None
    if by_name is not None and (isinstance(given, Mapping) or list(by_name) != list(map(str, range(len(by_name))))):
        values, fits = [by_name.get(name) for name in names], set(by_name) == set(names)
    else:
        values = listed(given)
        fits = len(values) in (0, 1) or (len(values) == len(names) and not isinstance(given, Set))
    if not fits:
        raise refusal("error.threshold_for_each", names=list(names))
    if not values:
        return [None] * len(names)
    return [number(each, "threshold") for each in values * (len(names) // len(values))]


def _places(given: object, names: Sequence[str]) -> frozenset[int]:
    def place_of(name: str) -> int:
        alike = [place for place, each in enumerate(names) if name_key(each) == name_key(name)]
        if name not in names and len(alike) != 1:
            raise refusal("error.not_a_compared_score", name=name, names=list(names))
        return names.index(name) if name in names else alike[0]

    return frozenset(place_of(str(name)) for name in listed(given))


@public
def compare(
    truth: Column | None = None,
    predicted: Columns | None = None,
    *,
    score: Columns | None = None,
    threshold: Numbers | Mapping[str, float] | None = None,
    lower_is_positive_for: Names | None = None,
    **options: Unpack[CompareOptions],
) -> ComparisonResult:
    """Paired differences between two or more tests on the same rows: first minus second.

    Give the tests as a dict of arrays, or as names of columns in `data`. Scores take a `threshold` each
    (or one for all), or a goal as `choose_threshold` does. `require` bounds the differences.
    `lower_is_positive_for` names the scores that run the other way, where not all do.
    """
    plan = plan_of(options, on_differences=True)
    refuse_together(predicted=predicted, score=score)
    kind: OutputKind = "score" if predicted is None else "predicted"
    tests = data.several_wanted(score if predicted is None else predicted, options, kind)
    if not 2 <= len(tests) <= limits.MODELS:
        raise refusal("error.two_tests_needed", limit=limits.MODELS)
    if options.get("bins") is not None:
        raise refusal("error.compare_bins")
    goal = goal_of(options, plan) if any(options.get(name) is not None for name in GOAL_KEYWORDS) else None
    refuse_together(threshold=threshold, maximize=options.get("maximize"), minimize=options.get("minimize"))
    if kind == "predicted" and (goal or threshold is not None):
        raise refusal("error.only_for_scores", option="--maximize / --minimize" if goal else "--threshold")
    names = [each.name or each.header or kind for each in tests]
    thresholds, lower_tests = _thresholds(threshold, names), _places(lower_is_positive_for, names)
    if lower_tests and kind == "predicted":
        raise refusal("error.only_for_scores", option=OptionName("lower_is_positive_for"))
    refuse_together(
        lower_is_positive=options.get("lower_is_positive") or None, lower_is_positive_for=lower_tests or None
    )
    source = data.source_of("compare", truth, tests, [kind], options, lower_tests=lower_tests)
    delivery = Delivery(options, source.origins)
    study, provenance = data.read(source, options)
    record = analysis.compare(study, plan, thresholds, goal)
    return ComparisonResult(delivery.report("comparison", record, provenance), delivery.format)
