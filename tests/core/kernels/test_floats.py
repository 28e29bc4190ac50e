"""Joining columns in threads gives what joining them in one go gives."""

import numpy as np
import pytest

from fourfold._core.kernels import floats, parallel


@pytest.mark.parametrize(
    ("kinds", "values", "kind"),
    [
        ((np.uint8, np.uint8, np.int64, np.uint8, np.uint8), [[1, 2], [], [300], [4, 5, 6], [7]], np.int64),
        ((np.float32, np.float64, np.float32), [[0.7], [0.1, 0.2], [0.3]], np.float64),
    ],
)
def test_uneven_parts_of_mixed_widths_keep_their_order_and_values(monkeypatch, kinds, values, kind):
    monkeypatch.setattr(floats, "_WORTH_THREADS", 1)
    monkeypatch.setattr(parallel, "thread_count", lambda: 3)
    whole = floats.joined([np.array(part, each) for part, each in zip(values, kinds, strict=True)])
    assert whole.dtype == kind
    assert whole.tolist() == [value for part in values for value in part]
