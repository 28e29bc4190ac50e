"""Where do I cut?"""

import bisect
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from fourfold._analyses.cuts.checks import cut_range, held_out_calls
from fourfold._analyses.cuts.goal import Goal, unbeaten
from fourfold._analyses.estimators.estimator import Estimator
from fourfold._analyses.findings.requirements import judge
from fourfold._analyses.plan import Plan
from fourfold._analyses.questions.evaluation import Evaluation, evaluate
from fourfold._analyses.records import Finding, Metrics, finding
from fourfold._core.arrays import Floats
from fourfold._core.errors import refusal
from fourfold._core.estimate import Estimate
from fourfold._core.kernels.parallel import in_parallel, spans
from fourfold._core.metrics.catalogue import FROM_COUNTS, Metric
from fourfold._core.summaries.cells import Cells
from fourfold._core.summaries.evidence import Evidence, Study
from fourfold._core.summaries.ranking import Ranking
from fourfold._stats import guarantee
from fourfold._stats.guarantee import Certifier
from fourfold._words.message import Message

SearchStatus = Literal["found", "unreachable", "not_enough_data"]
_CUTS_A_BLOCK = 1 << 16
# The search itself tries every cut. The checks repeat it many times, so they try at most this many.
_CUTS_IN_CHECKS = 50_000
_GROWTH = [math.sqrt(2) ** step for step in range(1, 21)]


@dataclass(frozen=True)
class Search:
    """`cuts` are held scores, strictest first: the tied best, or the nearest when the goal is not met."""

    status: SearchStatus
    cuts: Floats


@dataclass(frozen=True, eq=False)
class Choice:
    """With no threshold found, `evaluation` is of the score alone, and `nearest` says how near the data come."""

    goal: Goal
    status: SearchStatus
    evaluation: Evaluation
    findings: tuple[Finding, ...]
    tied_thresholds: tuple[float, ...] = ()
    achieved: Metrics | None = None
    held_out: Metrics | None = None
    threshold_range: tuple[float, float] | None = None
    nearest: tuple[float, Metrics] | None = None
    needed: tuple[int | None, int | None] | None = None

    @property
    def threshold(self) -> float | None:
        return self.tied_thresholds[0] if self.tied_thresholds else None


def search(ranking: Ranking, goal: Goal) -> Search:
    if goal.guarantee is not None and not ranking.is_plain:
        raise refusal("error.guarantee_needs_plain_rows")
    cuts = ranking.cuts()
    if not all(each.total for each in ranking.classes):
        return Search("not_enough_data", cuts[:0])
    best, shortfall = _best_cuts(ranking, cuts, goal, [])
    if shortfall > 0:
        return Search("unreachable", best if math.isfinite(shortfall) else best[:0])
    if goal.guarantee is None:
        return Search("found", best)
    certifiers = goal.certifiers(ranking.positives.total, ranking.negatives.total)
    certified, shortfall = _best_cuts(ranking, cuts, goal, certifiers)
    return Search("not_enough_data", best) if shortfall > 0 else Search("found", certified)


def _strictest_first(ranking: Ranking, ascending: Floats) -> Cells:
    return Cells(*(cell[::-1] for cell in ranking.cells_at(ascending)))


def _best_cuts(ranking: Ranking, cuts: Floats, goal: Goal, certifiers: Sequence[Certifier]) -> tuple[Floats, float]:
    def among(candidates: Floats) -> tuple[Floats, float]:
        cells = _strictest_first(ranking, candidates)
        is_best, shortfall = goal.best(cells, certifiers)
        return candidates[::-1][unbeaten(cells, is_best)], float(shortfall)

    winners = in_parallel(lambda block: among(cuts[block])[0][::-1], spans(len(cuts), _CUTS_A_BLOCK))
    return among(np.concatenate(winners))


def choose(evidence: Evidence, goal: Goal, plan: Plan, study: Study | None = None) -> Choice:
    ranking = evidence.ranking
    assert ranking is not None
    found = search(ranking, goal)
    if found.status != "found":
        return _missed(evidence, found, goal, plan)
    tied = tuple(ranking.shown(found.cuts).tolist())
    evidence = evidence.at(tied[0])
    evaluation = evaluate(evidence, plan, study)
    evaluation = replace(
        evaluation,
        profile=evaluation.profile.having(
            metrics=(*evaluation.metrics, goal.objective, *(rule.metric for rule in goal.constraints))
        ),
    )
    cuts = np.union1d(ranking.spread_cuts(_CUTS_IN_CHECKS), found.cuts[:1])
    choice = Choice(goal, "found", evaluation, (), tied, _metrics_of(evidence, goal, plan))
    if min(each.frequencies.units for each in ranking.classes) >= 2:
        held_out = replace(evidence, calls=held_out_calls(ranking, cuts, goal))
        choice = replace(choice, held_out=_metrics_of(held_out, goal, plan))
        if plan.inference.has_intervals:
            limits = np.array(cut_range(ranking, cuts, found.cuts[:1], goal, plan.inference), dtype=cuts.dtype)
            low, high = sorted(ranking.shown(limits).tolist())
            choice = replace(choice, threshold_range=(low, high))
    return replace(choice, findings=(*_found_findings(choice), *evaluation.findings))


