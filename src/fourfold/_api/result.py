"""What all results can do, and the metrics of one population."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic

from fourfold._analyses.records import Metrics
from fourfold._api.calls import as_path
from fourfold._api.options import ChartName, FilePath, choice, optional
from fourfold._core.errors import FourfoldError, refusal
from fourfold._core.estimate import Estimate, worded
from fourfold._core.metrics.catalogue import Metric
from fourfold._core.metrics.names import find_metric
from fourfold._present.output import Format, as_file, as_format, check_targets, write_whole
from fourfold._present.report import Record_co, Report
from fourfold._words.texts import Lang

if TYPE_CHECKING:
    import altair as alt
    import polars as pl


@dataclass(frozen=True)
class Finding:
    code: str
    message: str


@contextmanager
def speaking(lang: Lang) -> Iterator[None]:
    try:
        yield
    except FourfoldError as error:
        error._lang = lang
        raise


class Result(Generic[Record_co]):
    """Printing a result shows it as the command does."""

    _report: Report[Record_co]
    _format: Format

    def __init__(self, report: Report[Record_co], form: Format) -> None:
        vars(self).update(_report=report, _format=form)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a result is immutable: cannot set {name!r}")

    def __delattr__(self, name: str) -> None:
        raise AttributeError(f"a result is immutable: cannot delete {name!r}")

    # Results are looked up by a metric's name, and must not be mistaken for sequences.
    __iter__ = None

    @property
    def findings(self) -> tuple[Finding, ...]:
        return tuple(Finding(each.message.code, self._report.sentence(each)) for each in self._report.findings)

    @property
    def _exit_status(self) -> int:
        return 0

    def to_dict(self) -> dict[str, Any]:
        """The same strict JSON as `--format json`."""
        return self._report.data()

    def to_frame(self) -> "pl.DataFrame":
        """The same table as `--format csv`."""
        from fourfold._present.delimited import as_frame

        return as_frame(next(iter(self._report.sheets().values())))

    def to_markdown(self) -> str:
        with speaking(self._report.lang):
            return as_format(self._report, "markdown")

    def chart(self, name: ChartName | None = None) -> "alt.TopLevelMixin":
        """An Altair chart, which shows itself in a notebook. With no name, the one that suits the result."""
        from fourfold._present.charts.export import as_chart

        with speaking(self._report.lang):
            return as_chart(self._report, optional(choice, name, "chart", choices=ChartName))

    def save(self, path: FilePath, *, chart: ChartName | None = None) -> None:
        """Writes .html, .xlsx, .md, .json, .csv, or a `chart` as .png, .svg or .pdf."""
        with speaking(self._report.lang):
            target = as_path(path)
            check_targets([target], self._report.provenance.origins)
            write_whole({target: as_file(self._report, target, optional(choice, chart, "chart", choices=ChartName))})

    def __repr__(self) -> str:
        with speaking(self._report.lang):
            return as_format(self._report, self._format).removesuffix("\n")

    def _repr_html_(self) -> str:
        from fourfold._present.page.build import as_fragment

        return as_fragment(self._report)


class MetricTable(Mapping[str, Estimate]):
    """Estimates by id, looked up by any of a metric's names. `compute` gives those not yet worked out."""

    def __init__(self, known: Metrics, lang: Lang, compute: Callable[[Metric], Estimate] | None = None) -> None:
        self._known = known
        self._lang = lang
        self._compute = compute

    def __getitem__(self, name: str) -> Estimate:
        with speaking(self._lang):
            if name not in self._known:
                metric = find_metric(name)
                if metric.id not in self._known:
                    if self._compute is None:
                        raise refusal("error.not_computed", metric=metric.id, known=list(self._known))
                    return worded(self._compute(metric), self._lang)
                name = metric.id
            return worded(self._known[name], self._lang)

    def get(self, name: str, default: Any = None) -> Any:
        if name not in self:
            return default
        return self[name]

    def __contains__(self, name: object) -> bool:
        try:
            return name in self._known or find_metric(name).id in self._known
        except FourfoldError:
            return False

    def __iter__(self) -> Iterator[str]:
        return iter(self._known)

    def __len__(self) -> int:
        return len(self._known)

    def __repr__(self) -> str:
        return repr(dict(self))
