"""A prevalence from unlabelled rows, the check that the validation carries over, and the probabilities of `apply`."""

import numpy as np
from scipy.special import expit, logit

import fourfold as ff
from simulation.ledger import Ledger, Line, Required
from simulation.populations import Marker

_STUDIES = 600
_COVERS = Required(0.92, 1, 0.92)
_FALSE_ALARMS = Required(0, 0.07, 0.07, is_error_rate=True)
# Positives, negatives, unlabelled rows, the distance between the classes, the prevalence, and the widest allowed.
_DESIGNS = (
    (100, 100, 20_000, 2.5, 0.03, 0.055),
    (300, 2700, 20_000, 2.5, 0.03, 0.0175),
    (100, 900, 20_000, 2.5, 0.003, 0.01),
    (100, 100, 20_000, 2.0, 0.7, 0.155),
    (30, 30, 500, 2.0, 0.3, 0.35),
    # No negative reaches the upper bands.
    (100, 100, 20_000, 5.0, 0.01, None),
)
_ASKED = {"metrics": ["ppv", "npv"], "resamples": 1000}


def _validation(rng: np.random.Generator, positives: int, negatives: int, marker: Marker) -> tuple[np.ndarray, ...]:
    truth = np.arange(positives + negatives) < positives
    return truth, marker.scores(truth, rng.normal(size=len(truth)))


def _field(rng: np.random.Generator, rows: int, prevalence: float, marker: Marker) -> tuple[np.ndarray, ...]:
    truth = rng.random(rows) < prevalence
    return truth, marker.scores(truth, rng.normal(size=rows))


def _note_mean(ledger: Ledger, line: Line, design: str, value: float) -> None:
    """The ledger keeps rates, and a mean of values from 0 to 1 is one."""
    ledger.note(line, design, True, value)
    ledger.note(line, design, False, 1 - value)


def _differs(result: ff.Result) -> bool:
    return any(each.code == "population_differs" for each in result.findings)


def _cover(ledger: Ledger, kind: str, design: str, result: ff.EvaluationResult, marker: Marker, truth: float) -> None:
    tp, fn, fp, tn = marker.cells(marker.cut, truth)
    ledger.cover(Line(f"Prevalence from {kind}", _COVERS), design, result.estimated_prevalence, truth)
    ledger.cover(Line(f"PPV in the field, from {kind}", _COVERS), design, result["ppv"], tp / (tp + fp))
    ledger.cover(Line(f"NPV in the field, from {kind}", _COVERS), design, result["npv"], tn / (tn + fn))
    ledger.note(Line(f"False alarms, one file of {kind}", _FALSE_ALARMS), design, _differs(result))


def field_prevalence(ledger: Ledger) -> None:
    for seed, (positives, negatives, rows, distance, prevalence, widest) in enumerate(_DESIGNS):
        rng, marker = np.random.default_rng(seed), Marker(distance)
        design = f"{positives} / {negatives} / {rows}, d {distance}, {prevalence:.1%}"
        width = Line(f"Width, {design}", widest and Required(0, widest, widest, is_error_rate=True))
        for study in range(_STUDIES):
            truth, scores = _validation(rng, positives, negatives, marker)
            unlabelled = _field(rng, rows, prevalence, marker)[1]
            result = ff.evaluate(truth, score=scores, threshold=marker.cut, prevalence_from=unlabelled, **_ASKED)
            _cover(ledger, "scores", design, result, marker, prevalence)
            _note_mean(ledger, width, design, result.estimated_prevalence.high - result.estimated_prevalence.low)
            if study % 3 == 0:
                result = ff.evaluate(truth, scores >= marker.cut, prevalence_from=unlabelled >= marker.cut, **_ASKED)
                _cover(ledger, "calls", design, result, marker, prevalence)


