"""One table, written in random ways by the real writers, gives one answer."""

import csv
import io
import random
from collections import Counter

import openpyxl
import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from odf import opendocument, table, text
from support import cells

import fourfold as ff
from fourfold._inputs.formats import delimited, text_stream, workbook

WORDS = [{1: 1, 0: 0, None: "NA"}, {1: "陽性", 0: "陰性", None: "未実施"}, {1: "+", 0: "neg", None: "N/A"}]
HEADERS = {
    "plain": ([["id", "truth", "predicted", "Ct"]], {}),
    "units": ([["id", "truth", "predicted", "Ct"], ["", "(result)", "", "cycles"]], {}),
    "groups": ([["", "Kit", "", ""], ["id", "truth", "predicted", "Ct"]], {"truth": "Kit truth"}),
    "split": ([["id", "truth", "Kit", ""], ["", "", "predicted", "Ct"]], {}),
    "none": ([], {"header_row": 0, "truth": "2", "predicted": "3"}),
}
NOTES = [
    [],
    [["※ Ct 40 未満を陽性とした"]],
    [[], ["Note: read twice"], ["Values are as the laboratory gave them"]],
    [[], ["Operator:", "Yamada"], ["Hits", 3]],
]


def as_text(path, rows, rng, _merges):
    out, separator = io.StringIO(), rng.choice(",;\t ")
    width = 4 * (separator == " " or rng.random() < 0.5)
    quoting = csv.QUOTE_NONNUMERIC if separator == " " else rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_NONNUMERIC])
    writer = csv.writer(out, delimiter=separator, quoting=quoting, lineterminator=rng.choice(["\n", "\r\n"]))
    writer.writerows(row + [""] * (width - len(row)) for row in rows)
    path.write_bytes(out.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp932"])))


def by_openpyxl(path, rows, rng, merges):
    book = openpyxl.Workbook()
    for number, row in enumerate(rows, 1):
        book.active.append([cell if cell != "" else None for cell in row] or [None])
        book.active.row_dimensions[number].hidden = rng.random() < 0.1
    for top, bottom in merges:
        book.active.merge_cells(f"B{top + 1}:B{bottom + 1}")
    book.save(path)


def by_xlsxwriter(path, rows, rng, merges):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
            if row[2:] and isinstance(row[2], str) and row[2] and rng.random() < 0.5:
                sheet.write_formula(number, 2, f'="{row[2]}"', None, row[2])
        for top, bottom in merges:
            sheet.merge_range(top, 1, bottom, 1, rows[top][1])


def by_odfpy(path, rows, _rng, merges):
    book, sheet, spans = opendocument.OpenDocumentSpreadsheet(), table.Table(name="data"), dict(merges)
    for number, row in enumerate(rows):
        sheet.addElement(line := table.TableRow())
        for place, value in enumerate(row):
            kind = {"valuetype": "string"} if isinstance(value, str) else {"valuetype": "float", "value": value}
            span = {"numberrowsspanned": spans[number] - number + 1} if place == 1 and number in spans else {}
            (cell := table.TableCell(**kind, **span)).addElement(text.P(text=str(value)))
            is_covered = place == 1 and any(top < number <= bottom for top, bottom in merges)
            line.addElement(table.CoveredTableCell() if is_covered else cell)
    book.spreadsheet.addElement(sheet)
    book.save(path)


def by_pandas(path, rows, rng, _merges):
    engine = rng.choice(["openpyxl", "xlsxwriter", "odf"])
    with path.open("wb") as file:
        padded = pd.DataFrame([row + [""] * (4 - len(row)) for row in rows])
        padded.to_excel(file, header=False, index=False, engine=engine, startrow=rng.choice([0, 2]))


states = st.sampled_from([1, 1, 0, 0, 0, None])


@settings(max_examples=120)
@given(
    st.lists(st.tuples(states, states), max_size=30),
    st.sampled_from([as_text] * 3 + [by_openpyxl, by_xlsxwriter, by_odfpy, by_pandas]),
    st.sampled_from(list(HEADERS)),
    st.integers(),
)
def test_headers_notes_merges_and_formulas_change_no_count(tmp_path_factory, pairs, writer, header, seed):
    rng, (above, options), pairs = random.Random(seed), HEADERS[header], [*pairs, (1, 1), (0, 0)]
    words, path = rng.choice(WORDS), tmp_path_factory.getbasetemp() / "any"
    above = rng.choice([[], [["Study 12"], []]]) + above if above else []
    body = [[f"S{at}", words[y], words[p], rng.choice([25.5, 31, "Undetermined"])] for at, (y, p) in enumerate(pairs)]
    totals = rng.choice([[], [], [["合計", 7, 8, ""]]])
    equal = [at for at in range(0, len(pairs) - 1, 2) if pairs[at][0] == pairs[at + 1][0]]
    writer(
        path,
        [*above, *body, *totals, *rng.choice(NOTES)],
        rng,
        [(len(above) + at, len(above) + at + 1) for at in equal],
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text_stream, "BLOCK_BYTES", rng.choice([400, 10**6]))
        patch.setattr(delimited, "SMALL_BYTES", rng.choice([0, 10**6]))
        patch.setattr(workbook, "_BATCH_ROWS", rng.choice([5, 10**6]))
        result = ff.evaluate(data=path, lang="ja", interval="none", totals="drop" if totals else None, **options)
    counts = Counter(pairs)
    assert result.counts == ff.ConfusionMatrix(**cells(counts[1, 1], counts[1, 0], counts[0, 1], counts[0, 0]))
    assert result.rows.read == len(pairs)
