"""Which cuts meet a constraint in the population with a stated confidence, allowing for the search.

docs/methods.md gives the argument.
"""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from fourfold._core.arrays import Floats, Ints, Numbers
from fourfold._core.errors import refusal
from fourfold._core.metrics.rules import TOLERANCE, Rule
from fourfold._core.summaries.cells import Cells
from fourfold._stats.resampling.draws import repeat
from fourfold._stats.significance.binomial import hits_to_clear

# From tables to how far each is from being certified: 0 where it is.
Certifier = Callable[[Cells], Numbers]
_RANKS = 200
STUDIES = 10_000
_RIGHT_CELLS = frozenset(("tp", "tn"))
_CLASSES = (frozenset(("tp", "fn")), frozenset(("fp", "tn")))


def target_of(rule: Rule) -> tuple[str, float]:
    """A constraint as the right cell (TP or TN) whose share must reach a target. Others are refused."""
    metric = rule.metric
    if not metric.is_proportion or len(metric.trials) != 2:
        raise refusal("error.cannot_guarantee", rule=rule.text)
    (right,) = metric.trials & _RIGHT_CELLS
    if rule.at_least != (right in metric.hits):
        raise refusal("error.cannot_guarantee", rule=rule.text)
    return right, rule.bound if rule.at_least else 1 - rule.bound


def is_within_class(rule: Rule) -> bool:
    """Sensitivity and specificity move one way with the cut, so the search costs them nothing."""
    return rule.metric.trials in _CLASSES


def cases_for_target(target: float, alpha: float) -> int | None:
    """How many cases, all called rightly, certify a sensitivity or a specificity."""
    return max(1, math.ceil(math.log(alpha) / math.log(target) - 1e-9)) if 0 < target < 1 else None


def certifier(
    rule: Rule, sizes: tuple[int, int], prevalence: float | None, alpha: float, seed: int, studies: int
) -> Certifier:
    """For tables with these numbers of positives and negatives."""
    right, target = target_of(rule)
    own, other = sizes if right == "tp" else sizes[::-1]
    if target <= 0:
        return lambda cells: np.zeros_like(cells.tp)
    if is_within_class(rule):
        least = hits_to_clear(np.array(own), target, alpha)
        return lambda cells: np.maximum(least - getattr(cells, right), 0) / own
    share = prevalence if right == "tp" or prevalence is None else 1 - prevalence
    ranks, ceilings = _envelope(own, other, target, share, alpha, seed, studies)

    def shortfall(cells: Cells) -> Numbers:
        hits, wrong = (cells.tp, cells.fp) if right == "tp" else (cells.tn, cells.fn)
        excess = wrong - ceilings[ranks.searchsorted(hits, "right")]
        return np.where(excess < 0, 0.0, excess / other + TOLERANCE)

    return shortfall


@lru_cache(maxsize=64)
def _envelope(
    own: int, other: int, target: float, share: float | None, alpha: float, seed: int, studies: int
) -> tuple[Ints, Floats]:
    """Ranks j, and the count that wrong calls must stay under with no right call, and with j or more.

    It is calibrated on the worst case: a predictive value that equals the target at every cut.
    """
    ranks = np.array(sorted({-(-own * step**2 // _RANKS**2) for step in range(1, _RANKS + 1)}))
    gaps = np.diff(ranks, prepend=0, append=own + 1).astype(float)

    def simulate(rng: np.random.Generator, times: int) -> Floats:
        order_statistics = rng.standard_gamma(gaps, (times, len(gaps))).cumsum(axis=1)
        prevalence = rng.beta(own + 1, other + 1, (times, 1)) if share is None else share
        rate = prevalence * (1 - target) / ((1 - prevalence) * target)
        wrong_rate = np.minimum(order_statistics * (rate / order_statistics[:, -1:]), 1)
        wrong_rate[:, -1] = 1
        wrong = rng.multinomial(other, np.diff(wrong_rate, axis=1, prepend=0))
        return wrong[:, :-1].cumsum(axis=1, dtype=float)

    wrong = repeat(simulate, len(gaps), max(studies, math.ceil(20 / alpha)), seed)
    mean, deviation = wrong.mean(axis=0), np.maximum(wrong.std(axis=0), 0.5)
    critical = np.quantile(((mean - wrong) / deviation).max(axis=1), 1 - alpha, method="higher")
    # Less a hair, so that rounding cannot certify the count that sets the quantile.
    return ranks, np.maximum.accumulate(np.append(0.0, mean - critical * deviation - 1e-9))
