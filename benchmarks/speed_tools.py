"""Data, clocks and the printed table for speed.py."""

import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

PART_ROWS = 5_000_000
# A small parent in between, because a child's peak memory starts from its parent's.
MEASURED = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(time.perf_counter() - start, peak, file=sys.stderr)
"""


def cases(rows, share=0.1, seed=0):
    """Normal scores of either sign, one standard deviation apart."""
    rng = np.random.default_rng(seed)
    truth = rng.random(rows) < share
    return truth, rng.normal(size=rows) + truth


def write_logs(path, rows, columns, share=0.1):
    parts = []
    for start in range(0, rows, PART_ROWS):
        truth, scores = cases(min(PART_ROWS, rows - start), share, start)
        part = {"label": truth.astype(np.int8), "predicted": (scores > 1).astype(np.int8), "score": scores}
        rng = np.random.default_rng([start, 1])
        further = {
            "other": lambda size, rng=rng, scores=scores: scores + rng.normal(size=size),
            "group": lambda size, rng=rng: rng.integers(0, 4, size),
            "weight": rng.random,
            "cluster": lambda size, rng=rng: rng.integers(0, 100_000, size),
        }
        parts.append(
            pl.DataFrame({name: part[name] if name in part else further[name](len(truth)) for name in columns})
        )
    frame = pl.concat(parts, rechunk=False)
    (frame.write_csv if path.suffix == ".csv" else frame.write_parquet)(path)


def best_times(jobs, rounds):
    """The best time of each job. They take turns, so that a busy moment does not favour one."""

    def timed(job):
        start = time.perf_counter()
        answer = job()
        return answer.seconds if isinstance(answer, Done) else time.perf_counter() - start

    return np.min([[timed(job) for job in jobs] for _ in range(rounds)], axis=0)


class Done(NamedTuple):
    output: str
    seconds: float
    peak: int


def fourfold_command(*words):
    return [Path(sys.executable).with_name("fourfold"), *words]


def run(command):
    done = subprocess.run([sys.executable, "-S", "-c", MEASURED, *command], capture_output=True, text=True, check=True)
    seconds, peak = done.stderr.split()[-2:]
    return Done(done.stdout, float(seconds), int(peak))


class Sheet:
    """Prints a Markdown table, a row at a time."""

    def __init__(self):
        self.has_missed = False
        print("| Job | Measured | Required | Aim | Times |\n|---|---:|---:|---:|---|")

    def at_least(self, job, ratio, required, aim, note):
        self._row(job, f"{ratio:.1f}× as fast", required, aim, note, required is None or ratio >= required)

    def at_most(self, job, value, required, aim=None, note=""):
        self._row(job, f"{value:.3g}", required, aim, note, required is None or value <= required)

    def _row(self, job, measured, required, aim, note, is_met):
        self.has_missed |= not is_met
        print(
            f"| {job} | {measured}{'' if is_met else ' MISSED'} | {required or ''} | {aim or ''} | {note} |", flush=True
        )
