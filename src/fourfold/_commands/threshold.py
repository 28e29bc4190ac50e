"""`choose_threshold`."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, replace
from typing import TYPE_CHECKING, Any

from fourfold._analyses.cuts.curve import with_cut_table
from fourfold._analyses.cuts.search import SearchStatus
from fourfold._analyses.questions.threshold import Choice, choose
from fourfold._api.command import Command
from fourfold._api.declaring import Option, column
from fourfold._api.evaluation_result import EvaluationResult
from fourfold._api.metric_table import MetricTable
from fourfold._api.options.design import Design
from fourfold._api.options.goal import Goals
from fourfold._api.options.output import Charts, CutTable
from fourfold._api.options.planning import (
    ScoreIntervals,
)
from fourfold._api.options.population import FieldPrevalence, OnePrevalence
from fourfold._api.options.reading import Reading
from fourfold._api.public import public
from fourfold._api.result import Result
from fourfold._api.values import (
    Column,
)
from fourfold._core.errors import refusal, speaking
from fourfold._core.estimate import Estimate
from fourfold._core.summaries.additive import ConfusionMatrix, ScoreTable
from fourfold._core.summaries.rows import Rows
from fourfold._present.views.threshold import report_of
from fourfold._words.message import OptionName

if TYPE_CHECKING:
    import polars as pl

EXIT_STATUSES: Mapping[SearchStatus, int] = {"found": 0, "unreachable": 1, "not_enough_data": 3}


class ThresholdResult(Result[Choice]):
    """What `choose_threshold` returns. `result[name]` is a metric at the chosen cut. It is true if a cut was found.

    Examples
    --------
    >>> result = ff.choose_threshold([0, 0, 1, 1], [0.1, 0.4, 0.6, 0.9], maximize="youden")
    >>> result.threshold, result["sensitivity"].value
    (0.6, 1.0)
    """

    kind = "threshold"

    @property
    def _level(self) -> float:
        return self._whole._level

    def _figures(self) -> Mapping[str, Estimate | float | None]:
        record = self._report.record
        held_out = {f"held_out_{name}": each for name, each in (record.held_out or {}).items()}
        return {"threshold": self.threshold, **self._whole._figures(), **(record.achieved or {}), **held_out}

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
        return self._table_of(metrics) if metrics else None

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
        return self._table_of(achieved)[name] if name in achieved else self._whole[name]

    def curve(self) -> "pl.DataFrame":
        return self._whole.curve()

    @property
    def _whole(self) -> EvaluationResult:
        return EvaluationResult(report_of(self._report, self._report.record.evaluation), self._format)

    @property
    def _exit_status(self) -> int:
        return EXIT_STATUSES[self.status]


class ChooseThreshold(
    Command[ThresholdResult],
    Goals,
    FieldPrevalence,
    OnePrevalence,
    Design,
    Reading,
    ScoreIntervals,
    Charts,
    CutTable,
    kw_only=False,
):
    """The cut that best meets a goal at the `prevalence` where the test will be used.

    With `guarantee=0.95`, the constraints in `subject_to` hold in the population with that confidence.
    `truth` may be a `ScoreTable`.

    Returns
    -------
    ThresholdResult

    Examples
    --------
    >>> cut = ff.choose_threshold(
    ...     "diagnosis", "prob", data=ff.example(), positive="malignant",
    ...     maximize="specificity", subject_to="recall>=95%"
    ... )
    >>> cut.status, cut["recall"] >= 0.95
    ('found', True)
    """

    operands = ("data",)

    truth: Option[Column | ScoreTable, Any] = column()
    score: Option[Column, Any] = column()
    _: KW_ONLY
    probability: Option[Column, Any] = column()

    def run(self) -> ThresholdResult:
        plan = self.plan()
        self.goal(plan)
        gathered = self.gather(self.truth)
        plan = self.fitted(plan, gathered)
        evidence, study, provenance = gathered[:3]
        if evidence.ranking is None:
            raise refusal("error.flags_needed", options=[OptionName("score")])
        # Scores in their first order are needed for subgroups alone, and are half of the memory.
        study = study if study and study.grouping else None
        del gathered
        record = choose(replace(evidence, calls=None, threshold=None), self.goal(plan), plan, study)
        if self.table:
            record = replace(record, evaluation=with_cut_table(record.evaluation))
        return self.deliver(ThresholdResult, record, provenance)


choose_threshold = public(ChooseThreshold)
