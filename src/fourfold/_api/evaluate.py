"""`evaluate`."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import TYPE_CHECKING, Literal, NamedTuple, Unpack

from fourfold._analyses import evaluation as analysis
from fourfold._analyses.curve import check_curve, curve
from fourfold._analyses.estimator import Estimator
from fourfold._analyses.requirements import Requirement, Status, worst
from fourfold._api import data
from fourfold._api.calls import Delivery, as_path, public
from fourfold._api.options import (
    Column,
    FilePath,
    Number,
    VerdictOptions,
    Whole,
    choice,
    optional,
    require_all,
)
from fourfold._api.plans import plan_of
from fourfold._api.result import MetricTable, Result, speaking
from fourfold._core.catalogue import Metric
from fourfold._core.cells import SAMPLE, Population
from fourfold._core.errors import refusal
from fourfold._core.estimate import Estimate
from fourfold._core.evidence import Evidence, default_threshold
from fourfold._core.names import find_metric
from fourfold._core.provenance import Provenance
from fourfold._core.rows import Rows
from fourfold._core.spelling import number, proportion
from fourfold._core.summaries import ConfusionMatrix, matrix_of, study_of
from fourfold._inputs.reading import Source
from fourfold._present.delimited import as_frame, csv_file, csv_text
from fourfold._present.report import Sheet

if TYPE_CHECKING:
    import polars as pl


class Verdict(NamedTuple):
    rule: str
    status: Status


class Subgroup(NamedTuple):
    """`metrics`, and their `differences` from all other rows, are at the stated prevalence if there is one."""

    group: Mapping[str, str]
    rows: Rows
    counts: ConfusionMatrix | None
    metrics: MetricTable
    differences: MetricTable


def verdicts(requirements: Iterable[Requirement]) -> tuple[Verdict, ...]:
    return tuple(Verdict(each.rule.text, each.status) for each in requirements)


def exit_status(requirements: Iterable[Requirement]) -> int:
    return {"pass": 0, "fail": 1, "inconclusive": 3}[worst(each.status for each in requirements)]


class EvaluationResult(Result[analysis.Evaluation]):
    def __getitem__(self, name: str) -> Estimate:
        """A metric by any of its names, at the stated prevalence if there is one."""
        plan = self._report.record.plan
        with speaking(self._report.lang):
            if len(plan.ruling) > 1 and find_metric(name).depends_on_prevalence:
                raise refusal("error.several_prevalences", name=name)
        return self._table(plan.ruling[0])[name]

    @property
    def sample(self) -> MetricTable:
        """The metrics at the sample's own prevalence."""
        return self._table(SAMPLE)

    def at(self, prevalence: Number) -> MetricTable:
        """The metrics at any prevalence, with intervals that rest on the observed counts."""
        with speaking(self._report.lang):
            if self._report.record.plan.agreement:
                raise refusal("error.agreement_has_no_prevalence")
            return self._table(Population(proportion(prevalence, "prevalence", ends=False)))

    def _table(self, population: Population) -> MetricTable:
        record = self._report.record
        known = dict(zip((SAMPLE, *record.plan.stated), (record.sample, *record.at_prevalence), strict=True))
        figures = known.get(population) or Estimator(record.evidence, record.plan).figures(record.metrics, population)
        return MetricTable(figures.metrics, self._report.lang, partial(_computed, record, population))

    @property
    def counts(self) -> ConfusionMatrix | None:
        """The rows as observed: never weighted or restated. None for a score with no threshold."""
        evidence = self._report.record.evidence
        return matrix_of(evidence) if evidence.calls else None

    @property
    def rows(self) -> Rows:
        return self._report.record.evidence.rows

    @property
    def threshold(self) -> float | None:
        return self._report.record.evidence.threshold

    @property
    def requirements(self) -> tuple[Verdict, ...]:
        return verdicts(self._report.record.requirements)

    @property
    def groups(self) -> tuple[Subgroup, ...]:
        record, lang = self._report.record, self._report.lang
        with speaking(lang):
            if record.groups and len(record.plan.ruling) > 1:
                raise refusal("error.one_prevalence")
        return tuple(
            Subgroup(
                dict(group.name),
                group.rows,
                ConfusionMatrix(**group.counts._asdict()) if group.counts else None,
                MetricTable(figures.metrics, lang),
                MetricTable(figures.differences, lang),
            )
            for group in record.groups
            for figures in group.at_prevalence or (group.sample,)
        )

    def curve(self) -> "pl.DataFrame":
        """The counts and the metrics at every cut, strictest first."""
        with speaking(self._report.lang):
            return as_frame(Sheet(curve(self._report.record)))

    @property
    def _exit_status(self) -> int:
        return exit_status(self._report.record.requirements)


