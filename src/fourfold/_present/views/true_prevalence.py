"""The apparent and the true prevalence."""

from collections.abc import Iterator

from fourfold._analyses.questions.true_prevalence import TruePrevalence
from fourfold._core.estimate import Estimate
from fourfold._present import text_parts
from fourfold._present.data_parts import Json, estimate_data, estimate_row
from fourfold._present.document import Block, Lines, Table
from fourfold._present.report import Report, Sheet


def _estimates(record: TruePrevalence) -> dict[str, Estimate]:
    return {"apparent_prevalence": record.apparent, "true_prevalence": record.true}


def data(report: Report[TruePrevalence]) -> Json:
    estimates = {name: estimate_data(each, report.lang) for name, each in _estimates(report.record).items()}
    return {"level": report.record.level, **estimates}


def sheets(report: Report[TruePrevalence]) -> Iterator[tuple[str, Sheet]]:
    yield (
        "prevalence",
        Sheet.of(
            estimate_row("prevalence", each, report.lang) | {"metric": name, "name": report.say(f"view.{name}")}
            for name, each in _estimates(report.record).items()
        ),
    )


def document(report: Report[TruePrevalence]) -> Iterator[Block]:
    record, estimates = report.record, _estimates(report.record)
    yield Lines([report.say("view.survey", survey=record, test=record.test)])
    rows = [
        [report.say(f"view.{name}"), text_parts.estimate_text(report, "prevalence", each)]
        for name, each in estimates.items()
    ]
    yield Table(["", report.say("view.estimate")], rows)
    yield from text_parts.findings_list(report, report.findings)
    if record.true.method:
        yield Lines(
            [report.say("view.counted_intervals" if record.test.is_counted else "view.level", level=record.level)]
        )
