"""The workbook, as another library reads it."""

import subprocess
import sys

import numpy as np
import openpyxl
import pytest

import fourfold as ff


def book_of(result, folder):
    result.save(folder / "report.xlsx")
    return openpyxl.load_workbook(folder / "report.xlsx")


def rows_of(sheet):
    header, *rows = sheet.values
    return [dict(zip(header, row, strict=True)) for row in rows]


def test_numbers_are_numbers_and_undefined_is_blank(tmp_path):
    book = book_of(ff.evaluate(ff.ConfusionMatrix(tp=31, fn=19, fp=0, tn=0), lang="en"), tmp_path)
    assert book.sheetnames == ["metrics", "counts", "rows", "findings", "audit"]
    metrics = {row["metric"]: row for row in rows_of(book["metrics"])}
    assert [metrics["sensitivity"][name] for name in ("value", "x", "n")] == [0.62, 31, 50]
    assert metrics["specificity"]["value"] is None
    assert metrics["specificity"]["reason"]
    assert "few_cases" in [row["code"] for row in rows_of(book["findings"])]
    assert {"item": "Rows used", "value": 50} in rows_of(book["audit"])


def test_thresholds_keep_every_digit_and_infinity_is_named(tmp_path):
    result = ff.evaluate([1, 1, 0, 0], score=[np.inf, 0.1 + 0.2, 0.3, -np.inf], table="thresholds")
    rows = rows_of(book_of(result, tmp_path)["thresholds"])
    assert [(row["threshold"], row["tp"]) for row in rows] == [("inf", 1), (0.1 + 0.2, 2), (0.3, 2), ("-inf", 2)]


def test_odd_names_stay_text(marker, odd_names, tmp_path):
    names = [*odd_names, "mailto:someone", "{=1+1}"]
    book = book_of(ff.compare(marker[0], score=dict.fromkeys(names, marker[1]), metrics="auc"), tmp_path)
    assert [row["test"] for row in rows_of(book["metrics"])] == names
    cells = [cell for sheet in book for row in sheet for cell in row]
    assert not any(cell.data_type == "f" or cell.hyperlink for cell in cells)


def test_more_rows_than_a_sheet_holds_are_refused(tmp_path):
    rows = np.arange(2**20)
    result = ff.evaluate(rows % 2, score=rows / 7, table="thresholds", metrics="auc", interval="none", lang="en")
    with pytest.raises(ff.FourfoldError, match=r"1,048,576 rows.*\.csv"):
        result.save(tmp_path / "report.xlsx")
    assert not (tmp_path / "report.xlsx").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_a_full_disk_gives_one_line_and_no_file(tmp_path):
    words = "evaluate --tp 31 --fn 19 --fp 1 --tn 49 --lang en -o r.xlsx"
    script = f"ulimit -f 3; exec {sys.executable} -B -m fourfold {words}"
    ended = subprocess.run(["sh", "-c", script], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (ended.returncode, ended.stderr.count("\n"), list(tmp_path.iterdir())) == (2, 1, [])
