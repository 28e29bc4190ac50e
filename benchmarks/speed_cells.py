"""Files whose cells need a meaning, beside cleaning them by hand in Polars, at a usual size and ten times it.

python benchmarks/speed_cells.py. Each job goes from the files to the number of true positives.
"""

import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import polars as pl
from speed_tools import Sheet, best_times, cases

import fourfold as ff


def jobs(rows, folder):
    """Each job's name, our answer and the peer's."""
    truth, scores = cases(rows)
    ids = pl.Series("id", np.arange(rows)).cast(pl.String).str.zfill(9)
    calls = pl.DataFrame({"id": ids, "predicted": (scores > 1).astype(int)})
    labels = pl.DataFrame({"id": ids, "label": truth.astype(int)})
    ct = np.where(truth, (32 - 3 * scores).round(1).astype(str), "Undetermined")
    calls.write_csv(folder / "calls.csv")
    labels.sample(fraction=1, shuffle=True, seed=0).write_csv(folder / "labels.csv")
    calls.with_columns(Ct=ct).write_csv(folder / "ct.csv")

    def load(name):
        return pl.read_csv(folder / name, infer_schema=False)

    def caught(frame, is_positive):
        return len(frame.filter(is_positive, pl.col("predicted") == "1"))

    return [
        (
            "The truth in another file",
            lambda: ff.confusion_matrix(data=folder / "calls.csv", truth_file=folder / "labels.csv", id="id").tp,
            lambda: caught(load("calls.csv").join(load("labels.csv"), "id", validate="1:1"), pl.col("label") == "1"),
        ),
        (
            "A rule on Ct values, most of them Undetermined",
            lambda: ff.confusion_matrix("Ct<=35", data=folder / "ct.csv").tp,
            lambda: caught(load("ct.csv"), pl.col("Ct").cast(float, strict=False) <= 35),
        ),
    ]


def meanings(sheet):
    for rows in (100_000, 1_000_000):
        with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
            for name, ours, theirs in jobs(rows, Path(folder)):
                if ours() != theirs():
                    sys.exit(f"{name}: the answers differ, {ours()} against {theirs()}")
                own, other = best_times([ours, theirs], 3)
                job = f"{name}, {rows:,} rows, as a multiple of the peer"
                sheet.at_most(job, own / other, None, None, f"{own:.2g} s; Polars {other:.2g} s")


if __name__ == "__main__":
    meanings(Sheet())
