"""Reading files as people keep them, beside the library alone: python benchmarks/files.py

Each figure is fourfold's time from the file to its four counts, as a multiple of the library's time to load it.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
import python_calamine
from speed_tools import Sheet, best_times, cases

import fourfold as ff

WORDS = np.array(["陰性", "陽性"])


def table(rows):
    truth, scores = cases(rows)
    labels = {"label": WORDS[truth.astype(int)], "predicted": WORDS[(scores > 1).astype(int)]}
    return pl.DataFrame({"id": np.arange(rows), **labels, "value": scores.round(3)})


def untidy(frame, path):
    text = frame.write_csv(line_terminator="\r\n", include_header=False)
    path.write_bytes(f"id,label,predicted,value\r\n,,,ng/mL\r\n{text}※ 目視で判定した\r\n".encode("cp932"))


def sheet_of(path):
    return python_calamine.load_workbook(path).get_sheet_by_index(0).to_python()


JOBS = {
    "CSV": (200_000, lambda frame, path: frame.write_csv(path), pl.read_csv),
    "CSV, quoted": (200_000, lambda frame, path: frame.write_csv(path, quote_style="non_numeric"), pl.read_csv),
    "CSV in CP932 with units and a note": (
        200_000,
        untidy,
        lambda path: pl.read_csv(path, encoding="cp932", infer_schema=False),
    ),
    "Workbook": (10_000, lambda frame, path: frame.write_excel(path), sheet_of),
}


def main():
    sheet = Sheet()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table"
        for job, (usual, write, load) in JOBS.items():
            for rows in (usual, 10 * usual):
                write(frame := table(rows), target := path.with_suffix(".xlsx" if job == "Workbook" else ".csv"))

                def ours(target=target):
                    return ff.confusion_matrix(data=target).tp

                if ours() != len(frame.filter(label="陽性", predicted="陽性")):
                    sys.exit(f"{job}: the counts differ")
                own, bare = best_times([ours, lambda load=load, target=target: load(target)], 3)
                sheet.at_most(f"{job}, {rows:,} rows", own / bare, None, None, f"{own:.2g} s; {bare:.2g} s")


if __name__ == "__main__":
    main()
