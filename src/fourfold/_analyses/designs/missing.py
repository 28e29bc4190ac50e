"""Rows that are missing more on one side than the other, and whether a verdict could turn on them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from fourfold._analyses.designs.gaps import LEAST_TILT, Gaps
from fourfold._analyses.designs.reweighting import Strata, calls_of
from fourfold._analyses.estimators.estimator import Estimator
from fourfold._analyses.findings.requirements import judge
from fourfold._analyses.plan import Plan
from fourfold._core.arrays import Array, Bools
from fourfold._core.kernels.ordering import dense_ranks
from fourfold._core.metrics.rules import Rule
from fourfold._core.summaries.cases import Cases
from fourfold._core.summaries.evidence import UNDECIDED, Study, label_of
from fourfold._words.figures import exact
from fourfold._words.message import Message, OptionName

_RANKS_APART = 3.5


def lopsided(
    study: Study, thresholds: Sequence[float | None], strata: Strata | None, *, however_slight: bool = False
) -> Iterator[Message]:
    """`strata` are those within which the unlabelled rows are stood for, if they are."""

    def found(key: str, group_key: str, lost: Study, own_side: Array, lost_side: Array) -> list[Message]:
        gaps = Gaps(study, lost, however_slight)
        if tilt := gaps.between(own_side, lost_side):
            return [Message(key, positive=tilt.first, negative=tilt.second)]
        # Tilts in subgroups can cancel out, or be too small a part of the whole to show.
        groups, others = study.grouping, lost.grouping
        if groups and others and (tilt := gaps.between(own_side, lost_side, (groups.of_entry, others.of_entry))):
            return [
                Message(group_key, group=label_of(groups.names[tilt.part]), positive=tilt.first, negative=tilt.second)
            ]
        return []

    if untested := study.untested:
        keys = "finding.missing_lopsided-truth", "finding.missing_lopsided-truth_in_group"
        yield from found(*keys, untested, study.cases.truth, untested.cases.truth)
    if (unlabelled := study.unlabelled) is None:
        return
    if strata and _goes_by_group(strata):
        yield Message("finding.missing_lopsided-rates")
    sides = () if strata else zip(calls_of(study, thresholds), calls_of(unlabelled, thresholds), strict=True)
    for own, other in sides:
        if said := found("finding.missing_lopsided", "finding.missing_lopsided-in_group", unlabelled, own, other):
            yield from said
            return
    for test, name in enumerate(study.tests if study.kind != "predicted" else ()):
        if (edge := _jump_in_labelling(study, unlabelled, test, strata)) is not None:
            key = "finding.missing_lopsided-" + ("bands" if strata and study.strata else "score")
            yield Message(key, column=name, example=OptionName("strata", f"{name}:{exact(edge)}"))
            return


def unverified_indeterminate(study: Study, *, is_stood_for: bool) -> Message | None:
    """A prevalence is of everyone tested, so restating needs to know how the indeterminate calls split by truth."""
    if study.kind != "predicted" or (unlabelled := study.unlabelled) is None or (is_stood_for and study.unsettled):
        return None
    labelled = study.unsettled or study
    own, other = (np.max(each.cases.outputs, axis=0) == UNDECIDED for each in (labelled, unlabelled))
    tilt = Gaps(labelled, unlabelled).between(own, other)
    return tilt and Message("finding.missing_lopsided-indeterminate", indeterminate=tilt.first, definite=tilt.second)


def _goes_by_group(strata: Strata) -> bool:
    """Whether a subgroup was labelled at a rate of its own, so that other groups' rows stand for its rows."""
    labelled, unlabelled = strata.parts
    if labelled.grouping is None or unlabelled.grouping is None:
        return False
    groups = labelled.grouping.of_entry, unlabelled.grouping.of_entry
    return Gaps(labelled, unlabelled).has_odd_group(groups, (strata.of_labelled, strata.of_unlabelled))


