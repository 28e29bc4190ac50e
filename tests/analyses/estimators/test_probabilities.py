"""Losses and calibration."""

import numpy as np
import pytest
from sklearn.calibration import calibration_curve
from support import binormal, codes

import fourfold as ff


def test_the_calibration_curve_and_ece():
    truth, scores = binormal(500)
    probabilities = (1 / (1 + np.exp(-2 * scores))).round(2)
    found = ff.evaluate(truth, probability=probabilities).to_dict()
    # Nudged down, since the peer's edges carry rounding error and ours are exact tenths.
    observed, predicted = calibration_curve(truth, np.maximum(probabilities - 1e-12, 0), n_bins=10)
    assert [each["observed"]["value"] for each in found["calibration"]] == pytest.approx(observed)
    assert [each["predicted"] for each in found["calibration"]] == pytest.approx(predicted)
    sizes = np.array([each["rows"] for each in found["calibration"]])
    assert found["metrics"]["ece"]["value"] == pytest.approx(sizes @ np.abs(observed - predicted) / 500)


def test_overconfidence_is_pointed_out():
    rng = np.random.default_rng(0)
    logits = rng.normal(size=2000)
    truth = rng.random(2000) < 1 / (1 + np.exp(-logits))
    found = [codes(ff.evaluate(truth, probability=1 / (1 + np.exp(-boost * logits))).to_dict()) for boost in (1, 2)]
    assert ["miscalibrated" in each for each in found] == [False, True]


def test_calibration_is_undefined_with_a_reason():
    assert "overlap" in ff.evaluate([0, 0, 1, 1], probability=[0.1, 0.2, 0.7, 0.8])["calibration_slope"].reason
    assert "0 or 1" in ff.evaluate([0, 1, 0, 1], probability=[0, 0.2, 0.7, 0.8])["calibration_intercept"].reason