def _computed(record: analysis.Evaluation, population: Population, metric: Metric) -> Estimate:
    record.plan.check(metric, record.evidence)
    return Estimator(record.evidence, record.plan).estimate(metric, population)


def _wrong_rows_file(source: Source, provenance: Provenance, evidence: Evidence) -> bytes:
    from fourfold._inputs.wrong_rows import wrong_rows

    if evidence.calls is None:
        raise refusal("error.flags_needed", flags=["--threshold"])
    request = source.request
    columns = {
        "file": len(provenance.origins) > 1,
        "row": True,
        "id": request.id,
        "truth": True,
        evidence.kind: True,
        "error": True,
        "count": request.count,
    }
    wrong, listed = evidence.calls.counted_cells(), 0

    def kept_cells() -> Iterator[Iterable[object]]:
        nonlocal listed
        for row in wrong_rows(source, provenance, evidence.threshold):
            listed += row.rows
            yield compress(row, columns.values())

    text = csv_text(compress(columns, columns.values()), kept_cells())
    if listed != wrong.fn + wrong.fp:
        raise refusal("error.second_pass_differs")
    return csv_file(text)


@public
def evaluate(
    truth: Column | None = None,
    predicted: Column | None = None,
    *,
    score: Column | None = None,
    probability: Column | None = None,
    tp: Whole | None = None,
    fn: Whole | None = None,
    fp: Whole | None = None,
    tn: Whole | None = None,
    threshold: Number | None = None,
    steps: bool = False,
    table: Literal["thresholds"] | None = None,
    id: Column | None = None,
    errors: FilePath | None = None,
    **options: Unpack[VerdictOptions],
) -> EvaluationResult:
    """How good a test is, in the sample and at each `prevalence` where it will be used.

    Give the truth with one of `predicted` (calls), `score` or `probability`: as arrays, or as the names of
    columns in `data` (paths or a frame). Or give a `ConfusionMatrix`, a `ScoreTable`, or four counts.
    """
    plan, cut = plan_of(options), optional(number, threshold, "threshold")
    lists_cuts = optional(choice, table, "table", choices=["thresholds"]) is not None
    cells = {"tp": tp, "fn": fn, "fp": fp, "tn": tn}
    if any(cell is not None for cell in cells.values()):
        require_all(**cells)
        if truth is not None:
            raise refusal("error.not_for_summaries", flag="--truth")
        truth = ConfusionMatrix(**cells)  # type: ignore[arg-type]
    columns = {"predicted": predicted, "score": score, "probability": probability}
    study, provenance, more_files = None, None, {}
    if evidence := data.summary_evidence(truth, options, **columns, id=id, errors=errors):
        delivery, evidence = Delivery(options), evidence.at(cut)
        study = study_of(truth) if isinstance(truth, ConfusionMatrix) else None
    else:
        if id is not None:
            require_all(errors=errors)
        tests, kinds = data.one_test(options, **columns)
        source = data.source_of("evaluate", truth, tests, kinds, options, threshold=cut, row_id=id)
        errors_path = None if errors is None else as_path(errors)
        delivery = Delivery(options, source.origins, errors_path)
        with ExitStack() as stack:
            if errors_path:
                source.allow_second_pass(stack)
            study, provenance = data.read(source, options)
            evidence = study.evidence().at(default_threshold(study.kind, cut))
            if errors_path:
                more_files[errors_path] = _wrong_rows_file(source, provenance, evidence)
        # Scores in their first order are needed for subgroups alone, and are half of the memory.
        study = study if study.grouping or evidence.ranking is None else None
    if lists_cuts and evidence.calls is None:
        # With no threshold, the count metrics that were named are for the table alone.
        ranked = tuple(metric for metric in plan.metrics if metric.needs != "calls")
        plan = replace(plan, metrics=ranked, cut_metrics=tuple(each for each in plan.metrics if each not in ranked))
    record = analysis.evaluate(evidence, plan, study)
    if lists_cuts:
        check_curve(record)
    report = delivery.report(
        "evaluation", record, provenance, steps=steps, lists_cuts=lists_cuts, more_files=more_files
    )
    return EvaluationResult(report, delivery.format)
