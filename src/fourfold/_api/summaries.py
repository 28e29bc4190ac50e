"""`confusion_matrix`, `score_table` and `metric`: the pieces for loops and batches."""

from typing import Unpack

from fourfold._analyses.estimators.estimator import Estimator
from fourfold._analyses.estimators.scores import ScoreEstimator, statistic_for
from fourfold._api import data
from fourfold._api.calls import public
from fourfold._api.options import (
    Column,
    DataOptions,
    LanguageOption,
    Number,
    ScoreOptions,
    one_prevalence,
    optional,
)
from fourfold._api.plan_keywords import plan_of
from fourfold._core.errors import refusal
from fourfold._core.metrics.catalogue import AGREEMENT
from fourfold._core.metrics.names import find_metric
from fourfold._core.spelling import number
from fourfold._core.summaries.additive import ConfusionMatrix, ScoreTable, matrix_of
from fourfold._core.summaries.cells import SAMPLE, Population
from fourfold._core.summaries.evidence import default_threshold
from fourfold._core.summaries.packed import untied_steps
from fourfold._core.summaries.rows import Rows
from fourfold._inputs.collecting.shortcut import complete_ranking, quick_counts, quick_scores
from fourfold._stats.inference import Inference
from fourfold._words.message import OptionName

_VALUES_ONLY = Inference(interval="none")


class SummaryOptions(DataOptions, ScoreOptions, LanguageOption, total=False):
    pass


class MetricOptions(SummaryOptions, total=False):
    weight: Column | None
    min_specificity: Number | None


@public
def confusion_matrix(
    truth: Column | None = None,
    predicted: Column | None = None,
    *,
    score: Column | None = None,
    probability: Column | None = None,
    threshold: Number | None = None,
    **options: Unpack[SummaryOptions],
) -> ConfusionMatrix:
    """The four counts of some rows. Matrices add up, and `evaluate` takes them."""
    if not options and score is probability is threshold is None and (cells := quick_counts(truth, predicted)):
        return ConfusionMatrix(**cells._asdict())
    cut = optional(number, threshold, "threshold")
    tests, kinds = data.one_test(options, predicted=predicted, score=score, probability=probability)
    study, _ = data.read(
        data.source_of("evaluate", truth, tests, kinds, options, threshold=cut), options, may_be_empty=True
    )
    evidence = study.evidence().at(default_threshold(study.kind, cut))
    if evidence.calls is None:
        raise refusal("error.flags_needed", options=[OptionName("threshold")])
    return matrix_of(evidence.calls.counted_cells(), evidence.rows, evidence.excluded_calls)


@public
def score_table(
    truth: Column | None = None,
    score: Column | None = None,
    *,
    probability: Column | None = None,
    **options: Unpack[SummaryOptions],
) -> ScoreTable:
    """The positives and negatives at each score. Tables add up; `evaluate` and `choose_threshold` take them.

    A table of a `probability` also gives the Brier score, log loss and calibration.
    With `bins`, a table has at most that many entries however many rows it holds.
    """
    if (
        not options
        and probability is None
        and (arrays := quick_scores(truth, score))
        and (ranking := complete_ranking(*arrays))
    ):
        return ScoreTable(_parts=(ranking,), rows=Rows(sum(each.frequencies.rows for each in ranking.classes)))
    tests, kinds = data.one_test(options, score=score, probability=probability)
    study, _ = data.read(data.source_of("evaluate", truth, tests, kinds, options), options, may_be_empty=True)
    ranking = study.evidence().ranking
    assert ranking is not None
    return ScoreTable(_parts=(ranking,), rows=study.rows, _are_probabilities=study.kind == "probability")


@public
def metric(
    name: str,
    truth: Column | None = None,
    predicted: Column | None = None,
    *,
    score: Column | None = None,
    probability: Column | None = None,
    threshold: Number | None = None,
    prevalence: Number | None = None,
    **options: Unpack[MetricOptions],
) -> float:
    """One metric as a plain float, with no interval: NaN if it is undefined. `truth` may be a summary."""
    wanted, population = find_metric(name), SAMPLE if prevalence is None else Population(one_prevalence(prevalence))
    if not options and probability is threshold is None:
        if wanted.formula and score is None and (cells := quick_counts(truth, predicted)):
            return float(wanted.of(cells, population))
        is_ranked = wanted.needs == "scores" and not wanted.needs_min_specificity and predicted is None
        if is_ranked and (arrays := quick_scores(truth, score)):
            if steps := untied_steps(*arrays):
                return float(statistic_for(wanted, population, None)(steps))
            if ranking := complete_ranking(*arrays):
                return ScoreEstimator(ranking, _VALUES_ONLY).point(wanted, population).value
    plan = plan_of({**options, "interval": "none", "agreement": wanted in AGREEMENT, "prevalence": prevalence})
    cut = optional(number, threshold, "threshold")
    columns = {"predicted": predicted, "score": score, "probability": probability}
    evidence = data.summary_evidence(truth, options, **columns)
    if evidence is None:
        tests, kinds = data.one_test(options, **columns)
        study, _ = data.read(data.source_of("evaluate", truth, tests, kinds, options, threshold=cut), options)
        evidence = study.evidence()
    evidence = evidence.at(default_threshold(evidence.kind, cut))
    plan.check(wanted, evidence)
    return Estimator(evidence, plan).estimate(wanted, population).value
