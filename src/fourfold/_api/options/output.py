"""Where a result goes, and in what form."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from fourfold._api.call import Options
from fourfold._api.declaring import Option, many, one_of, switch
from fourfold._api.values import FilePath
from fourfold._core.files import as_path
from fourfold._present.output import ChartName, Format
from fourfold._words.terms import Terms


class Output(Options):
    format: Option[Format, Format] = one_of(Format, "text")
    output: Option[FilePath | Sequence[FilePath], tuple[Path, ...]] = many(as_path, kind="output")
    terms: Option[Terms, Terms] = one_of(Terms, "ml")


class Charts(Options):
    chart: Option[ChartName, ChartName | None] = one_of(ChartName)


class Steps(Options):
    steps: Option[bool, bool] = switch()


class CutTable(Options):
    table: Option[Literal["thresholds"], str | None] = one_of(["thresholds"])
