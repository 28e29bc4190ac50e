"""What a reader should know about a chosen cut."""

from collections.abc import Iterator

from fourfold._analyses.cuts.goal import Goal
from fourfold._analyses.questions.evaluation import Evaluation
from fourfold._analyses.records import Finding, finding
from fourfold._core.estimate import Estimate
from fourfold._core.metrics.catalogue import Metric
from fourfold._core.summaries.ranking import Ranking
from fourfold._stats.guarantee import Claim
from fourfold._words.cuts import cut_message
from fourfold._words.message import Message


def promise(
    goal: Goal, ranking: Ranking | None = None, threshold: float | None = None, *, has_groups: bool = False
) -> Iterator[Finding]:
    """Whether the constraints will hold in use. No `ranking` stands for several compared scores."""
    rules = [rule.text for rule in goal.constraints]
    if rules and goal.is_in_doubt:
        yield finding("not_guaranteed-doubt", rules=rules)
    elif goal.guarantee is not None and ranking is None:
        yield finding("guaranteed-compared", rules=rules, confidence=goal.guarantee)
    elif goal.guarantee is not None and ranking:
        sign = "<=" if ranking.lower_is_positive else ">="
        cut = "" if threshold is None else cut_message("finding.at_cut", sign, threshold)
        yield finding("guaranteed" + "-pooled" * has_groups, rules=rules, confidence=goal.guarantee, cut=cut)
    elif rules:
        # A guarantee is advised only where it would be accepted.
        yield finding("not_guaranteed" if all(map(Claim.of, goal.constraints)) else "not_guaranteed-ever", rules=rules)


def constant_call(evaluation: Evaluation) -> Iterator[Finding]:
    """A chosen cut can meet its goal by giving up a whole class."""
    cells = evaluation.sample.cells
    if cells and not cells.tp:
        yield finding("catches_nobody")
    if cells and not cells.tn:
        yield finding("clears_nobody")


def reached(metric: Metric, estimate: Estimate) -> Message:
    key = "finding.reached" if metric.is_proportion else "finding.reached-figure"
    return Message(key, metric=metric.id, value=estimate.value)
