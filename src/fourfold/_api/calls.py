"""What every public function does around its own work: keywords, language, and the result's files."""

import inspect
import os
import shlex
from collections.abc import Callable, Iterable, Mapping
from contextvars import ContextVar
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, get_args

import numpy as np

from fourfold._api.options import DEFAULTS, ChartName, Options, choice, given, language, listed, optional
from fourfold._core.errors import FourfoldError, flag, refusal
from fourfold._core.provenance import Origin, Provenance
from fourfold._present.output import PICTURES, Format, as_file, check_targets, write_whole
from fourfold._present.report import Report

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")
Record = TypeVar("Record")

# The function being called, and its arguments, for a report to quote.
_call: ContextVar[tuple[str, Iterable[tuple[str, Any]], Mapping[str, Any]]] = ContextVar("call")


def public(function: Callable[Arguments, Answer]) -> Callable[Arguments, Answer]:
    """Spells out `**options` in the signature, refuses other keywords, and words errors in `lang`."""
    own = inspect.signature(function)
    *named, shared = own.parameters.values()
    spelt_out = [
        inspect.Parameter(
            name,
            shared.KEYWORD_ONLY,
            default=DEFAULTS.get(name, False if kind is bool else None),
            annotation=kind,
        )
        for name, kind in get_args(shared.annotation)[0].__annotations__.items()
    ]
    signature = own.replace(parameters=[*named, *spelt_out])
    names = tuple(signature.parameters)
    switches = {name for name, each in signature.parameters.items() if each.default is False}

    @wraps(function)
    def call(*args: Arguments.args, **keywords: Arguments.kwargs) -> Answer:
        for name in keywords:
            if name not in names:
                raise TypeError(f"{function.__name__}() got an unexpected keyword argument {name!r}")
        lang = language(keywords) if keywords.get("lang") is not None else None
        token = _call.set((function.__name__, zip(names, args, strict=False), keywords))
        try:
            for name in switches.intersection(keywords):
                if not (keywords[name] is None or (np.isscalar(keywords[name]) and keywords[name] in (True, False))):
                    raise refusal("error.not_a_switch", name=name, value=keywords[name])
            return function(*args, **keywords)
        except FourfoldError as error:
            error._lang = lang
            raise
        finally:
            _call.reset(token)

    call.__signature__ = signature  # type: ignore[attr-defined]
    return call


def command_name(function_name: str) -> str:
    return function_name.removeprefix("choose_").replace("_", "-")


def _command_line() -> str:
    """The command that does what this call did. An array or a frame stands as its type's name."""
    name, positional, keywords = _call.get()
    arguments = dict(positional, **keywords)
    words = ["fourfold", command_name(name)]
    for keyword, value in sorted(arguments.items(), key=lambda item: item[0] != "data"):
        is_column = keyword in (
            "truth",
            "predicted",
            "score",
            "probability",
            "by",
            "count",
            "weight",
            "cluster",
            "id",
        )
        is_list = (
            isinstance(value, list | tuple) and len(value) <= 1000 and not (is_column and arguments.get("data") is None)
        )
        for each in value if is_list else [value]:
            if each is not None and (each is not False or keyword in ("positive", "negative")):
                is_plain = isinstance(each, str | int | float | os.PathLike) or getattr(each, "ndim", None) == 0
                words += [] if keyword in ("data", "name", "folder") else [flag(keyword)]
                if each is not True or keyword in ("positive", "negative"):
                    words.append(str(each) if is_plain else f"<{type(each).__name__}>")
    return shlex.join(words)


class Delivery:
    """Where a result is to go. Made before the work, so that a bad target costs no time."""

    def __init__(self, options: Options, inputs: Iterable[Origin] = (), errors: Path | None = None) -> None:
        self.lang = language(options)
        self.format: Format = choice(given(options, "format"), "format", Format)
        self._paths = [as_path(each) for each in listed(options.get("output"))]
        self._chart = optional(choice, options.get("chart"), "chart", choices=ChartName)
        if self._chart and not any(path.suffix.lower() in PICTURES for path in self._paths):
            raise refusal("error.chart_needs_picture")
        inputs = list(inputs)
        check_targets([errors] if errors else [], inputs, [".csv"])
        check_targets([*self._paths, *filter(None, [errors])], inputs)

    def report(
        self,
        kind: str,
        record: Record,
        provenance: Provenance | None = None,
        *,
        steps: bool = False,
        lists_cuts: bool = False,
        more_files: Mapping[Path, bytes] | None = None,
    ) -> Report[Record]:
        """The report, once its files are written."""
        report = Report(kind, record, self.lang, provenance or Provenance(), _command_line(), steps, lists_cuts)
        write_whole({**{path: as_file(report, path, self._chart) for path in self._paths}, **(more_files or {})})
        return report


def as_path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise refusal("error.no_folder", path=path)
    return Path(os.path.expanduser(path))  # noqa: PTH111 (this one leaves an unknown ~user alone)
