"""The studies that people run when positives are rare: thin samples, review logs, unequal clusters, many subgroups."""

import numpy as np
from scipy.special import ndtr, ndtri, stdtrit

import fourfold as ff
from simulation.ledger import Ledger, Line, Required
from simulation.sampling import generator

RUNS = 1000
_TRUTH, _CALL = np.array([1, 1, 0, 0]), np.array([1, 0, 1, 0])
_SCANNED, _PREVALENCE, _SPECIFICITY = 100_000, 0.005, 0.9985


def at_least(share: float) -> Required:
    return Required(share, 1, share)


def at_most(share: float) -> Required:
    return Required(0, share, share, is_error_rate=True)


def _strata_draws(counts: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The plain remedy, a row for each cell: its weight × Gamma(count + ½)."""
    return (np.random.default_rng(0).standard_gamma(np.add(counts, 0.5), (2000, len(counts))) * weights).T


def _span(draws: np.ndarray) -> float:
    return float(np.ptp(np.quantile(draws, [0.025, 0.975])))


def _jackknife_width(is_hit: np.ndarray, cluster: np.ndarray) -> float:
    """With Kish's number of clusters as the degrees of freedom."""
    hits, sizes = np.bincount(cluster, is_hit), np.bincount(cluster)
    without = (hits.sum() - hits) / (sizes.sum() - sizes)
    return 2 * stdtrit(sizes.sum() ** 2 / (sizes**2).sum(), 0.975) * np.sqrt((len(sizes) - 1) * without.var())


def _cap(ledger: Ledger, name: str, design: str, widths: list[tuple[ff.Estimate, float]]) -> None:
    """Each estimate comes with the width of the plain remedy's interval."""
    ratio = sum(each.high - each.low for each, _ in widths) / sum(width for _, width in widths)
    ledger.note(Line(f"{name}: within 1.5 plain widths", at_least(1)), f"{ratio:.2f}, {design}", ratio <= 1.5)


def _scan(rng: np.random.Generator, sensitivity: float) -> np.ndarray:
    positive, negative = _PREVALENCE, 1 - _PREVALENCE
    shares = np.array([sensitivity, 1 - sensitivity, 1 - _SPECIFICITY, _SPECIFICITY])
    return rng.multinomial(_SCANNED, shares * [positive, positive, negative, negative])


def flagged_and_a_sliver(ledger: Ledger) -> None:
    """All flagged rows are labelled, and 1% of the rest."""
    for sensitivity in (0.8, 0.9):
        rng, design = generator("sliver", sensitivity), f"sensitivity {sensitivity:.0%}"
        asked = {"metrics": ["sensitivity", "npv"], "require": "sensitivity>=95%"}
        widths = {"as weights": [], "reweighted": []}
        for run in range(RUNS):
            cells = _scan(rng, sensitivity)
            labelled = rng.binomial(cells, np.where(_CALL, 1, 0.01))
            rest = (cells - labelled).sum()
            results = {
                "as weights": ff.evaluate(
                    _TRUTH, _CALL, count=labelled, weight=np.where(_CALL, 1, 100), seed=run, **asked
                ),
                "reweighted": ff.evaluate(
                    [*_TRUTH, None], [*_CALL, 0], count=[*labelled, rest], missing="reweight", seed=run, **asked
                ),
            }
            tp, fn, _, _ = _strata_draws(labelled, np.where(_CALL, 1, 100))
            for way, result in results.items():
                widths[way].append((result["sensitivity"], _span(tp / (tp + fn))))
                line = Line(f"1% of the unflagged, {way}: sensitivity", at_least(0.9))
                ledger.cover(line, design, result["sensitivity"], sensitivity)
                ledger.note(Line(f"1% of the unflagged, {way}: false passes", at_most(0.025)), design, result.passed)
        for way, each in widths.items():
            _cap(ledger, f"1% of the unflagged, {way}", design, each)


def thinned_negatives(ledger: Ledger) -> None:
    """One negative in a hundred is kept."""
    for alarms in (0.0005, 0.005, 0.05):
        rng, ppv, widths = generator("thinned", alarms), 250 / (250 + 200_000 * alarms), []
        for run in range(RUNS):
            tp, fp = rng.binomial([500, 2000], [0.5, alarms])
            counts, weights = [tp, 500 - tp, fp, 2000 - fp], np.where(_TRUTH, 1, 100)
            result = ff.evaluate(_TRUTH, _CALL, count=counts, weight=weights, metrics="ppv", seed=run)
            ledger.cover(Line("1 negative in 100: PPV", at_least(0.92)), f"FP rate {alarms:.2%}", result["ppv"], ppv)
            tp, _, fp, _ = _strata_draws(counts, weights)
            widths.append((result["ppv"], _span(tp / (tp + fp))))
        _cap(ledger, "1 negative in 100", f"FP rate {alarms:.2%}", widths)


def sampled_on_one_model(ledger: Ledger) -> None:
    """Two equal models, and only the first one's flags are all labelled."""
    truth, first, second = np.array(np.unravel_index(np.arange(8), (2, 2, 2)))
    for alone in (0.05, 0.1, 0.2):
        rng, widths = generator("one model", alone), []
        negatives, positives = np.array([0.9975, 0.001, 0.001, 0.0005]), np.array([0.1, alone, alone, 0.9 - 2 * alone])
        shares = np.append(negatives * (1 - _PREVALENCE), positives * _PREVALENCE)
        for run in range(RUNS // 2):
            labelled = rng.binomial(rng.multinomial(_SCANNED, shares), np.where(first, 1, 0.01))
            tests, weight = {"first": first, "second": second}, np.where(first, 1, 100)
            result = ff.compare(truth, tests, count=labelled, weight=weight, metrics="sensitivity", seed=run)
            design, is_clear = f"{alone:.0%} caught by each alone", _says(result, "clear_difference")
            ledger.note(Line("Sampled on one model: clear differences", at_most(0.07)), design, is_clear)
            own = result.evaluations["second"]["sensitivity"]
            ledger.cover(Line("Sampled on one model: the other's sensitivity", at_least(0.9)), design, own, 0.9 - alone)
            positives = _strata_draws(labelled, weight)[4:]
            widths.append((result["sensitivity"], _span((positives[2] - positives[1]) / positives.sum(axis=0))))
        _cap(ledger, "Sampled on one model", design, widths)


def thin_sites(ledger: Ledger) -> None:
    """Sites that are alike but for their rates of sampling, given as weights with no strata."""
    shares = np.array([0.8, 0.2, 0.02, 0.98]) * [0.02, 0.02, 0.98, 0.98]
    truths = {"sensitivity": 0.8, "specificity": 0.98, "ppv": shares[0] / (shares[0] + shares[2])}
    for design, rows, weights in (
        ("one site kept at 1%", [2000, 3000], np.array([[1] * 4, [100] * 4])),
        ("the unflagged kept at 100%, 10%, 1%", [2000, 5000, 10_000], np.where(_CALL, 1, [[1], [10], [100]])),
    ):
        rng, truth, calls = generator(design), np.tile(_TRUTH, len(rows)), np.tile(_CALL, len(rows))
        for run in range(RUNS // 2):
            counts = rng.binomial(rng.multinomial(rows, shares), 1 / weights).ravel()
            result = ff.evaluate(truth, calls, count=counts, weight=weights.ravel(), metrics=list(truths), seed=run)
            for name, value in truths.items():
                ledger.cover(Line("Thin sites", at_least(0.9)), f"{name}, {design}", result[name], value)


def _says(result: ff.Result, code: str) -> bool:
    return any(each.code == code for each in result.findings)


def one_huge_cluster(ledger: Ledger) -> None:
    """20 clusters, one with half the rows."""
    cluster = np.repeat(np.arange(20), [950] + [50] * 19)
    for rate in (0.8, 0.95):
        rng, shift, widths = generator("huge cluster", rate), ndtri(rate), []
        truths = {"sensitivity": rate, "specificity": rate, "f1": rate, "auc": ndtr(np.sqrt(2) * shift)}
        for run in range(RUNS // 2):
            truth = rng.random(len(cluster)) < 0.5
            noise = np.sqrt(0.2) * rng.standard_normal(20)[cluster] + np.sqrt(0.8) * rng.standard_normal(len(cluster))
            score = np.where(truth, 1, -1) * (shift + noise)
            result = ff.evaluate(truth, score=score, threshold=0, cluster=cluster, metrics=list(truths), seed=run)
            for name, value in truths.items():
                ledger.cover(Line(f"One huge cluster: {name}", at_least(0.9)), f"rates {rate:.0%}", result[name], value)
            widths.append((result["sensitivity"], _jackknife_width(score[truth] >= 0, cluster[truth])))
        _cap(ledger, "One huge cluster", f"rates {rate:.0%}", widths)


def identical_subgroups(ledger: Ledger) -> None:
    for groups, cases, rate in ((12, 100, 0.8), (12, 8, 0.97), (2, 200, 0.9)):
        rng, design = generator("subgroups", groups, cases), f"{groups} groups of {cases} and {cases}"
        for _ in range(RUNS // 2):
            tp, tn = rng.binomial(cases, rate, (2, groups))
            counts, by = np.array([tp, cases - tp, cases - tn, tn]).T.ravel(), np.repeat(np.arange(groups), 4)
            truth, calls = np.tile(_TRUTH, groups), np.tile(_CALL, groups)
            result = ff.evaluate(truth, calls, count=counts, by=by, metrics=["sensitivity", "specificity"])
            ledger.note(
                Line("Identical subgroups: said to differ", at_most(0.07)), design, _says(result, "groups_differ")
            )


def identical_scored_subgroups(ledger: Ledger) -> None:
    """Among many small groups, some have a nearly perfect AUC by chance."""
    for groups, cases, runs in ((12, 50, RUNS // 2), (200, 15, RUNS // 10)):
        rng, design = generator("scored subgroups", groups), f"{groups} groups of {cases} and {cases}"
        truth, by = np.tile([True, False], groups * cases), np.repeat(np.arange(groups), 2 * cases)
        for _ in range(runs):
            score = rng.standard_normal(len(truth)) + 1.5 * truth
            result = ff.evaluate(truth, score=score, threshold=0.75, by=by, metrics=["auc", "sensitivity"])
            line = Line("Identical subgroups of a score: said to differ", at_most(0.07))
            ledger.note(line, design, _says(result, "groups_differ"))


def doubted_populations(ledger: Ledger) -> None:
    """A prevalence counted in a survey, and indeterminate calls that fall mostly on the negatives."""
    truth, calls = [1, 1, 1, 0, 0, 0], ["1", "0", "±"] * 2
    for grey in (0, 0.3):
        rng = generator("doubted", grey)
        of_positives, of_negatives = np.array([0.85 - grey / 2, 0.15, grey / 2]), np.array([0.05, 0.95 - grey, grey])
        called = 0.03 * of_positives, 0.97 * of_negatives
        truths = {
            "ppv": called[0][0] / (called[0][0] + called[1][0]),
            "npv": called[1][1] / (called[0][1] + called[1][1]),
        }
        for run in range(RUNS):
            counts = [*rng.multinomial(150, of_positives), *rng.multinomial(600, of_negatives)]
            for way, stated in (("stated", 0.03), ("counted", f"{max(rng.binomial(500, 0.03), 1)} of 500")):
                result = ff.evaluate(truth, calls, count=counts, prevalence=stated, metrics=list(truths), seed=run)
                for name, value in truths.items():
                    line = Line(f"A {way} prevalence{', with indeterminate calls' * (grey > 0)}", at_least(0.92))
                    ledger.cover(line, name, result[name], value)
