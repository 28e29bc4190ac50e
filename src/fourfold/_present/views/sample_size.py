"""The subjects that a study needs."""

from collections.abc import Iterator

from fourfold._analyses.questions.sample_size import SampleSize
from fourfold._present import text_parts
from fourfold._present.data_parts import Json
from fourfold._present.document import Block, Lines, Table
from fourfold._present.report import Report, Sheet
from fourfold._words import figures


def data(report: Report[SampleSize]) -> Json:
    record = report.record
    caught, cleared = record.needs.get("sensitivity"), record.needs.get("specificity")
    return {
        "n": record.subjects,
        "n_for_sensitivity": caught and caught.subjects,
        "n_for_specificity": cleared and cleared.subjects,
        "positives": caught and caught.cases,
        "negatives": cleared and cleared.cases,
        "level": record.level,
    }


def sheets(report: Report[SampleSize]) -> Iterator[tuple[str, Sheet]]:
    yield "sample_size", Sheet.of([data(report)])


def document(report: Report[SampleSize]) -> Iterator[Block]:
    record = report.record
    key = "view.size_for_width" if record.half_width else "view.size_for_bound"
    yield Lines([report.say(key, plan=record, bounds=record.lower_bounds)])
    header = [report.say(f"view.{word}") for word in ("metric", "expected", "cases_needed", "subjects_needed")]
    rows = [
        [
            text_parts.label_of(report, name),
            figures.brief_percent(need.expected),
            report.say(f"view.cases_for_{name}", cases=need.cases),
            figures.count(need.subjects),
        ]
        for name, need in record.needs.items()
    ]
    yield Table(header, rows)
    yield from text_parts.findings_list(report, report.findings)
