"""Zones: the intervals of given bands and of chosen ones, and the guarantee of two cuts at once."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

import fourfold as ff
from simulation.ledger import Ledger, Line, Required

ZONES = Required(0.93, 1, 0.92)
GUARANTEE = Required(0, 0.05, 0.065, is_error_rate=True)
_STUDIES, _GUARANTEED_STUDIES = 1000, 2000
_EDGES = (0.0, 1.0, 2.0)


class Design(NamedTuple):
    """Normal scores, `gap` apart. A cluster's shared effect is `alike` of the variance."""

    positives: int
    negatives: int
    gap: float
    prevalence: float
    cluster_size: int = 1
    alike: float = 0.0
    is_weighted: bool = False
    # Under the top edge only this share of the rows is labelled, and each stands for the rest.
    labelled: float = 1.0

    def sample(self, rng):
        truth = np.repeat([True, False], [self.positives, self.negatives])
        cluster = np.arange(len(truth)) // self.cluster_size
        shared, own = rng.normal(size=cluster[-1] + 1)[cluster], rng.normal(size=len(truth))
        score = self.gap * truth + np.sqrt(self.alike) * shared + np.sqrt(1 - self.alike) * own
        rows = {"truth": truth, "score": score, "prevalence": self.prevalence}
        if self.is_weighted:
            rows["weight"] = rng.lognormal(sigma=0.7, size=len(truth))
        if self.labelled < 1:
            chance = np.where(score >= _EDGES[-1], 1, self.labelled)
            kept = rng.random(len(truth)) < chance
            rows |= {"truth": truth[kept], "score": score[kept], "weight": 1 / chance[kept]}
        return rows | ({"cluster": cluster} if self.cluster_size > 1 else {})

    def band(self, start, end):
        start, end = -np.inf if start is None else start, np.inf if end is None else end
        positives, negatives = (ndtr(end - mean) - ndtr(start - mean) for mean in (self.gap, 0))
        share = self.prevalence * positives + (1 - self.prevalence) * negatives
        probability = self.prevalence * positives / share
        return {"share": share, "likelihood_ratio": positives / negatives, "probability": probability}

    def meets(self, rule, cut):
        name, bound = rule.split(">=")
        caught, cleared = ndtr(self.gap - cut), ndtr(cut)
        ppv, npv = self.band(cut, None)["probability"], 1 - self.band(None, cut)["probability"]
        return {"sensitivity": caught, "specificity": cleared, "ppv": ppv, "npv": npv}[name] >= float(bound)


BANDS = {
    "40 / 70": Design(40, 70, 1.5, 0.2),
    "20 / 2,000 at 1%": Design(20, 2000, 2, 0.01),
    "500 / 500 at 3%": Design(500, 500, 1, 0.03),
    "weighted 150 / 300": Design(150, 300, 1.5, 0.1, is_weighted=True),
    "500 / 10,000, 5% of the unflagged labelled": Design(500, 10_000, 2, 0.05, labelled=0.05),
    "20 / 40 clusters of 10": Design(200, 400, 1.5, 0.1, 10, 0.3),
}
CHOSEN = {
    "50 / 200, no errors": (Design(50, 200, 1.5, 0.1), "sensitivity>=1", "specificity>=0.99"),
    "100 / 400": (Design(100, 400, 1.5, 0.1), "sensitivity>=0.95", "specificity>=0.95"),
    "100 / 400, predictive values": (Design(100, 400, 1.5, 0.2), "npv>=0.98", "ppv>=0.8"),
    "600 / 1,400, a weak score": (Design(600, 1400, 0.4, 0.3), "npv>=0.85", "ppv>=0.55"),
}
GUARANTEED = {
    "200 / 400": (Design(200, 400, 1.5, 0.1), "sensitivity>=0.95", "specificity>=0.95"),
    "300 / 900, predictive values": (Design(300, 900, 1.5, 0.2), "npv>=0.95", "ppv>=0.6"),
    "120 / 120, crossing": (Design(120, 120, 3, 0.3), "sensitivity>=0.88", "specificity>=0.88"),
}


def _cover(ledger, kind, name, design, zones):
    for place, zone in enumerate(zones):
        for figure, truth in design.band(zone.start, zone.end).items():
            line = Line(f"{figure} of {kind}", ZONES)
            ledger.cover(line, f"{name}, {zone.decision or place}", getattr(zone, figure), truth)


def zones(ledger: Ledger) -> None:
    for seed, (name, design) in enumerate(BANDS.items()):
        rng = np.random.default_rng(seed)
        for study in range(_STUDIES):
            result = ff.evaluate(**design.sample(rng), zones=_EDGES, threshold=0, metrics="sensitivity", seed=study)
            _cover(ledger, "given zones", name, design, result.zones)


def two_cuts(ledger: Ledger) -> None:
    for seed, (name, (design, rule_out, rule_in)) in enumerate(CHOSEN.items()):
        rng = np.random.default_rng(seed)
        for study in range(_STUDIES):
            result = ff.choose_threshold(**design.sample(rng), rule_out=rule_out, rule_in=rule_in, seed=study)
            _cover(ledger, "chosen zones", name, design, result.zones)


def two_guarantees(ledger: Ledger) -> None:
    for seed, (name, (design, rule_out, rule_in)) in enumerate(GUARANTEED.items()):
        rng = np.random.default_rng(seed)
        for _ in range(_GUARANTEED_STUDIES):
            rules = {"rule_out": rule_out, "rule_in": rule_in}
            result = ff.choose_threshold(**design.sample(rng), **rules, guarantee=0.95, interval="none")
            cuts = [(rule, cut) for side, rule in rules.items() if (cut := getattr(result, side)) is not None]
            is_broken = not all(design.meets(*each) for each in cuts)
            ledger.note(Line("either of two guaranteed cuts breaks", GUARANTEE), name, is_broken)
            ledger.note(Line("both guaranteed cuts are found"), name, bool(result))
