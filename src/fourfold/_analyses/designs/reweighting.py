"""Rows with no truth, stood for by the labelled rows like them. Begg and Greenes (1983), Biometrics 39:207."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from fourfold._core.arrays import Array, Floats, Ints
from fourfold._core.errors import FourfoldError, refusal
from fourfold._core.kernels.floats import rounded
from fourfold._core.summaries.evidence import UNDECIDED, Study
from fourfold._core.summaries.frequencies import Sampling, joint_ranks, ratio
from fourfold._core.summaries.sampling import PLAUSIBLE
from fourfold._words.message import Message

_CALLS = ("view.negative_label", "view.positive_label", "view.indeterminate_label")


def calls_of(study: Study, thresholds: Sequence[float | None]) -> list[Array]:
    """Of each test that has any."""
    if study.kind == "predicted":
        return [each.astype(np.uint8, copy=False) for each in study.cases.outputs]
    signed = (
        (test, -cut if test in study.lower_tests else cut) for test, cut in enumerate(thresholds) if cut is not None
    )
    outputs = study.cases.outputs
    return [(outputs[test] >= rounded(cut, outputs[test])).astype(np.uint8) for test, cut in signed]


class Strata:
    """The labelled and the unlabelled rows, sorted by stratum and by some tests' calls."""

    def __init__(self, parts: Sequence[Study], calls: Sequence[Array]) -> None:
        labelled, unlabelled = self.parts = parts
        size = labelled.cases.frequencies.size
        strata = [each.strata.of_entry if each.strata else np.zeros(len(each.cases.truth), np.uint8) for each in parts]
        self.keys = [np.concatenate(strata), *calls]
        self.cell, self.size = joint_ranks(self.keys)
        self.of_labelled, self.of_unlabelled = self.cell[:size], self.cell[size:]
        self.met = np.bincount(self.of_labelled, labelled.cases.frequencies.weights, self.size)
        self.unmet = np.bincount(self.of_unlabelled, unlabelled.cases.frequencies.weights, self.size)

    @property
    def orphans(self) -> Ints:
        """An unlabelled entry of each cell that has no labelled one."""
        lone = np.flatnonzero(((self.met == 0) & (self.unmet > 0))[self.of_unlabelled])
        return lone[np.unique(self.of_unlabelled[lone], return_index=True)[1]]

    @property
    def factors(self) -> Floats:
        return 1 + ratio(self.unmet, self.met)

    def loosening(self) -> Floats:
        """For each labelled entry, by how much its variance grows because its cell's factor was itself estimated.

        The factor is as unsure as the cell's heavy rows are few. That matters only to a class much lighter than they.
        """
        cases = self.parts[0].cases
        side, frequencies = 2 * self.of_labelled.astype(np.intp) + cases.truth, cases.frequencies
        weight, squares = (
            np.bincount(side, each, 2 * self.size).reshape(-1, 2)
            for each in (frequencies.weights, frequencies.squared_weights)
        )
        share = ratio(weight, self.met[:, None])
        excess = (share**2 * squares.sum(axis=1, keepdims=True) - 2 * share * squares).clip(0)
        return (1 + (1 - 1 / self.factors[:, None]) * ratio(excess, squares)).take(side)

    def explains(self, finer: "Strata") -> bool:
        """Whether sampling within these cells could well have missed the finer ones that it did."""
        rows = np.bincount(finer.of_unlabelled, self.parts[1].cases.frequencies.counts, finer.size)
        passed_over = 1 - 1 / self.factors[self.of_unlabelled[lone := finer.orphans]]
        return not len(self.orphans) and bool((passed_over ** rows[finer.of_unlabelled[lone]] >= PLAUSIBLE).all())

    def refusal(self) -> FourfoldError:
        strata = self.parts[0].strata
        rows = np.bincount(self.of_unlabelled, self.parts[1].cases.frequencies.counts, self.size)
        entry = max(self.orphans.tolist(), key=lambda each: rows[self.of_unlabelled[each]])
        stratum, *calls = (int(key[len(self.of_labelled) + entry]) for key in self.keys)
        said = [Message("error.with_call", call=Message(_CALLS[call])) for call in calls]
        said += [
            Message("error.in_stratum", column=k, value=v) for k, v in (strata.names[stratum] if strata else {}).items()
        ]
        return refusal("error.nothing_stands_for", rows=int(rows[self.of_unlabelled[entry]]), which=said)


def _choices(calls: Sequence[Array], *, has_strata: bool) -> Iterator[Sequence[Array]]:
    """What the sampling could have depended on, from the most to the least."""
    if len(calls) > 1:
        yield from ([each] for each in calls)
    if has_strata:
        yield []


def _cells(labelled: Study, unlabelled: Study, thresholds: Sequence[float | None]) -> tuple[Strata, bool]:
    """With whether they are the finest."""
    parts = labelled, unlabelled
    calls = [np.concatenate(pair) for pair in zip(*(calls_of(each, thresholds) for each in parts), strict=True)]
    if not (calls or labelled.strata):
        raise refusal("error.reweight_needs_cells", column=labelled.tests[0])
    if not len((finest := Strata(parts, calls)).orphans):
        return finest, bool(calls)
    for chosen in _choices(calls, has_strata=labelled.strata is not None):
        if (coarser := Strata(parts, chosen)).explains(finest):
            return coarser, False
    raise finest.refusal()


def _weighed(study: Study, factors: Floats, loosening: Floats) -> Study:
    frequencies = study.cases.frequencies.scaled(factors)
    if (loosening > 1).any():
        squares = frequencies.squared_weights * loosening
        frequencies = replace(frequencies, squares=squares, heavy=frequencies.heavy_weights * loosening)
    return replace(study, cases=replace(study.cases, frequencies=frequencies))


def reweighted(study: Study, thresholds: Sequence[float | None], indeterminate_as: str) -> tuple[Study, Strata | None]:
    """The study with the weights that undo its partial labelling, and the cells that gave them."""
    if (unlabelled := study.unlabelled) is None:
        return study, None
    labelled = study
    if study.unsettled and indeterminate_as == "exclude":
        labelled = study.unsettled
    elif study.kind == "predicted":
        unlabelled = unlabelled.keeping(np.max(unlabelled.cases.outputs, axis=0) < UNDECIDED)
    cells, is_finest = _cells(labelled, unlabelled, thresholds)
    factors, loosening = cells.factors[cells.of_labelled], cells.loosening()
    is_decided = np.max(labelled.cases.outputs, axis=0) < UNDECIDED if labelled is not study else slice(None)
    known: tuple[Sampling, ...] = tuple("output" for _ in study.tests if is_finest)
    weighed = _weighed(study, factors[is_decided], loosening[is_decided])
    if not known and "class" in weighed.samplings and np.ptp(factors):
        known = tuple("any" for _ in study.tests)
    unsettled = study.unsettled and _weighed(study.unsettled, factors, loosening)
    rows = replace(study.rows, stood_for=unlabelled.cases.frequencies.rows)
    return replace(weighed, rows=rows, unsettled=unsettled, known_samplings=known), cells
