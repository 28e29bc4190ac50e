"""Measure how often each 95% interval holds the truth, and how often each test rejects a true null at 5%.

Exits with 1 if a method misses what is required of it. "absent" is the share of samples with no answer.
"""

import argparse
import sys

from simulation import counts, differences, scores
from simulation.ledger import HEADING, Ledger

SECTIONS = {
    section.__name__: section
    for section in (
        counts.proportions,
        counts.tables,
        scores.auc,
        scores.areas,
        scores.bootstrap,
        scores.probabilities,
        scores.weights,
        scores.clusters,
        differences.paired,
        differences.paired_designs,
        differences.subgroups,
    )
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--section", action="append", choices=SECTIONS, help="run only this; may be repeated")
    parser.add_argument("--each-design", action="store_true", help="also print every design's figure")
    options = parser.parse_args()
    print(HEADING)
    verdicts = []
    for name in options.section or SECTIONS:
        print(f"\n[{name}]", flush=True)
        ledger = Ledger()
        SECTIONS[name](ledger)
        verdicts.append(ledger.report(each_design=options.each_design))
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
