"""What Python callers can rely on."""

import inspect
import pickle
import subprocess
import sys

import pytest

import fourfold as ff


def test_results_are_immutable_picklable_and_no_tuples():
    frame = ff.example()
    options = {"data": frame, "positive": "malignant"}
    for result in (
        ff.evaluate("diagnosis", probability="prob", by="mean_radius:15", **options),
        ff.choose_threshold("diagnosis", "prob", maximize="f1", **options),
        ff.compare("diagnosis", score=["prob", "mean_radius"], **options),
        ff.scenario(sensitivity=0.9, specificity=0.9, prevalence=0.1),
    ):
        assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()
        assert result.to_frame().height > 1
        assert "| --- |" in result.to_markdown()
        for name in ("findings", "extra"):
            with pytest.raises(AttributeError):
                setattr(result, name, None)
        with pytest.raises(TypeError):
            iter(result)


def test_python_errors_follow_lang_and_name_keywords():
    with pytest.raises(ValueError, match=r"prevalence=.*3% のことですか") as caught:
        ff.evaluate([1, 0], [1, 0], prevalence=3, lang="ja")
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)
    with pytest.raises(ff.FourfoldError, match="True or False"):
        ff.compare([1, 0], score=[[1, 0], [0, 1]], lower_is_positive=[False, True])
    with pytest.raises(TypeError, match="prevalance"):
        ff.evaluate([1, 0], [1, 0], prevalance=0.03)
    with pytest.raises(TypeError):
        ff.ConfusionMatrix(1, 2, 3, 4)
    assert inspect.signature(ff.evaluate).parameters["level"].default == 0.95


def test_little_is_public():
    assert sorted(name for name in dir(ff) if not name.startswith("_")) == sorted(ff.__all__)
    assert all(getattr(ff, name).__doc__ for name in ff.__all__)


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout


def test_a_call_loads_no_library_that_it_does_not_need():
    loaded = python(
        "import sys, numpy, fourfold as ff\n"
        "str(ff.scenario(sensitivity=.6, specificity=.9, prevalence=.1))\n"
        "str(ff.evaluate(['陽性', '陰性', '陽性'], numpy.array([1, 0, 0]), prevalence=.1))\n"
        "str(ff.evaluate([1, 0, 1, 0], score=[.9, .8, .7, .1]))\n"
        "print(*sys.modules)"
    ).split()
    assert not {"pandas", "polars", "pyarrow", "scipy", "sklearn", "altair", "torch", "pyspark", "socket"} & set(loaded)
