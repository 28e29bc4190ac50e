"""The file that `--errors` writes."""

from collections.abc import Iterable, Iterator
from itertools import compress

from fourfold._core.errors import refusal
from fourfold._core.provenance import Provenance
from fourfold._core.summaries.evidence import Evidence
from fourfold._inputs.collecting.wrong_rows import wrong_rows
from fourfold._inputs.reading import Source
from fourfold._present.delimited import csv_file, csv_text
from fourfold._words.message import OptionName


def wrong_rows_file(source: Source, provenance: Provenance, evidence: Evidence) -> bytes:
    if evidence.calls is None:
        raise refusal("error.flags_needed", options=[OptionName("threshold")])
    request = source.request
    columns = {
        "file": len(source.origins) - len(source.truth_source.origins if source.truth_source else ()) > 1,
        "row": True,
        "id": request.of("id"),
        "truth": True,
        evidence.kind: True,
        "error": True,
        "count": any(use.role in ("count", "tp") for use in provenance.columns),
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