def _jump_in_labelling(study: Study, unlabelled: Study, test: int, strata: Strata | None) -> float | None:
    """Where the share labelled changes most, if labelled rows rank apart within a stratum (Mann and Whitney)."""
    scores = np.concatenate([each.cases.outputs[test] for each in (study, unlabelled)])
    rank, _ = dense_ranks(scores)
    rows = np.concatenate([each.cases.frequencies.counts for each in (study, unlabelled)]).astype(float)
    cell = strata.cell if strata else np.zeros(len(rank), dtype=np.intp)
    level, levels = dense_ranks(cell.astype(np.int64) * (int(rank.max()) + 1) + rank)
    tied, sizes = np.bincount(level, rows, levels), np.bincount(cell, rows)
    # Each row's place within its stratum, from −½ to ½.
    place = ((tied.cumsum() - tied / 2)[level] - (sizes.cumsum() - sizes)[cell]) / sizes[cell] - 0.5
    own = slice(study.cases.frequencies.size)
    labelled, lead = (np.bincount(cell[own], each, len(sizes)) for each in (rows[own], (rows * place)[own]))
    variance = np.bincount(cell, rows * place**2) * labelled * (sizes - labelled) / (sizes * (sizes - 1)).clip(1)
    is_clear = lead**2 > (_RANKS_APART**2 + 2 * math.log(len(sizes))) * variance + 1e-9
    if not (is_tilted := is_clear & (np.abs(lead) > LEAST_TILT * labelled)).any():
        return None
    worst = int(np.argmax(np.abs(lead) * is_tilted))
    expected = np.bincount(level, rows * (labelled / sizes.clip(1))[cell], levels)
    excess = (np.bincount(level[own], rows[own], levels) - expected).cumsum()
    held = np.unique(level[cell == worst])
    last = held[np.argmax(np.abs(excess[held[:-1]]))]
    sign = -1 if test in study.lower_tests else 1
    return _roundest(*sorted(sign * float(scores[np.argmax(level == each)]) for each in (last, last + 1)))


def _roundest(low: float, high: float) -> float:
    """The number of fewest digits that is over `low` and at most `high`."""
    high = high if math.isfinite(high) else low + 1
    middles = (float(f"{each:.{digits}g}") for digits in range(1, 17) for each in ((low + high) / 2, high))
    return next((each for each in middles if low < each <= high), high)


def _completed(study: Study, threshold: float | None, *, as_right: bool) -> Study | None:
    """With every missing truth and result the best or the worst that it could be. None where that has no meaning."""
    parts = [study.cases]
    if untested := study.untested:
        called: Bools = untested.cases.truth == as_right
        ends = {"score": (math.inf, -math.inf), "probability": (1.0, 0.0)}.get(study.kind)
        outputs = np.where(called, *ends).astype(study.cases.outputs[0].dtype) if ends else called
        parts.append(untested.cases.with_outputs(outputs))
    if unlabelled := study.unlabelled:
        if not (calls := calls_of(unlabelled, [threshold])):
            return None
        outputs = calls[0] == 1 if study.kind == "predicted" else unlabelled.cases.outputs[0]
        parts.append(Cases((calls[0] == 1) == as_right, (outputs,), unlabelled.cases.frequencies)[calls[0] < UNDECIDED])
    alone = replace(study, grouping=None, strata=None, costs=None, unsettled=None, known_samplings=study.samplings)
    return replace(alone, cases=Cases.joined(parts))


def could_turn(rule: Rule, study: Study, threshold: float | None, plan: Plan, *, is_stood_for: bool) -> bool:
    """Only where the extremes can be worked out, and agree, is a verdict safe from the missing rows."""
    is_simple = len(study.tests) == 1 and not plan.require_each_group and rule.metric.better and study.costs is None
    if not is_simple or (study.unlabelled and (is_stood_for or not rule.metric.formula)):
        return True
    verdicts = set()
    for as_right in (False, True):
        if (completed := _completed(study, threshold, as_right=as_right)) is None:
            return True
        test = Estimator(completed.evidence().at(threshold), plan)
        plan.check(rule.metric, test.evidence)
        verdicts.add(tuple(judge(rule, test.estimate(rule.metric, at), plan.inference) for at in plan.populations))
    return len(verdicts) > 1
