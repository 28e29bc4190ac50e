"""A likelihood ratio that never falls as the score rises: isotonic regression, joined through its blocks' centres."""

import numpy as np

from fourfold._core.arrays import Floats


def log_ratios(positives: Floats, negatives: Floats, half_cases: tuple[float, float]) -> Floats:
    """At ascending levels, from each class's weight there. `half_cases` is the weight of half a row of each class."""
    from scipy.optimize import isotonic_regression

    shares = np.array([positives / positives.sum(), negatives / negatives.sum()])
    mass = shares.sum(axis=0)
    ranks = mass.cumsum() - mass / 2
    starts = isotonic_regression(shares[0] / mass, weights=mass).blocks[:-1]
    blocks = np.add.reduceat(shares, starts, axis=1)
    # A block at either end may hold one class alone, which is no proof that the other never scores there.
    blocks[0, 0] = blocks[0, 0] or half_cases[0] / positives.sum()
    blocks[1, -1] = blocks[1, -1] or half_cases[1] / negatives.sum()
    kept = isotonic_regression(blocks[0] / blocks.sum(axis=0), weights=blocks.sum(axis=0)).blocks[:-1]
    starts, blocks = starts[kept], np.add.reduceat(blocks, kept, axis=1)
    centres = np.add.reduceat(ranks * mass, starts) / np.add.reduceat(mass, starts)
    return np.asarray(np.interp(ranks, centres, np.log(blocks[0] / blocks[1])))
