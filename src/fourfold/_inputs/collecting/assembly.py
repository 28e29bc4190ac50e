"""From collected entries to a study: labels get their meaning, and every row is accounted for."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from fourfold._core import limits
from fourfold._core.arrays import Array, Bools, Floats, Ints
from fourfold._core.errors import refusal
from fourfold._core.provenance import ColumnUse, Meaning, Origin, Provenance
from fourfold._core.spelling import plain_number
from fourfold._core.summaries.cases import Cases
from fourfold._core.summaries.evidence import UNDECIDED, Grouping, Study
from fourfold._core.summaries.frequencies import Frequencies, joint_ranks
from fourfold._core.summaries.rows import Rows
from fourfold._inputs.collecting import doubts
from fourfold._inputs.collecting.collector import Collector, band_names, is_missing_name
from fourfold._inputs.columns import COST_ROLES, GROUPING_ROLES, Column
from fourfold._inputs.labels.meanings import LabelColumn, Seen, settle
from fourfold._inputs.labels.registry import Registry
from fourfold._inputs.labels.vocabulary import label_key
from fourfold._inputs.request import IndeterminateChoice
from fourfold._words.message import OptionName

# In this order, so that a row's state is the greatest of its cells'.
NEGATIVE, POSITIVE, INDETERMINATE, MISSING = 0, 1, UNDECIDED, 3
STATES: dict[Meaning, int] = {
    "negative": NEGATIVE,
    "positive": POSITIVE,
    "indeterminate": INDETERMINATE,
    "missing": MISSING,
}


def handled(calls: Array, choice: IndeterminateChoice) -> Array:
    """Calls' states, with the indeterminate ones counted as a class if the user said so."""
    if choice == "positive" or choice == "negative":
        return np.where(calls == INDETERMINATE, np.uint8(STATES[choice]), calls)
    return calls


def assemble(collector: Collector, origins: Sequence[Origin]) -> tuple[Study, Provenance]:
    request, selection = collector.request, collector.selection
    entries = collector.heap.total()
    frequencies, tests = entries.frequencies, len(selection.tests)
    truth_column = selection.one("truth")
    label_columns = [
        (column, registry, codes)
        for column, registry, codes in zip(
            (truth_column, *selection.tests), collector.labels, entries.keys, strict=False
        )
        if column
    ]
    seen = [_seen(column, registry, codes, frequencies, origins[0]) for column, registry, codes in label_columns]
    meanings, doubtful = settle(seen, request.labels, origins[0].encoding_note()) if seen else ({}, set())
    states = {column: states_of(registry.codes, codes, meanings) for column, registry, codes in label_columns}
    truth = states[truth_column] if truth_column else entries.keys[0]
    raw_calls = [states[column] for column in selection.of("predicted")]
    calls = [handled(each, request.indeterminate_as) for each in raw_calls]
    scores = [] if collector.has_calls else entries.keys[1 : 1 + tests]

    states |= zip(selection.tests, calls, strict=False)
    for column, each in zip(selection.tests, scores, strict=False):
        if (is_nan := np.isnan(each)).any():
            states[column] = is_nan * np.uint8(MISSING)
    if selection.cluster and frequencies.cluster is not None:
        names = list(collector.clusters.codes)
        states[selection.cluster] = np.array([MISSING * is_missing_name(name) for name in names], np.uint8)[
            frequencies.cluster
        ]
        frequencies = replace(frequencies, cluster=_positions(names, sorted(names))[frequencies.cluster])
    state = reduce(np.maximum, states.values(), truth)

    cases = Cases(truth == POSITIVE, tuple(scores or [each == POSITIVE for each in calls]), frequencies)
    is_used = state <= POSITIVE
    if frequencies.count is not None:
        # An entry that stands for no row was not observed.
        is_used &= frequencies.count > 0
    grouped = list(zip(selection.of(*GROUPING_ROLES), collector.groups, entries.keys[1 + tests :], strict=False))
    grouping, strata = (
        _grouping([each for each in grouped if each[0].role == role], state, frequencies) for role in GROUPING_ROLES
    )
    costs = _own_costs(collector, entries.keys[0], cases.truth, entries.keys[1 + tests + len(grouped) :], is_used)
    test_names, grid = tuple(column.name for column in selection.tests), collector.heap.grid
    lower = frozenset(filter(request.is_lower_positive, range(tests)))
    study = whole = Study(
        selection.kind, test_names, Rows(frequencies.rows), cases, lower, grid, grouping, strata=strata, costs=costs
    )
    if not is_used.all():
        rows = Rows(*(frequencies[chosen].rows for chosen in (is_used, state == MISSING, state == INDETERMINATE)))
        study = replace(whole.keeping(is_used), rows=rows)
        as_read = replace(whole, cases=cases.with_outputs(*(scores or calls)))
        lacks_output = reduce(np.maximum, (states.get(each, NEGATIVE) for each in selection.tests)) == MISSING
        is_counted = frequencies.counts > 0
        if selection.cluster:
            is_counted &= states[selection.cluster] != MISSING
        study = replace(
            study,
            unlabelled=_aside(as_read, is_counted & (truth == MISSING) & np.logical_not(lacks_output)),
            untested=_aside(as_read, is_counted & (truth <= POSITIVE) & lacks_output),
        )
    if raw_calls:
        is_known = (truth <= POSITIVE) & (state != MISSING) & (frequencies.counts > 0)
        if any((each[is_known] == INDETERMINATE).any() for each in raw_calls):
            study = replace(study, unsettled=replace(whole, cases=cases.with_outputs(*raw_calls)).keeping(is_known))
    if study.rows.used and study.cases.frequencies.total < 1 / limits.WEIGHT:
        raise refusal("error.no_weight")

    mappings = [{each.text: meanings[label_key(each.text)] for each in column.seen} for column in seen]
    uses = [
        ColumnUse(column.role, column.name, mappings[place] if place < len(mappings) else None)
        for place, column in enumerate(selection.columns)
    ]
    in_doubt = {text: meaning for each in mappings for text, meaning in each.items() if label_key(text) in doubtful}
    missing = {column.name: frequencies[each == MISSING].rows for column, each in states.items() if study.rows.missing}
    unexplained = study.rows
    if request.missing == "reweight" and study.unlabelled and truth_column:
        unexplained = replace(
            study.rows,
            used=study.rows.used + study.unlabelled.rows.used,
            missing=study.rows.missing - study.unlabelled.rows.used,
        )
        missing[truth_column.name] = 0
    notes = (*doubts.doubtful_labels(in_doubt), *doubts.many_missing(unexplained, missing), *collector.doubts)
    guessed = tuple(use for use, column in zip(uses, selection.columns, strict=True) if column.is_guessed)
    return study, Provenance(tuple(origins), tuple(uses), guessed, request.indeterminate_as, notes)


