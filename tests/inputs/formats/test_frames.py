"""Arrays and frames from every library."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.metrics import confusion_matrix
from support import cells

import fourfold as ff

TRUTH, CALLS, SCORES = [1, 1, 0, 0, 1], [1, 0, 1, 0, 1], [0.9, 0.2, 0.7, 0.1, 0.7]
MATRIX = ff.ConfusionMatrix(**cells(2, 1, 1, 1))


def words(values):
    return [None if value is None else ["no", "yes"][value] for value in values]


COLUMNS = {
    "tuple": tuple,
    "iterator": iter,
    "text": words,
    "column": lambda values: np.array(values)[:, None],
    "nested lists": lambda values: [[value] for value in values],
    "floats": lambda values: np.array(values, dtype=np.float32),
    "big-endian": lambda values: np.array(values, dtype=">i4"),
    "strided": lambda values: np.repeat(np.array(values, dtype=np.int8), 2)[::2],
    "signs": lambda values: 2 * np.array(values) - 1,
    "bytes": lambda values: np.array(words(values), dtype="S"),
    "one-column frame": lambda values: pd.DataFrame({"x": values}),
}
NULLABLE = {
    "list": list,
    "masked": lambda values: np.ma.masked_invalid(np.array(values, dtype=float)),
    "pandas": pd.Series,
    "pandas nullable": lambda values: pd.Series(values, dtype="Int8"),
    "pandas boolean": lambda values: pd.Series(values, dtype="boolean"),
    "pandas text": lambda values: pd.Series(words(values)),
    "pandas categorical": lambda values: pd.Series(words(values), dtype=pd.CategoricalDtype(["yes", "unused", "no"])),
    "pandas array": lambda values: pd.array(values, dtype="Int64"),
    "pandas arrow": lambda values: pd.Series(values, dtype="int64[pyarrow]"),
    "polars": pl.Series,
    "polars boolean": lambda values: pl.Series(values).cast(pl.Boolean),
    "polars categorical": lambda values: pl.Series(words(values), dtype=pl.Categorical),
    "arrow": pa.array,
    "arrow chunks": lambda values: pa.chunked_array([words(values[:2]), words(values[2:])]),
    "arrow dictionary": lambda values: pa.array(words(values)).dictionary_encode(),
}


@pytest.mark.parametrize("make", [*COLUMNS.values(), *NULLABLE.values()], ids=[*COLUMNS, *NULLABLE])
def test_any_column_gives_the_same_table(make):
    assert ff.confusion_matrix(make(TRUTH), make(CALLS)) == ff.evaluate(make(TRUTH), CALLS).counts == MATRIX


@pytest.mark.parametrize("make", NULLABLE.values(), ids=NULLABLE)
def test_any_kind_of_null_is_a_missing_row(make):
    with pytest.warns(ff.FourfoldWarning):
        matrix = ff.confusion_matrix(make([*TRUTH, None, 1]), make([*CALLS, 1, None]))
    assert (matrix, matrix.rows.missing) == (MATRIX, 2)
    with pytest.raises(ff.FourfoldError, match="row 6"):
        ff.confusion_matrix(make([*TRUTH, None]), [*CALLS, 1], missing="error")


FRAMES = [dict, pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.table, lambda data: pl.DataFrame(data).to_dicts()]


@pytest.mark.parametrize("make", FRAMES)
def test_any_frame_gives_the_same_table(make):
    data = make({"Y": [*TRUTH, 0, 0], "s": [*SCORES, float("nan"), None]})
    result = ff.evaluate("y", score="s", data=data, threshold=0.7)
    assert (result.counts, result.rows.missing) == (MATRIX, 2)
    assert ff.evaluate("y", [*CALLS, None, None], data=data).counts == MATRIX


def test_a_tensor_that_tracks_gradients_is_read():
    class Tensor:
        """The part of torch.Tensor's interface that is used, which refuses `numpy` until detached."""

        __module__ = "torch"
        dtype, device = "torch.float32", type("Device", (), {"type": "cpu"})

        def __init__(self, is_detached=False):
            self.is_detached = is_detached

        def detach(self):
            return Tensor(is_detached=True)

        def numpy(self):
            assert self.is_detached
            return np.array(SCORES, dtype=np.float32)

    assert ff.evaluate(TRUTH, score=Tensor(), threshold=0.7).counts == MATRIX
    assert ff.evaluate(TRUTH, score=list(map(np.asarray, np.float32(SCORES))), threshold=0.7).counts == MATRIX


@pytest.mark.parametrize("kind", [bool, np.int8, np.int64, np.float64])
def test_the_tuned_count_agrees_with_scikit_learn_and_checks_every_value(kind):
    truth, calls = (np.random.default_rng(0).random((2, 2_500_001)) < 0.3).astype(kind)
    tn, fp, fn, tp = confusion_matrix(truth, calls).ravel()
    assert ff.confusion_matrix(truth, calls) == ff.ConfusionMatrix(**cells(tp, fn, fp, tn))
    if kind is not bool:
        calls[-1] = -3
        with pytest.raises(ff.FourfoldError, match='"-3" first appears in row 2500001'):
            ff.confusion_matrix(truth, calls)


@pytest.mark.parametrize("function", [ff.evaluate, ff.confusion_matrix, lambda *columns: ff.metric("f1", *columns)])
@pytest.mark.parametrize(
    ("truth", "calls", "named"),
    [
        ([1, 0, 1], [1, 0], "length"),
        (pd.Series([1, 0]), pd.Series([1, 0], index=[1, 0]), "indexes"),
        ([1, 0], np.eye(2), r"\[:, 1\]"),
        ([1, 0], [0.9, 0.2], "probability"),
        ([0.9, 0.2], [1, 0], "actual class"),
        ([1, 0], {1, 0}, "one value for each row"),
        ("y", "p", "data="),
    ],
)
def test_columns_that_cannot_be_trusted_are_refused(function, truth, calls, named):
    with pytest.raises(ff.FourfoldError, match=named):
        function(truth, calls)


def test_the_callers_arrays_are_neither_changed_nor_kept():
    truth, scores = np.array(TRUTH, dtype=bool), np.array(SCORES)
    result = ff.evaluate(truth, score=scores, lower_is_positive=True)
    assert scores.tolist() == SCORES
    before = result.curve()
    scores[:], truth[:] = 0, False
    assert result.curve().equals(before)


def test_an_empty_batch_adds_nothing_but_cannot_be_evaluated():
    truth, scores = [1, 0], np.float32([0.7, 0.2])
    assert ff.confusion_matrix([], []) == ff.ConfusionMatrix(tp=0, fn=0, fp=0, tn=0)
    assert ff.score_table([], []) + ff.score_table(truth, scores) == ff.score_table(truth, scores)
    with pytest.raises(ff.FourfoldError, match="no rows"):
        ff.evaluate([], [])
