"""`example`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from fourfold._api.calls import Delivery, as_path, public
from fourfold._api.options import FilePath, LanguageOption, OutputOptions
from fourfold._api.result import Result
from fourfold._core.errors import refusal
from fourfold._present.output import write_whole
from fourfold._present.views.example import Example

if TYPE_CHECKING:
    import polars as pl

_SHIPPED = Path(__file__).parents[1] / "_examples"
_FILES = ("kit.csv", "wdbc.csv", "CREDITS.txt")
_TUMOURS = "--truth diagnosis --positive malignant"
_GOAL = '--maximize sensitivity --subject-to "ppv>=50%" --prevalence 3%'
_COMMANDS = {
    "view.try_scenario": "scenario --sensitivity 62% --specificity 98% --prevalence 50% --prevalence 3%",
    "view.try_evaluate": "evaluate {kit} --truth pcr --predicted kit --prevalence 3%",
    "view.try_threshold": f"threshold {{wdbc}} {_TUMOURS} --score prob {_GOAL}",
    "view.try_compare": f"compare {{wdbc}} {_TUMOURS} --score prob --score mean_radius",
    "view.try_report": f"evaluate {{wdbc}} {_TUMOURS} --probability prob -o report.html",
}


def _write(folder: Path) -> None:
    contents = {folder / name: (_SHIPPED / name).read_bytes() for name in _FILES}
    try:
        for path, content in contents.items():
            if path.exists() and path.read_bytes() != content:
                raise refusal("error.example_in_the_way", path=path)
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise refusal("error.unwritable", path=folder, cause=error.strerror) from None
    write_whole(contents)


@public
def example(folder: FilePath | None = None, **options: Unpack[LanguageOption]) -> "pl.DataFrame":
    """569 breast tumours with a diagnosis, three measurements and a model's probability.

    Given a `folder`, also writes the sample files there. The data are Breast Cancer Wisconsin (Diagnostic):
    Wolberg, Mangasarian and Street (1993), doi:10.24432/C5DW2B, CC BY 4.0.
    """
    import polars as pl

    if folder is not None:
        _write(as_path(folder))
    return pl.read_csv((_SHIPPED / "wdbc.csv").read_bytes())


@public
def example_files(folder: FilePath = "fourfold-example", **options: Unpack[OutputOptions]) -> Result[Example]:
    """The command's side of `example`: the files, and the commands to try on them."""
    delivery, place = Delivery(options), as_path(folder)
    _write(place)
    # A name that begins with a dash would be read as a flag.
    paths = [f"./{path}" if str(path).startswith("-") else str(path) for path in (place / name for name in _FILES)]
    quoted = {Path(path).stem: shlex.quote(path) for path in paths}
    suffix = f" --lang {delivery.lang}" if options.get("lang") else ""
    commands = {key: f"fourfold {line.format(**quoted)}{suffix}" for key, line in _COMMANDS.items()}
    return Result(delivery.report("example", Example(paths, commands)), delivery.format)
