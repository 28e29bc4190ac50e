"""The time to a report: python benchmarks/speed_reports.py"""

import os
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

import numpy as np
from speed_tools import Sheet, best_times, cases, fourfold_command, run

import fourfold as ff

PEER_SCRIPT = """
import sys, pandas as pd
from sklearn.metrics import classification_report
frame = pd.read_csv(sys.argv[1])
print(classification_report(frame["pcr"], frame["kit"]))
"""


def page(sheet, folder):
    ff.example(folder)
    kit = folder / "kit.csv"
    own = fourfold_command("evaluate", kit, "--truth", "pcr", "--predicted", "kit", "-o", folder / "report.html")

    def first_page():
        """Where XDG_CACHE_HOME is heeded, as on Linux."""
        with patch.dict(os.environ, XDG_CACHE_HOME=tempfile.mkdtemp(dir=folder)):
            return run(own)

    usual, first, peer = best_times(
        [lambda: run(own), first_page, lambda: run([sys.executable, "-c", PEER_SCRIPT, kit])], 4
    )
    job = "kit.csv to an HTML report, as a multiple of a pandas and scikit-learn script"
    sheet.at_most(job, usual / peer, 0.8, 0.4, f"{usual:.2g} s; the script {peer:.2g} s")
    sheet.at_most("The same for a user's first page, which bundles Vega", first / peer, None, None, f"{first:.2g} s")


def word(sheet, folder):
    truth, score = cases(10_000)
    results = (ff.evaluate(truth, score > 1, by=np.arange(len(truth)) % groups) for groups in (3, 30))
    usual, tenfold = best_times([lambda each=each: each.save(folder / "report.docx") for each in results], 2)
    job = "A Word file of 30 subgroups, as a multiple of one of 3"
    sheet.at_most(job, tenfold / usual, 10, None, f"{tenfold:.2g} s; {usual:.2g} s")


def reports(sheet):
    with tempfile.TemporaryDirectory() as folder:
        page(sheet, Path(folder))
        word(sheet, Path(folder))


if __name__ == "__main__":
    reports(table := Sheet())
    sys.exit(table.has_missed)