def _aside(study: Study, entries: Bools) -> Study | None:
    if not entries.any():
        return None
    part = study.keeping(entries)
    return replace(part, rows=Rows(part.cases.frequencies.rows))


def _own_costs(
    collector: Collector, codes: Ints, truth: Bools, given: Sequence[Floats], is_used: Bools
) -> Floats | None:
    if not given:
        return None
    own = np.full(len(truth), np.nan)
    for column, costs in zip(collector.selection.of(*COST_ROLES), given, strict=True):
        is_its_class = truth == (column.role == "cost_fn")
        np.copyto(own, costs, where=is_its_class)
        if (is_blank := is_its_class & is_used & np.isnan(costs)).any():
            place = collector.blank_costs[column.role, int(codes[is_blank.argmax()])]
            raise refusal("error.no_cost", option=OptionName(column.role), column=column.name, place=place)
    return own


def _seen(column: Column, registry: Registry, codes: Ints, frequencies: Frequencies, origin: Origin) -> LabelColumn:
    if frequencies.count is None and len(registry.codes) <= 4:
        entries = rows = np.array([np.count_nonzero(codes == code) for code in registry.codes.values()])
    else:
        entries, rows = (np.bincount(codes, each, len(registry.codes)) for each in (None, frequencies.count))
    seen = [
        Seen(text, int(rows[code]), registry.places.get(text, origin.whole()))
        for text, code in sorted(registry.codes.items())
        if entries[code]
    ]
    return LabelColumn(column.role, column.name, seen)


def states_of(labels: Iterable[str], codes: Ints, meanings: Mapping[str, Meaning]) -> Array:
    states = [STATES[meanings.get(label_key(text), "missing")] for text in labels]
    if states == list(range(len(states))):
        return codes
    return codes ^ 1 if states == [POSITIVE, NEGATIVE] else np.array(states, dtype=np.uint8)[codes]


def _positions(names: Sequence[str], ordered: Sequence[str]) -> Ints:
    """Where each name stands in a fixed order, which no order of the rows can change."""
    position = {name: place for place, name in enumerate(ordered)}
    return np.array([position[name] for name in names], dtype=np.int32)


def _natural(name: str) -> tuple[bool, float, str, str]:
    """Numbers by size, L2 before L10, and the blank last."""
    number = plain_number(name)
    return not name, math.inf if number is None else number, re.sub(r"\d+", lambda run: run[0].zfill(20), name), name


def _grouping(
    grouped: Sequence[tuple[Column, Registry, Ints]], state: Array, frequencies: Frequencies
) -> Grouping | None:
    if not grouped:
        return None
    columns, registries, codes = zip(*grouped, strict=True)
    orders = [
        [*band_names(column.edges), ""] if column.edges else sorted(registry.codes, key=_natural)
        for column, registry in zip(columns, registries, strict=True)
    ]
    ranks = [
        _positions(list(registry.codes), order).astype(np.uint16)[each]
        for registry, order, each in zip(registries, orders, codes, strict=True)
    ]
    group, groups = joint_ranks(ranks)
    group = group.astype(np.min_scalar_type(4 * groups))
    if groups > limits.GROUPS:
        raise refusal(
            "error.too_many_groups",
            option=OptionName(columns[0].role),
            columns=[column.name for column in columns],
            limit=limits.GROUPS,
        )
    example = np.empty(groups, dtype=np.intp)
    example[group] = np.arange(len(group))
    table = np.bincount(4 * group + state, frequencies.count, 4 * groups).reshape(groups, 4).astype(np.int64)
    # A group whose counts are all 0 was not observed.
    has_rows = table.any(axis=1)
    names = tuple(
        {column.name: order[rank[entry]] for column, order, rank in zip(columns, orders, ranks, strict=True)}
        for entry in example[has_rows]
    )
    rows = (
        Rows(each[NEGATIVE] + each[POSITIVE], each[MISSING], each[INDETERMINATE]) for each in table[has_rows].tolist()
    )
    return Grouping(names, tuple(rows), (np.cumsum(has_rows) - has_rows).astype(group.dtype)[group])