def _metrics_of(evidence: Evidence, goal: Goal, plan: Plan) -> Metrics:
    metrics = dict.fromkeys((*FROM_COUNTS, goal.objective, *(rule.metric for rule in goal.constraints)))
    return Estimator(evidence, plan).figures(metrics, goal.population).metrics


def promise(goal: Goal) -> Iterator[Finding]:
    """Whether the constraints will hold in use."""
    rules = [rule.text for rule in goal.constraints]
    if goal.guarantee is not None:
        yield finding("guaranteed", rules=rules, confidence=goal.guarantee)
    elif rules:
        yield finding("not_guaranteed", rules=rules)


def _found_findings(choice: Choice) -> Iterator[Finding]:
    yield from promise(choice.goal)
    if len(choice.tied_thresholds) > 1:
        yield finding("tied_thresholds", thresholds=choice.tied_thresholds)
    yield from constant_call(choice.evaluation)
    if choice.held_out is None:
        return
    for rule in choice.goal.constraints:
        estimate = choice.held_out[rule.metric.id]
        if estimate.low is not None and judge(rule, estimate, choice.evaluation.plan.inference) == "fail":
            yield finding("held_out_misses", rule=rule.text, reached=_reached(rule.metric, estimate))


def constant_call(evaluation: Evaluation) -> Iterator[Finding]:
    """A chosen cut can meet its goal by giving up a whole class."""
    cells = evaluation.sample.cells
    if cells and not cells.tp:
        yield finding("catches_nobody")
    if cells and not cells.tn:
        yield finding("clears_nobody")


def _reached(metric: Metric, estimate: Estimate) -> Message:
    key = "finding.reached" if metric.is_proportion else "finding.reached-figure"
    return Message(key, metric=metric.id, value=estimate.value)


def _missed(evidence: Evidence, found: Search, goal: Goal, plan: Plan) -> Choice:
    ranking = evidence.ranking
    assert ranking is not None
    evaluation = evaluate(evidence, plan)
    choice = Choice(goal, found.status, evaluation, ())
    if not len(found.cuts):
        is_one_class = found.status == "not_enough_data"
        note = finding("not_enough_data-one_class" if is_one_class else "unreachable-undefined")
        return replace(choice, needed=(None, None) if is_one_class else None, findings=(note, *evaluation.findings))
    threshold = float(ranking.shown(found.cuts)[0])
    reached = _metrics_of(evidence.at(threshold), goal, plan)
    evaluation = replace(evaluation, profile=evaluation.profile.having(start=threshold))
    choice = replace(choice, evaluation=evaluation, nearest=(threshold, reached))
    if found.status == "unreachable":
        values = [_reached(rule.metric, reached[rule.metric.id]) for rule in goal.constraints]
        note = finding("unreachable" + "-binned" * ranking.is_binned, threshold=threshold, values=values)
    else:
        positives, negatives = needed = _needed(ranking, goal)
        choice = replace(choice, needed=needed)
        wording = {(True, True): "", (True, False): "-positives", (False, True): "-negatives"}
        key = "not_enough_data" + wording.get((bool(positives), bool(negatives)), "-never")
        note = finding(key, confidence=goal.guarantee, positives=positives, negatives=negatives)
    return replace(choice, findings=(note, *evaluation.findings))


def _needed(ranking: Ranking, goal: Goal) -> tuple[int | None, int | None]:
    """The positives and negatives with which data like these would certify a cut."""
    positives, negatives = ranking.positives.total, ranking.negatives.total
    if len(goal.constraints) == 1 and guarantee.is_within_class(goal.constraints[0]):
        right, target = guarantee.target_of(goal.constraints[0])
        cases = guarantee.cases_for_target(target, goal.alpha)
        if cases is None or cases > (positives if right == "tp" else negatives):
            return (cases, None) if right == "tp" else (None, cases)
    cells = _strictest_first(ranking, ranking.spread_cuts(_CUTS_IN_CHECKS))
    sizes = [(math.ceil(positives * factor - 1e-9), math.ceil(negatives * factor - 1e-9)) for factor in _GROWTH]

    def certifies(size: tuple[int, int]) -> bool:
        grown = cells.scaled(size[0] / positives, size[1] / negatives)
        return bool(goal.best(Cells(*(cell.round(6) for cell in grown)), goal.certifiers(*size))[1] == 0)

    enough = bisect.bisect_left(sizes, True, key=certifies)
    return sizes[enough] if enough < len(sizes) else (None, None)
