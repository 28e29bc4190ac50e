"""A test's outputs on new rows. Labels mean what they meant in the validation, so each batch can be read alone."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from fourfold._core.arrays import Array, Floats
from fourfold._core.errors import refusal
from fourfold._core.provenance import ColumnUse, Meaning
from fourfold._inputs.collecting.states import MISSING, STATES, combined, handled
from fourfold._inputs.collecting.table_reader import Notes, TableReader
from fourfold._inputs.labels.meanings import flagged_meanings, refuse_scores
from fourfold._inputs.labels.registry import label_text
from fourfold._inputs.labels.vocabulary import MEANINGS, label_key, usual
from fourfold._inputs.request import Request
from fourfold._inputs.selection import Column, Selection
from fourfold._words.message import Message

_CLASSES = ("positive", "negative")
# For each state of a call: its level, from the most negative up.
_LEVELS = np.array([0, 2, 1, np.nan])


def doubts_of(notes: Notes, cuts: Iterable[float | None]) -> Iterator[Message]:
    """What a pass noticed. A cell such as <35 is refused if it could lie on either side of one of the held `cuts`."""
    is_lower = notes.request.lower_is_positive
    for column, extent in ((each.column, each.extent) for each in notes.numbers.values() if each.extent):
        use = ColumnUse(column.role, column.heading, bounds=tuple(extent.bounds))
        if column.role == "score":
            use.check_cuts((each and (-each if is_lower else each) for each in cuts), is_closed_above=is_lower)
        use.check_cuts(column.edges, is_closed_above=column.is_closed_above)
        yield from extent.doubts(is_ranked=False)
    yield from notes.doubts


@dataclass(frozen=True, eq=False)
class Outputs:
    """`validated` are the validation's columns, with what their labels meant."""

    request: Request
    validated: Sequence[ColumnUse]

    def of(self, reader: TableReader, selection: Selection) -> Floats:
        """Scores held so that higher means positive, or the levels of calls. NaN where missing."""
        column = selection.tests[0]
        if selection.kind == "predicted":
            calls = combined([self.states(reader, each) for each in selection.tests], self.request.rule or "both")
            return np.asarray(_LEVELS[handled(calls, self.request.indeterminate_as)])
        scores = reader.numbers(column)
        if selection.kind == "probability":
            reader.refuse_any((scores < 0) | (scores > 1), "error.not_a_probability-field", column)
        return -scores if self.request.lower_is_positive else scores

    def states(self, reader: TableReader, column: Column) -> Array:
        cells, meanings = reader.coded(column), self._meanings(column.role)
        states = np.full(len(cells.values), MISSING, dtype=np.uint8)
        for at in np.flatnonzero(np.bincount(cells.codes)).tolist():
            text = label_text(cells.values[at])
            meaning = column.meaning_by_rule(text) if column.rule else meanings.get(label_key(text))
            if meaning is None:
                refuse_scores(column.role, column.name, [text])
                place = reader.locate(int((cells.codes == at).argmax()))
                raise refusal("error.new_label", column=column.name, label=text, place=place)
            states[at] = STATES[meaning]
        return states[cells.codes]

    def _meanings(self, role: str) -> Mapping[str, Meaning]:
        # The same role's labels come last, and so prevail.
        uses = sorted(self.validated, key=lambda use: use.role == role)
        known = {label_key(text): meaning for use in uses for text, meaning in (use.labels or {}).items()}
        known |= flagged_meanings(self.request.labels)
        is_reversed = any(
            meaning in _CLASSES and usual(key) in _CLASSES and usual(key) != meaning for key, meaning in known.items()
        )
        return {key: each for key, each in MEANINGS.items() if not (is_reversed and each in _CLASSES)} | known
