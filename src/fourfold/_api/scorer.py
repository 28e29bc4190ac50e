"""`scorer`: a metric for scikit-learn's `scoring=`."""

import math
from typing import Any, Unpack

import numpy as np

from fourfold._api.calls import public
from fourfold._api.options import Labels, LanguageOption, Number, listed, one_prevalence
from fourfold._api.summaries import confusion_matrix, metric
from fourfold._core.errors import refusal
from fourfold._core.metrics.catalogue import Metric
from fourfold._core.metrics.names import find_metric

# Finite, because scikit-learn interpolates between the scores of neighbouring thresholds.
_EXTREME = 1e100


class ScorerOptions(LanguageOption, total=False):
    negative: Labels | None
    min_specificity: Number | None


class _Scoring:
    """Called by scikit-learn with the truth and a model's output. A class, so that it can be pickled."""

    def __init__(self, wanted: Metric, settings: dict[str, Any], *, must_be_finite: bool) -> None:
        self.__name__ = wanted.id
        self._wanted = wanted
        self._settings = settings
        self._must_be_finite = must_be_finite

    def __call__(self, y_true: Any, y_pred: Any, sample_weight: Any = None, pos_label: Any = None) -> float:
        wanted = self._wanted
        settings: dict[str, Any] = self._settings | (
            {} if sample_weight is None else {"weight": np.asarray(sample_weight)}
        )
        if wanted.needs != "calls" and pos_label is None:
            _refuse_if_last_class_is_negative(y_true, settings)
        role = {"calls": "predicted", "scores": "score", "probabilities": "probability"}[wanted.needs]
        value = metric(wanted.id, y_true, **{role: y_pred}, **settings)
        if not self._must_be_finite:
            return value
        worst = wanted.range[wanted.better == "lower"]
        return min(max(worst if math.isnan(value) else value, -_EXTREME), _EXTREME)


def _refuse_if_last_class_is_negative(truth: Any, settings: dict[str, Any]) -> None:
    """Unless told otherwise, scikit-learn scores whichever class sorts last."""
    classes = np.unique(np.asarray(truth))
    labels = {name: value for name, value in settings.items() if name in ("positive", "negative")}
    if len(classes) == 2 and not confusion_matrix(classes, score=[0, 1], threshold=1, **labels).tp:
        raise refusal("error.scorer_needs_positive", label=classes[0])


class Scorer:
    """Gives NaN for an undefined metric, which searches over models rank last.

    TunedThresholdClassifierCV does not call a scorer but takes its parts, and would pick a NaN as the best
    threshold. So the parts that it is handed give the metric's worst value instead.
    """

    def __init__(self, whole: Any, parts: Any, label: object) -> None:
        self._label = label
        self._whole = whole
        self._parts = parts

    def __call__(self, estimator: Any, features: Any, truth: Any, **keywords: Any) -> float:
        classes = np.asarray(getattr(estimator, "classes_", ())).tolist()
        if self._label is not None and len(classes) == 2 and self._label not in classes:
            raise refusal("error.scorer_label_differs", label=repr(self._label), classes=list(map(repr, classes)))
        return float(self._whole(estimator, features, truth, **keywords))

    def set_score_request(self, **requests: Any) -> "Scorer":
        self._whole.set_score_request(**requests)
        return self

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name in ("_whole", "_parts"):
            raise AttributeError(name)
        return getattr(self._parts if name == "_score_func" else self._whole, name)

    def __repr__(self) -> str:
        return repr(self._whole)


@public
def scorer(
    name: str,
    *,
    prevalence: Number | None = None,
    positive: Labels | None = None,
    **options: Unpack[ScorerOptions],
) -> Scorer:
    """A metric for scikit-learn's `scoring=`, at the `prevalence` of use. It is negated where lower is better."""
    try:
        from sklearn.metrics import make_scorer
    except ImportError:
        raise refusal("error.needs_sklearn") from None
    wanted = find_metric(name)
    if wanted.better is None:
        raise refusal("error.no_direction", metric=wanted.id)
    if wanted.needs_min_specificity and options.get("min_specificity") is None:
        raise refusal("error.needs_min_specificity", metric=wanted.id)
    settings = {"prevalence": one_prevalence(prevalence), "positive": positive, **options}
    settings = {keyword: value for keyword, value in settings.items() if value is not None}
    methods = {
        "calls": "predict",
        "scores": ("decision_function", "predict_proba"),
        "probabilities": "predict_proba",
    }
    labels = listed(positive)
    whole, parts = (
        make_scorer(
            _Scoring(wanted, settings, must_be_finite=must_be_finite),
            response_method=methods[wanted.needs],
            greater_is_better=wanted.better == "higher",
            **({"pos_label": labels[0]} if len(labels) == 1 else {}),
        )
        for must_be_finite in (False, True)
    )
    return Scorer(whole, parts, labels[0] if len(labels) == 1 else None)
