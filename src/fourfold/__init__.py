"""How good a yes/no classifier or diagnostic test is, in the population where it will be used.

The names in `__all__` are the whole public interface. Modules that begin with an underscore are private.
"""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING

from fourfold._version import __version__ as __version__

if _TYPE_CHECKING:
    from fourfold._api.compare import compare
    from fourfold._api.evaluate import evaluate
    from fourfold._api.example import example
    from fourfold._api.explain import explain
    from fourfold._api.sample_size import sample_size
    from fourfold._api.scenario import scenario
    from fourfold._api.scorer import scorer
    from fourfold._api.summaries import confusion_matrix, metric, score_table
    from fourfold._api.threshold import choose_threshold
    from fourfold._api.true_prevalence import true_prevalence
    from fourfold._core.errors import FourfoldError, FourfoldWarning
    from fourfold._core.estimate import Estimate
    from fourfold._core.summaries.additive import ConfusionMatrix, ScoreTable

__all__ = [
    "ConfusionMatrix",
    "Estimate",
    "FourfoldError",
    "FourfoldWarning",
    "ScoreTable",
    "choose_threshold",
    "compare",
    "confusion_matrix",
    "evaluate",
    "example",
    "explain",
    "metric",
    "sample_size",
    "scenario",
    "score_table",
    "scorer",
    "true_prevalence",
]

# Each name loads on first use, so that a small job does not wait for the code of a large one.
_HOMES = {
    "_api.compare": ("compare",),
    "_api.evaluate": ("evaluate",),
    "_api.example": ("example",),
    "_api.explain": ("explain",),
    "_api.sample_size": ("sample_size",),
    "_api.scenario": ("scenario",),
    "_api.scorer": ("scorer",),
    "_api.summaries": ("confusion_matrix", "metric", "score_table"),
    "_api.threshold": ("choose_threshold",),
    "_api.true_prevalence": ("true_prevalence",),
    "_core.errors": ("FourfoldError", "FourfoldWarning"),
    "_core.estimate": ("Estimate",),
    "_core.summaries.additive": ("ConfusionMatrix", "ScoreTable"),
}

if not _TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                globals()[name] = value = getattr(_import_module(f"fourfold.{home}"), name)
                return value
        raise AttributeError(f"module 'fourfold' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
