"""`evaluate`."""

from contextlib import ExitStack
from dataclasses import replace
from typing import Literal, Unpack

from fourfold._analyses.cuts.curve import with_cut_table
from fourfold._analyses.questions import evaluation as analysis
from fourfold._api import data
from fourfold._api.calls import Delivery, as_path, public
from fourfold._api.error_list import wrong_rows_file
from fourfold._api.evaluation_result import EvaluationResult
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
from fourfold._api.plan_keywords import plan_of
from fourfold._core.errors import refusal
from fourfold._core.spelling import number
from fourfold._core.summaries.additive import ConfusionMatrix, study_of
from fourfold._core.summaries.evidence import default_threshold
from fourfold._words.message import OptionName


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
            raise refusal("error.not_for_summaries", option=OptionName("truth"))
        truth = ConfusionMatrix(**cells)  # type: ignore[arg-type]
    columns = {"predicted": predicted, "score": score, "probability": probability}
    study, provenance, more_files = None, None, {}
    if evidence := data.summary_evidence(truth, options, **columns, id=id, errors=errors):
        delivery, evidence = Delivery(options), evidence.at(default_threshold(evidence.kind, cut))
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
                more_files[errors_path] = wrong_rows_file(source, provenance, evidence)
        # Scores in their first order are needed for subgroups alone, and are half of the memory.
        study = study if study.grouping or evidence.ranking is None else None
    if lists_cuts and evidence.calls is None:
        # With no threshold, the count metrics that were named are for the table alone.
        ranked = tuple(metric for metric in plan.metrics if metric.needs != "calls")
        plan = replace(plan, metrics=ranked, cut_metrics=tuple(each for each in plan.metrics if each not in ranked))
    record = analysis.evaluate(evidence, plan, study)
    if lists_cuts:
        record = with_cut_table(record)
    report = delivery.report(
        "evaluation", record, provenance, steps=steps, lists_cuts=lists_cuts, more_files=more_files
    )
    return EvaluationResult(report, delivery.format)
