"""`choose_threshold`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Literal, Unpack

from fourfold._analyses.cuts.curve import with_cut_table
from fourfold._analyses.questions.threshold import Choice, SearchStatus, choose
from fourfold._api import data
from fourfold._api.calls import Delivery, public
from fourfold._api.evaluation_result import EvaluationResult
from fourfold._api.options import Column, Names, Number, StudyOptions, choice, optional
from fourfold._api.plan_keywords import goal_of, plan_of
from fourfold._api.result import MetricTable, Result, speaking
from fourfold._core.errors import refusal
from fourfold._core.estimate import Estimate
from fourfold._core.summaries.additive import ConfusionMatrix
from fourfold._core.summaries.rows import Rows
from fourfold._present.views.threshold import report_of
from fourfold._words.message import OptionName

if TYPE_CHECKING:
    import polars as pl

EXIT_STATUSES: Mapping[SearchStatus, int] = {"found": 0, "unreachable": 1, "not_enough_data": 3}


class GoalOptions(StudyOptions, total=False):
    maximize: str | None
    minimize: str | None
    subject_to: Names | None
    guarantee: Number | None
    cost_fn: Number | None
    cost_fp: Number | None


class ThresholdOptions(GoalOptions, total=False):
    prevalence: Number | None


class ThresholdResult(Result[Choice]):
    @property
    def status(self) -> SearchStatus:
        return self._report.record.status

    @property
    def threshold(self) -> float | None:
        return self._report.record.threshold

    @property
    def tied_thresholds(self) -> list[float]:
        return list(self._report.record.tied_thresholds)

    @property
    def threshold_range(self) -> tuple[float, float] | None:
        """Between these the cut falls when the rows are resampled."""
        return self._report.record.threshold_range

    @property
    def evaluation(self) -> EvaluationResult | None:
        """The test at the chosen cut, on the rows that chose it: so a little optimistic."""
        return self._whole if self.status == "found" else None

    @property
    def counts(self) -> ConfusionMatrix | None:
        return self._whole.counts

    @property
    def rows(self) -> Rows:
        return self._whole.rows

    @property
    def held_out(self) -> MetricTable | None:
        """What the choice achieved on rows that took no part in it."""
        metrics = self._report.record.held_out
        return MetricTable(metrics, self._report.lang) if metrics else None

    @property
    def needed(self) -> dict[str, int | None] | None:
        """With too little data: the positives and the negatives that would do."""
        needed = self._report.record.needed
        return dict(zip(("positives", "negatives"), needed, strict=True)) if needed else None

    def __getitem__(self, name: str) -> Estimate:
        achieved = self._report.record.achieved
        if achieved is None:
            with speaking(self._report.lang):
                raise refusal("error.no_threshold_found", status=self.status)
        return MetricTable(achieved, self._report.lang)[name] if name in achieved else self._whole[name]

    def curve(self) -> "pl.DataFrame":
        return self._whole.curve()

    @property
    def _whole(self) -> EvaluationResult:
        return EvaluationResult(report_of(self._report, self._report.record.evaluation), self._format)

    @property
    def _exit_status(self) -> int:
        return EXIT_STATUSES[self.status]


@public
def choose_threshold(
    truth: Column | None = None,
    score: Column | None = None,
    *,
    probability: Column | None = None,
    table: Literal["thresholds"] | None = None,
    **options: Unpack[ThresholdOptions],
) -> ThresholdResult:
    """The cut that best meets a goal at the `prevalence` where the test will be used.

    With `guarantee=0.95`, the constraints in `subject_to` hold in the population with that confidence.
    `truth` may be a `ScoreTable`.
    """
    plan = plan_of(options)
    goal = goal_of(options, plan)
    lists_cuts = optional(choice, table, "table", choices=["thresholds"]) is not None
    study, provenance = None, None
    if evidence := data.summary_evidence(truth, options, score=score, probability=probability):
        if evidence.ranking is None:
            raise refusal("error.flags_needed", options=[OptionName("score")])
        delivery = Delivery(options)
    else:
        tests, kinds = data.one_test(options, score=score, probability=probability)
        source = data.source_of("threshold", truth, tests, kinds, options)
        delivery = Delivery(options, source.origins)
        study, provenance = data.read(source, options)
        evidence = study.evidence()
        study = study if study.grouping else None
    record = choose(evidence, goal, plan, study)
    if lists_cuts:
        record = replace(record, evaluation=with_cut_table(record.evaluation))
    return ThresholdResult(delivery.report("threshold", record, provenance, lists_cuts=lists_cuts), delivery.format)
