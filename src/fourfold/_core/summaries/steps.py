"""The ROC curve as the metrics of a ranking read it."""

from typing import NamedTuple

import numpy as np

from fourfold._core.arrays import Floats, Numbers


class Steps(NamedTuple):
    """Where the ROC curve rises, along the last axis in ascending order of score.

    Negatives between two positive scores need no entry of their own, so this is short when positives are rare.
    """

    gain: Floats  # positives at the score
    tp: Floats  # positives at or above it
    above: Floats  # negatives above it
    fp: Floats  # negatives at or above it
    positives: Numbers
    negatives: Numbers

    @staticmethod
    def of_levels(positives: Floats, negatives: Floats) -> "Steps":
        """From each class's weight at ascending levels of a score."""
        tp, fp = (np.cumsum(each[..., ::-1], axis=-1)[..., ::-1] for each in (positives, negatives))
        return Steps(positives, tp, fp - negatives, fp, tp[..., :1], fp[..., :1])
