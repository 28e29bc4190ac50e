"""A report in each format, and files that are written whole or not at all."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from fourfold._core.errors import refusal
from fourfold._core.provenance import Origin
from fourfold._present.report import Report
from fourfold._present.terminal import WIDTH, as_text

Format = Literal["text", "markdown", "json", "csv"]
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
    "flow",
    "timeline",
    "zones",
    "forest",
    "sroc",
]
_TEXTS: dict[str, Format] = {".md": "markdown", ".json": "json", ".csv": "csv"}
PICTURES = (".png", ".svg", ".pdf")
EXTENSIONS = (".html", ".docx", ".xlsx", *_TEXTS, *PICTURES)


def as_format(report: Report[Any], name: Format, width: int = WIDTH) -> str:
    if name == "json":
        import json

        return json.dumps(report.data(), ensure_ascii=False, indent=2, allow_nan=False) + "\n"
    if name == "csv":
        from fourfold._present.delimited import as_csv

        return as_csv(next(iter(report.sheets().values())))
    if name == "markdown":
        from fourfold._present.markdown import as_markdown

        return as_markdown(report.document())
    return as_text(report.document(), width) + "\n"


def as_file(report: Report[Any], path: Path, chart: str | None) -> bytes:
    extension = path.suffix.lower()
    if extension in PICTURES:
        from fourfold._present.charts.export import as_picture

        return as_picture(report, chart, extension)
    if extension == ".xlsx":
        from fourfold._present.workbook import as_workbook

        return as_workbook(report)
    if extension == ".docx":
        from fourfold._present.word.build import as_word

        return as_word(report)
    if extension == ".html":
        from fourfold._present.page.build import as_page

        return _encoded(as_page(report))
    if extension == ".csv":
        from fourfold._present.delimited import csv_file

        return csv_file(as_format(report, "csv"))
    return _encoded(as_format(report, _TEXTS[extension]))


def _encoded(text: str) -> bytes:
    # A file's name may hold bytes that are no text.
    return text.encode(errors="backslashreplace")


def check_targets(paths: Sequence[Path], inputs: Iterable[Origin], extensions: Sequence[str] = EXTENSIONS) -> None:
    """Refuses, before any work is done, what could not or must not be written."""
    sources = [origin.path for origin in inputs if origin.path and origin.path.exists()]
    for at, path in enumerate(paths):
        try:
            if path.exists() and any(path.samefile(source) for source in sources):
                raise refusal("error.output_is_input", path=path)
            if path.suffix.lower() not in extensions:
                raise refusal("error.unknown_extension", path=path, extensions=list(extensions))
            if not path.absolute().parent.is_dir() or (path.exists() and not path.is_file()):
                raise refusal("error.no_folder", path=path)
            if path.resolve() in (other.resolve() for other in paths[:at]):
                raise refusal("error.output_twice", path=path)
        except OSError as error:
            raise refusal("error.unwritable", path=path, cause=error.strerror) from None


def write_whole(contents: Mapping[Path, bytes]) -> None:
    """Each file is finished beside its target, and the targets are replaced only when all are."""
    drafts = {path: path.resolve().with_name(f".fourfold-{os.urandom(6).hex()}.part") for path in contents}
    try:
        for path, draft in drafts.items():
            draft.write_bytes(contents[path])
            if path.exists():
                draft.chmod(path.stat().st_mode)
        for path, draft in drafts.items():
            draft.replace(path.resolve())
    except OSError as error:
        raise refusal("error.unwritable", path=path, cause=error.strerror) from None
    finally:
        for draft in drafts.values():
            if draft.exists():
                draft.unlink()
