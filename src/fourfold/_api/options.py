"""The keywords that several functions share, and their checks. Each takes text, as a flag gives it."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, TypedDict, TypeVar, cast, get_args

from fourfold._core import limits
from fourfold._core.errors import refusal
from fourfold._core.spelling import folded, proportion, whole_number
from fourfold._present.output import Format
from fourfold._stats.inference import AucIntervalChoice, Inference, IntervalChoice
from fourfold._words.message import OptionName
from fourfold._words.texts import Lang, default_language

Item = TypeVar("Item")
Number = float | str
Whole = int | str
Numbers = Number | Iterable[Number]
Names = str | Sequence[str]
FilePath = str | os.PathLike[str]
# A column's name, or the column itself: a list, an array, a series or a tensor.
Column = Any
Columns = Column | Sequence[Column] | Mapping[str, Column]
Labels = str | float | Sequence[str | float]
ChartName = Literal[
    "matrix",
    "prevalence",
    "roc",
    "pr",
    "thresholds",
    "scores",
    "calibration",
    "net-benefit",
    "lift",
    "groups",
]


class LanguageOption(TypedDict, total=False):
    lang: Lang | None


class OutputOptions(LanguageOption, total=False):
    format: Format
    output: FilePath | Sequence[FilePath] | None


class ChartOptions(OutputOptions, total=False):
    chart: ChartName | None


class InferenceOptions(TypedDict, total=False):
    level: Number
    interval: IntervalChoice
    auc_interval: AucIntervalChoice
    resamples: Whole
    seed: Whole


class DataOptions(TypedDict, total=False):
    data: Any
    positive: Labels | None
    negative: Labels | None
    indeterminate: Labels | None
    missing: Literal["drop", "error"]
    indeterminate_as: Literal["exclude", "positive", "negative", "error"]
    count: Column | None
    sheet: str | int | None
    encoding: str | None
    separator: str | None
    decimal: str | None
    header_row: Whole | None


class ScoreOptions(TypedDict, total=False):
    lower_is_positive: bool
    bins: Whole | None


class DesignOptions(TypedDict, total=False):
    by: Columns | None
    weight: Column | None
    cluster: Column | None


class StudyOptions(DataOptions, DesignOptions, ScoreOptions, InferenceOptions, ChartOptions, total=False):
    pass


class VerdictOptions(StudyOptions, total=False):
    prevalence: Numbers | None
    metrics: Names | None
    min_specificity: Number | None
    case_control: bool
    agreement: bool
    require: Names | None
    require_each_group: bool


Options = Mapping[str, Any]
# Any other keyword defaults to None, or to False if it is a switch.
DEFAULTS: Options = {
    "format": "text",
    "missing": "drop",
    "indeterminate_as": "exclude",
    **vars(Inference()),
}


def listed(value: Any) -> list[Any]:
    """A repeatable flag's keyword takes one value or several."""
    if value is None:
        return []
    if (
        isinstance(value, str | bytes | os.PathLike)
        or not isinstance(value, Iterable)
        or getattr(value, "ndim", 1) == 0
    ):
        return [value]
    return list(value)


def given(options: Options, name: str) -> Any:
    value = options.get(name)
    return DEFAULTS.get(name) if value is None else value


def optional(parse: Callable[..., Item], value: object, name: str, **details: Any) -> Item | None:
    return None if value is None else parse(value, name, **details)


def choice(value: object, name: str, choices: Any) -> Any:
    """One of a Literal's values, or of a list of words."""
    words = get_args(choices) or tuple(choices)
    word = folded(str(value)).replace("_", "-")
    if word not in words:
        raise refusal("error.not_a_choice", option=OptionName(name), value=value, choices=list(words))
    return word


def language(options: Options) -> Lang:
    return default_language() if options.get("lang") is None else cast("Lang", choice(options["lang"], "lang", Lang))


def confidence(value: object, name: str) -> float:
    level = proportion(value, name, ends=False)
    if not 0.5 <= level <= 0.9999:
        raise refusal("error.not_a_confidence", option=OptionName(name), value=value)
    return level


def prevalences(value: object) -> tuple[float, ...]:
    return tuple(dict.fromkeys(proportion(each, "prevalence", ends=False) for each in listed(value)))


def one_prevalence(value: object) -> float | None:
    stated = prevalences(value)
    if len(stated) > 1:
        raise refusal("error.one_prevalence")
    return stated[0] if stated else None


def inference_of(options: Options) -> Inference:
    return Inference(
        confidence(given(options, "level"), "level"),
        choice(given(options, "interval"), "interval", IntervalChoice),
        choice(given(options, "auc_interval"), "auc_interval", AucIntervalChoice),
        whole_number(given(options, "resamples"), "resamples", 100, limits.RESAMPLES),
        whole_number(given(options, "seed"), "seed", 0, 2**64),
    )


def require_all(**values: object) -> None:
    if absent := [OptionName(name) for name, value in values.items() if value is None]:
        raise refusal("error.flags_needed", options=absent)


def refuse_together(**values: object) -> None:
    if len(present := [OptionName(name) for name, value in values.items() if value is not None]) > 1:
        raise refusal("error.flags_clash", options=present)
