"""Measure how often each 95% interval holds the truth, and how often each test rejects a true null at 5%.

Exits with 1 if a method misses what is required of it. "absent" is the share of samples with no answer.
"""

import argparse
import importlib
import inspect
import pkgutil
import sys
import warnings

import simulation
from simulation.ledger import HEADING, Ledger

from fourfold import FourfoldWarning

# A section is any public function in simulation/ that takes a ledger, and at most a number of runs.
_MODULES = [importlib.import_module(f"simulation.{each.name}") for each in pkgutil.iter_modules(simulation.__path__)]
SECTIONS = {
    f"{module.__name__.partition('.')[2]}.{name}": section
    for module in _MODULES
    for name, section in vars(module).items()
    if inspect.isfunction(section) and section.__module__ == module.__name__ and not name.startswith("_")
    if list(inspect.signature(section).parameters) in (["ledger"], ["ledger", "runs"])
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--section", action="append", help="a module of simulation/, a section or module.section; may be repeated"
    )
    parser.add_argument("--each-design", action="store_true", help="also print every design's figure")
    options = parser.parse_args()
    chosen = [name for name in SECTIONS if {name, *name.split(".")} & set(options.section or [name])]
    if not chosen:
        parser.error(f"the sections are {', '.join(SECTIONS)}")
    warnings.simplefilter("ignore", FourfoldWarning)
    print(HEADING)
    verdicts = []
    for name in chosen:
        print(f"\n[{name}]", flush=True)
        ledger = Ledger()
        SECTIONS[name](ledger)
        verdicts.append(ledger.report(each_design=options.each_design))
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