def field_call_widths(ledger: Ledger) -> None:
    """From calls alone, made midway between the classes."""
    for seed, (design, widest) in enumerate(zip(_DESIGNS[:5], (0.106, 0.039, 0.035, 0.214, 0.425), strict=True)):
        positives, negatives, rows, distance, prevalence, _ = design
        rng, marker, name = np.random.default_rng([seed, 1]), Marker(distance), str(design[:5])
        line = Line(f"Width from calls, {name}", Required(0, widest, widest, is_error_rate=True))
        for _ in range(_STUDIES // 3):
            truth, scores = _validation(rng, positives, negatives, marker)
            calls = _field(rng, rows, prevalence, marker)[1] >= distance / 2
            result = ff.evaluate(truth, scores >= distance / 2, prevalence_from=calls, metrics="sensitivity")
            _note_mean(ledger, line, name, result.estimated_prevalence.high - result.estimated_prevalence.low)


def field_shifts(ledger: Ledger) -> None:
    """How often the check notices. It can see little of a change that is confined to rare positives."""
    rng, marker = np.random.default_rng(10), Marker(2.5)
    shifts = {
        "every score 0.2 SD higher": (0.2, 0.2, Required(0.9, 1, 0.9)),
        "every score 0.05 SD higher": (0.05, 0.05, None),
        "positives 0.5 SD lower": (-0.5, 0, None),
    }
    for name, (of_positives, of_negatives, required) in shifts.items():
        for _ in range(_STUDIES // 4):
            truth, scores = _validation(rng, 300, 2700, marker)
            is_positive, unlabelled = _field(rng, 20_000, 0.03, marker)
            unlabelled += np.where(is_positive, of_positives, of_negatives)
            result = ff.evaluate(truth, score=scores, prevalence_from=unlabelled, metrics="auc")
            ledger.note(Line(f"Noticed, {name}", required), name, _differs(result))
            ledger.cover(Line(f"Prevalence held, {name}"), name, result.estimated_prevalence, 0.03)


def field_series(ledger: Ledger) -> None:
    """Half a year of weeks that all carry over, while the prevalence wanders."""
    rng, marker, weeks = np.random.default_rng(11), Marker(2.5), 26
    for positives, negatives, rows in ((300, 2700, 1000), (100, 100, 1000), (100, 900, 40)):
        days = np.repeat(np.datetime64("2026-01-05") + 7 * np.arange(weeks), rows)
        for _ in range(_STUDIES // 5):
            truth, scores = _validation(rng, positives, negatives, marker)
            test = ff.evaluate(truth, score=scores, threshold=marker.cut, metrics="ppv", interval="none")
            series = np.concatenate([_field(rng, rows, each, marker)[1] for each in rng.uniform(0.005, 0.1, weeks)])
            result = ff.monitor(test, score=series, time=days, interval="none")
            design = f"{positives} / {negatives}, {rows} a week"
            ledger.note(Line("False alarms, a series of 26 weeks", _FALSE_ALARMS), design, _differs(result))


def field_probabilities(ledger: Ledger) -> None:
    """The log loss above the best possible, as a share of it, on skewed scores at 2%."""
    rng, marker = np.random.default_rng(13), Marker(2.0)
    for positives, negatives, most in ((1000, 4000, 0.05), (100, 400, None)):
        line = Line(f"Excess log loss, {positives} / {negatives}", most and Required(0, most, most, is_error_rate=True))
        for _ in range(_STUDIES // 20):
            truth, scores = _validation(rng, positives, negatives, marker)
            test = ff.evaluate(truth, score=np.exp(scores), threshold=3, prevalence=0.02, metrics="ppv")
            new = _field(rng, 100_000, 0.02, marker)[1]
            best = expit(logit(0.02) + marker.distance * (new - marker.distance / 2))
            ours = ff.apply(test, np.exp(new))["fourfold_probability"].to_numpy()
            own, least = (-np.mean(best * np.log(each) + (1 - best) * np.log1p(-each)) for each in (ours, best))
            _note_mean(ledger, line, "d 2, 2%", own / least - 1)


def field_wdbc(ledger: Ledger) -> None:
    """One half validates, and the other is resampled to a known prevalence."""
    tumours, rng = ff.example(), np.random.default_rng(14)
    truth, scores = (tumours["diagnosis"] == "malignant").to_numpy(), tumours["prob"].to_numpy()
    for prevalence in (0.05, 0.2, 0.6):
        for _ in range(_STUDIES // 5):
            is_validation = rng.permutation(len(truth)) % 2 == 0
            positives, negatives = (rng.permutation(scores[~is_validation & (truth == side)]) for side in (True, False))
            # With no tumour twice, the rows are independent, as a real field's are.
            drawn = rng.binomial(120, prevalence)
            unlabelled = np.append(positives[:drawn], negatives[: 120 - drawn])
            result = ff.evaluate(
                truth[is_validation], score=scores[is_validation], prevalence_from=unlabelled, metrics="auc"
            )
            estimate, design = result.estimated_prevalence, f"{prevalence:.0%}"
            ledger.cover(Line("Prevalence, wdbc", _COVERS), design, estimate, prevalence)
            _note_mean(ledger, Line(f"Mean estimate, wdbc at {design}"), design, estimate.value)
            ledger.note(Line("False alarms, wdbc", _FALSE_ALARMS), design, _differs(result))
