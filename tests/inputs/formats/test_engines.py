"""Parquet folders, columns of odd types, and forked workers."""

import subprocess
import sys
import uuid

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from support import answer, cells, codes

import fourfold as ff


def test_only_folders_below_the_one_given_are_columns_and_they_stay_text(tmp_path):
    root = tmp_path / "runs" / "score=0.93"
    for lot in ("007", "1.10", "a%2Fb", "__HIVE_DEFAULT_PARTITION__"):
        (root / f"lot={lot}").mkdir(parents=True)
        pl.DataFrame({"label": [1, 0], "score": [0.8, 0.1]}).write_parquet(root / f"lot={lot}" / "part.parquet")
    found = answer("evaluate", root, "--by", "lot")
    assert {group["group"]["lot"] for group in found["groups"]} == {"007", "1.10", "a/b", ""}
    assert (found["metrics"]["auc"]["value"], "same_file" in codes(found)) == (1, False)


def test_a_copy_of_a_file_is_noticed(write):
    first, copy, other = (write(f"label,predicted\n1,{call}\n", f"{name}.csv") for name, call in ("a1", "b1", "c0"))
    assert "same_file" in codes(answer("evaluate", first, other, copy))
    assert "same_file" not in codes(answer("evaluate", first, other))


def test_an_unused_interval_from_duckdb(tmp_path):
    rows = pytest.importorskip("duckdb").sql("select 1 as label, 0 as predicted, interval 3 day as gap")
    rows.write_parquet(str(tmp_path / "a.parquet"))
    for data in (tmp_path / "a.parquet", rows):
        assert ff.confusion_matrix(data=data) == ff.ConfusionMatrix(**cells(0, 1, 0, 0))


@pytest.mark.skipif(not hasattr(pl, "Extension"), reason="this Polars cannot open the file")
def test_a_period_from_pandas(tmp_path):
    months = pd.period_range("2020-01", periods=2, freq="M")
    pd.DataFrame({"label": [1, 0], "predicted": [1, 0], "month": months}).to_parquet(tmp_path / "a.parquet")
    assert len(answer("evaluate", tmp_path / "a.parquet", "--by", "month")["groups"]) == 2


def test_rare_types_in_use():
    assert ff.score_table([1, 0], pl.Series([2, 1], dtype=pl.UInt128)).scores.tolist() == [2, 1]
    truth = pa.array([1, 0, 1], pa.int8()).cast(pa.bool8())
    ids = pa.array([uuid.UUID(int=each).bytes for each in (1, 2, 1)], pa.uuid())
    for wrap in (lambda column: column, lambda column: pd.Series(pd.arrays.ArrowExtensionArray(column))):
        found = ff.evaluate(wrap(truth), [1, 1, 0], by=wrap(ids)).to_dict()
        assert (found["counts"], [group["rows"]["used"] for group in found["groups"]]) == (cells(1, 1, 1, 0), [2, 1])


LEVELS, GRADES = ["low", "mid", "unused", "high"], ["high", "low", "mid", "mid", None]


@pytest.mark.parametrize(
    "column",
    [
        pd.Categorical(GRADES, LEVELS, ordered=True),
        pd.Series(pd.Categorical(GRADES, LEVELS, ordered=True)),
        pl.Series(GRADES, dtype=pl.Enum(LEVELS)),
        pa.array(pd.Categorical(GRADES, LEVELS, ordered=True)),
    ],
    ids=["categorical", "pandas", "polars", "arrow"],
)
def test_an_ordered_categorical_is_a_score(column):
    assert ff.metric("auc", [1, 0, 1, 0, 1], score=column) == 3.5 / 4


class Tensor:
    """The part of torch.Tensor's interface that is used. NumPy gets neither a sparse one nor a bfloat16 one."""

    __module__ = "torch"
    device = type("Device", (), {"type": "cpu"})

    def __init__(self, values, dtype, layout="torch.strided"):
        self.values, self.dtype, self.layout = values, dtype, layout

    def detach(self):
        return self

    def float(self):
        return Tensor(self.values, "torch.float32", self.layout)

    def to_dense(self):
        return Tensor(self.values, self.dtype)

    def numpy(self):
        assert (self.dtype, self.layout) == ("torch.float32", "torch.strided")
        return np.float32(self.values)


@pytest.mark.parametrize(
    ("threshold", "equal", "step"), [(0.7, 179 / 256, 1 / 256), (0.3, 154 / 512, 1 / 512), (-0.7, -179 / 256, 1 / 256)]
)
def test_a_bfloat16_score_equal_to_the_threshold_is_positive(threshold, equal, step):
    scores = Tensor([equal - step, equal, equal + step], "torch.bfloat16")
    for lower in (False, True):
        assert ff.evaluate([1, 1, 1], score=scores, threshold=threshold, lower_is_positive=lower).counts.tp == 2


def test_a_sparse_tensor():
    assert ff.metric("auc", [1, 0], score=Tensor([0.5, 0], "torch.float32", "torch.sparse_coo")) == 1


FORKING = """
import multiprocessing, sys
import polars, fourfold as ff

def read(data):
    try:
        return ff.evaluate(data=data, threshold=0.5, interval="none").counts.tp
    except ff.FourfoldError as error:
        return "spawn" in str(error)

def in_worker(data):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        return pool.apply_async(read, [data]).get(60)

arrays = {"label": [1, 1], "score": [1, 1]}
texts = {"label": [1, 1], "score": ["1", ">2"]}
print(read(arrays), in_worker(sys.argv[1]), read(sys.argv[1]), *map(in_worker, (sys.argv[1], arrays, texts)))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only there is fork a default")
def test_a_forked_worker_works_or_is_refused_with_the_remedy(write):
    path = write('label,score\n"1",1\n1,1\n1,1\n')
    done = subprocess.run([sys.executable, "-c", FORKING, path], capture_output=True, text=True, check=True)
    assert done.stdout == "2 3 3 True 2 True\n"


def test_ordered_levels_written_as_bounds_keep_their_order():
    levels = pd.Categorical(["<5", "<20", "<10", "<10"], ["<5", "<10", "<20"], ordered=True)
    assert ff.evaluate([0, 1, 1, 0], score=levels)["auc"].value == 3.5 / 4
