"""From a function's keywords to what the readers are asked for."""

import os
import warnings
from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any

from fourfold._analyses.findings.samples import row_findings
from fourfold._api.options import (
    DataOptions,
    DesignOptions,
    Options,
    ScoreOptions,
    choice,
    given,
    language,
    listed,
    optional,
)
from fourfold._core import limits
from fourfold._core.errors import FourfoldWarning, refusal
from fourfold._core.provenance import Provenance
from fourfold._core.spelling import whole_number
from fourfold._core.summaries.additive import ConfusionMatrix, ScoreTable, evidence_of
from fourfold._core.summaries.evidence import Evidence, OutputKind, Study
from fourfold._inputs.formats.series import library_of, text_of
from fourfold._inputs.reading import Source
from fourfold._inputs.request import (
    ColumnRef,
    FileOptions,
    IndeterminateChoice,
    LabelFlags,
    MissingChoice,
    Request,
)
from fourfold._words.message import OptionName

_READING = (*DataOptions.__annotations__, *DesignOptions.__annotations__, *ScoreOptions.__annotations__)
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "space": " "}


def _is_name(value: object, options: Options) -> bool:
    return isinstance(value, str | os.PathLike) or (options.get("data") is not None and isinstance(value, Integral))


def _is_array_of_names(value: Any) -> bool:
    """Such as a slice of a frame's `columns`."""
    return type(value).__name__ == "Index" and library_of(value) == "pandas"


def wanted(value: Any, options: Options, role: str, name: str | None = None) -> ColumnRef | None:
    if value is None:
        return None
    if not _is_name(value, options):
        own_name = getattr(value, "name", None)
        return ColumnRef(role, values=value, name=name or (own_name if isinstance(own_name, str) else None))
    if options.get("data") is None:
        raise refusal("error.name_without_data", name=value)
    return ColumnRef(role, header=str(value), name=name)


def several_wanted(value: Any, options: Options, role: str) -> tuple[ColumnRef, ...]:
    """One column, a list of columns, or columns by name. A list of plain values is one column."""
    if options.get("data") is not None and _is_array_of_names(value):
        value = list(value)
    if isinstance(value, Mapping) or (hasattr(value, "columns") and hasattr(value, "shape")):
        names = (
            list(value) if isinstance(value, Mapping) else getattr(value, "column_names", None) or list(value.columns)
        )
        columns = [wanted(value[name], options, role, str(name)) for name in names]
    elif isinstance(value, list | tuple) and (
        all(
            hasattr(each, "__len__") and not isinstance(each, str | bytes) and getattr(each, "ndim", 1)
            for each in value
        )
        or (options.get("data") is not None and any(isinstance(each, str) for each in value))
    ):
        columns = [wanted(each, options, role) for each in value]
    else:
        columns = [wanted(value, options, role)]
    found = [each for each in columns if each]
    written = [each.name or each.header for each in found]
    return tuple(
        ColumnRef(role, each.header, each.values, f"{each.name or role}_{place + 1}")
        if each.header is None and written.count(each.name) > 1
        else each
        for place, each in enumerate(found)
    )


def _file_options(options: Options) -> FileOptions:
    separator = options.get("separator")
    if separator is not None:
        separator = _SEPARATOR_NAMES.get(str(separator).lower(), str(separator))
        if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
            raise refusal("error.bad_separator", value=options["separator"])
    encoding = options.get("encoding")
    if encoding is not None:
        from fourfold._inputs.formats.text_stream import encoding_named

        encoding = encoding_named(str(encoding))
    return FileOptions(
        None if options.get("sheet") is None else str(options["sheet"]),
        encoding,
        separator,
        optional(choice, options.get("decimal"), "decimal", choices=(".", ",")),
        optional(whole_number, options.get("header_row"), "header_row", least=1, most=10**6),
    )


def source_of(
    command: str,
    truth: Any,
    tests: Sequence[ColumnRef],
    kinds: Sequence[OutputKind],
    options: Options,
    *,
    threshold: float | None = None,
    row_id: Any = None,
    lower_tests: frozenset[int] = frozenset(),
) -> Source:
    if options.get("data") is None and (truth is None or not tests):
        if isinstance(truth, str | os.PathLike):
            raise refusal("error.name_without_data", name=truth)
        raise refusal(
            "error.no_data-evaluate" if command == "evaluate" else "error.no_data",
            options=[OptionName(each) for each in kinds],
        )
    positive, negative, indeterminate = (
        tuple(text_of(each.item() if getattr(each, "ndim", None) == 0 else each) for each in listed(options.get(name)))
        for name in ("positive", "negative", "indeterminate")
    )
    columns = (
        wanted(truth, options, "truth"),
        *tests,
        *several_wanted(options.get("by"), options, "by"),
        *(wanted(options.get(role), options, role) for role in ("count", "weight", "cluster")),
        wanted(row_id, options, "id"),
    )
    request = Request(
        command,
        tuple(filter(None, columns)),
        tuple(kinds),
        LabelFlags(positive, negative, indeterminate),
        choice(given(options, "missing"), "missing", MissingChoice),
        choice(given(options, "indeterminate_as"), "indeterminate_as", IndeterminateChoice),
        bool(options.get("lower_is_positive")),
        optional(whole_number, options.get("bins"), "bins", least=2, most=limits.BINS),
        threshold,
        _file_options(options),
        lower_tests,
        lang=language(options),
    )
    return Source(options.get("data"), request)


def one_test(options: Options, **columns: Any) -> tuple[list[ColumnRef], list[OutputKind]]:
    """The column given as one of these kinds; with none, every kind is left to be found by its header."""
    kinds: list[Any] = [kind for kind, value in columns.items() if value is not None]
    if len(kinds) > 1:
        raise refusal("error.flags_clash", options=[OptionName(kind) for kind in kinds])
    return [each for kind in kinds if (each := wanted(columns[kind], options, kind))], kinds or list(columns)


def read(source: Source, options: Options, *, may_be_empty: bool = False) -> tuple[Study, Provenance]:
    study, provenance = source.read(may_be_empty=may_be_empty)
    if not (study.rows.used or may_be_empty):
        has_sheet = any(origin.sheet for origin in provenance.origins)
        raise refusal("error.no_usable_rows" + "-sheet" * has_sheet, rows=study.rows)
    messages = (*provenance.doubts, *(each.message for each in row_findings(study.rows)))
    if notes := [message.text(language(options)) for message in messages]:
        # Past this function, the public one and its wrapper, to the caller's own line.
        warnings.warn(" ".join(notes), FourfoldWarning, stacklevel=4)
    return study, provenance


def summary_evidence(summary: object, options: Options, **columns: Any) -> Evidence | None:
    """The evidence in a summary, if this is one. It has no rows, so what is about rows is refused."""
    if not isinstance(summary, ConfusionMatrix | ScoreTable):
        return None
    settings = {name: options.get(name) for name in _READING} | columns
    if isinstance(summary, ScoreTable) and summary.lower_is_positive:
        del settings["lower_is_positive"]
    for name, value in settings.items():
        if not (value is None or value is False or (isinstance(value, str) and value == given({}, name))):
            raise refusal("error.not_for_summaries", option="FILE" if name == "data" else OptionName(name))
    return evidence_of(summary)
