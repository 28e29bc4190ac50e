"""Properties that every count metric must have, whatever is added to the catalogue."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as sk
from support import cells, rows_of

import fourfold as ff
from fourfold._core.metrics import names
from fourfold._core.metrics.catalogue import AGREEMENT, FROM_COUNTS, METRICS
from fourfold._core.spelling import name_key
from fourfold._core.summaries.cells import Cells

counts = st.one_of(st.integers(0, 5), st.integers(0, 10**6), st.integers(0, 10**12))
tables = st.tuples(counts, counts, counts, counts).filter(any)
full_tables = st.tuples(*[st.integers(1, 60)] * 4)
prevalences = st.floats(1e-6, 1 - 1e-6)


def matrix(table):
    return ff.ConfusionMatrix(**cells(*table))


def values(table, **options):
    return {each.id: ff.metric(each.id, matrix(table), **options) for each in FROM_COUNTS}


def same(first, second):
    return first == pytest.approx(second, rel=1e-9, abs=1e-9, nan_ok=True)


@given(tables, st.none() | prevalences, st.sampled_from(["wilson", "exact", "bootstrap"]))
def test_an_interval_has_width_holds_its_estimate_and_stays_in_range(table, prevalence, interval):
    result = ff.evaluate(matrix(table), prevalence=prevalence, interval=interval, resamples=200)
    for metric in FROM_COUNTS:
        estimate, (least, most) = result[metric.id], metric.range
        if math.isnan(estimate.value) or (metric.id == "prevalence" and prevalence):
            assert estimate.reason
            assert estimate.low is estimate.high is None
        else:
            assert least <= estimate.low <= estimate.value <= estimate.high <= most, metric.id
            assert estimate.method
            assert estimate.low < estimate.high or max(table) > 10**6, metric.id


@given(tables)
def test_swapping_the_classes_swaps_the_metrics(table):
    own, swapped = values(table), values(table[::-1])
    mirrors = {"sensitivity": "specificity", "ppv": "npv", "fpr": "fnr", "fdr": "false_omission_rate"}
    mirrors |= {name: name for name in ("accuracy", "mcc", "kappa", "balanced_accuracy", "youden", "dor")}
    for name, mirror in mirrors.items():
        assert same((own[name], own[mirror]), (swapped[mirror], swapped[name])), name


@given(tables, st.integers(2, 1000))
def test_scaling_the_counts_changes_no_value(table, factor):
    assert same(values(table), values([count * factor for count in table]))


@given(full_tables)
def test_dependence_on_prevalence_is_declared_truly(table):
    tp, fn, fp, tn = table
    own, richer = values(table), values((7 * tp, 7 * fn, fp, tn))
    assert all(same(own[each.id], richer[each.id]) for each in FROM_COUNTS if not each.depends_on_prevalence)
    assert same(richer, values(table, prevalence=richer["prevalence"]))


def test_what_is_declared_to_move_does():
    own, richer = values((31, 19, 1, 49)), values((310, 190, 1, 49))
    assert all(own[each.id] != richer[each.id] for each in FROM_COUNTS if each.depends_on_prevalence)


@given(full_tables)
def test_mending_an_error_never_makes_a_metric_worse(table):
    tp, fn, fp, tn = table
    own = values(table)
    for mended in (values((tp + 1, fn - 1, fp, tn)), values((tp, fn, fp - 1, tn + 1))):
        for metric in FROM_COUNTS:
            gain = (mended[metric.id] - own[metric.id]) * {"higher": 1, "lower": -1, None: 0}[metric.better]
            assert not gain < -1e-12, metric.id


@given(st.lists(tables, min_size=1, max_size=4))
def test_matrices_add_up(parts):
    assert sum(map(matrix, parts)) == matrix([sum(column) for column in zip(*parts, strict=True)])


@given(full_tables)
def test_values_agree_with_scikit_learn(table):
    truth, calls = rows_of(*table)
    expected = {
        "accuracy": sk.accuracy_score(truth, calls),
        "ppv": sk.precision_score(truth, calls),
        "sensitivity": sk.recall_score(truth, calls),
        "f1": sk.f1_score(truth, calls),
        "f0.5": sk.fbeta_score(truth, calls, beta=0.5),
        "mcc": sk.matthews_corrcoef(truth, calls),
        "kappa": sk.cohen_kappa_score(truth, calls),
        "balanced_accuracy": sk.balanced_accuracy_score(truth, calls),
    }
    assert same({name: ff.metric(name, truth, calls) for name in expected}, expected)


@pytest.mark.parametrize("metric", [*FROM_COUNTS, *AGREEMENT], ids=lambda metric: metric.id)
def test_a_printed_formula_computes_its_metric(metric):
    table = Cells(31, 19, 2, 49)
    as_text = metric.formula.text().lower().replace("×", "*").replace("−", "-").replace("√", "sqrt")
    for written in (as_text, metric.formula.javascript()):
        assert same(eval(written, {"Math": math, "sqrt": math.sqrt, **table._asdict()}), metric.of(table))


def test_no_name_has_two_owners():
    owned = {(name_key(name), each) for each in METRICS for name in (each, *names.aliases(each))}
    assert len(dict(owned)) == len(owned)
    assert not any(names.senses(name) for name, _ in owned)


def test_undefined_is_not_zero():
    result = ff.evaluate([1, 1, 0, 0, 0], [0] * 5)
    assert math.isnan(result["ppv"].value)
    assert "TP + FP" in result["ppv"].reason
    assert result["f1"].value == 0
    assert ff.evaluate(matrix((3, 1, 0, 4)))["LR+"].value == math.inf


def test_large_products_do_not_overflow():
    table = np.array([90_000, 10_000, 20_000, 80_000], dtype=np.int32)
    assert ff.metric("mcc", matrix(table)) == pytest.approx(0.70352647, abs=1e-8)
