"""Made-up rows from the field, for the guides: the tumours of wdbc.csv, drawn again at a low prevalence."""

import csv
import math
import random
from datetime import date, timedelta

_FIRST_DAY = date(2026, 1, 5)
_ROWS_A_DAY = 100
_PREVALENCE = 0.05
_FIELD_WEEKS, _LATER_WEEKS = 4, 8
# In the last two weeks a new scanner raises every score's odds, and no diagnosis is known yet.
_NEW_SCANNER_WEEKS, _NEW_SCANNER_ODDS = 2, 8.0


def field_files(wdbc: str) -> list[bytes]:
    """field.csv has no truth. later.csv follows it, and has the diagnoses that are known so far."""
    scores: dict[str, list[float]] = {"malignant": [], "benign": []}
    for row in csv.DictReader(wdbc.splitlines()):
        scores[row["diagnosis"]].append(float(row["prob"]))
    # Python promises the same numbers from `random` in every release, so the files never change.
    draw = random.Random(0).random
    field, later = ["case,date,prob"], ["case,date,prob,diagnosis"]
    for case in range(7 * _ROWS_A_DAY * (_FIELD_WEEKS + _LATER_WEEKS)):
        day, diagnosis = case // _ROWS_A_DAY, "malignant" if draw() < _PREVALENCE else "benign"
        score = scores[diagnosis][math.floor(draw() * len(scores[diagnosis]))]
        if day // 7 >= _FIELD_WEEKS + _LATER_WEEKS - _NEW_SCANNER_WEEKS:
            score, diagnosis = _NEW_SCANNER_ODDS * score / (1 + (_NEW_SCANNER_ODDS - 1) * score), ""
        line = f"C{case + 1:05},{_FIRST_DAY + timedelta(day)},{score:.10f}"
        if day // 7 < _FIELD_WEEKS:
            field.append(line)
        else:
            later.append(f"{line},{diagnosis}")
    return ["\n".join([*rows, ""]).encode() for rows in (field, later)]
