"""How a prevalence that was estimated from unlabelled rows is shown."""

from collections.abc import Iterator
from typing import Any

from fourfold._analyses.field.population import FALSE_ALARMS, FieldEstimate, span_of
from fourfold._present.data_parts import Json, estimate_data, number
from fourfold._present.document import Block, Lines, Table
from fourfold._present.report import Report
from fourfold._present.text_parts import estimate_text
from fourfold._words import figures
from fourfold._words.message import Message
from fourfold._words.texts import Lang


def bands_data(field: FieldEstimate | None) -> list[Json]:
    return [
        {"from": number(each.start), "to": number(each.end), "rows": each.rows}
        | {"share": each.seen, "expected_share": each.expected}
        for each in (field.bands if field else ())
    ]


def field_data(field: FieldEstimate | None, lang: Lang) -> Json:
    if field is None:
        return {"estimated_prevalence": None, "field": None}
    about = {"rows": field.rows, "fits": field.fits, "bands": bands_data(field)}
    return {"estimated_prevalence": estimate_data(field.prevalence, lang), "field": about}


def field_line(report: Report[Any], field: FieldEstimate) -> str:
    state = "differs" if field.differs else "fits" if field.fits else "unchecked"
    return report.say(
        f"view.field_{state}", rows=field.rows, estimate=estimate_text(report, "prevalence", field.prevalence)
    )


def field_blocks(report: Report[Any], field: FieldEstimate | None) -> Iterator[Block]:
    """The estimate, and where the rows part from the validation's if they do."""
    if field is None:
        return
    yield Lines([field_line(report, field)])
    if field.differs and field.bands:
        rows = [
            [
                report.text(span_of(each, lower_is_positive=field.lower_is_positive)),
                figures.count(each.rows),
                *map(figures.percent, (each.seen, each.expected)),
            ]
            for each in field.bands
        ]
        header = [report.say(f"view.column_{word}") for word in ("band", "rows", "seen", "foreseen")]
        yield Table(header, rows, caption=report.say("view.bands_caption"))


def method_sentences(field: FieldEstimate, level: float, *, of_series: bool = False) -> Iterator[Message]:
    yield Message("page.methods_mixture" + "_calls" * (not field.bands), bands=len(field.bands), level=level)
    if len(field.bands) > 2:
        yield Message("page.methods_fit" + "_series" * of_series, alpha=FALSE_ALARMS)
    else:
        yield Message("page.methods_fit_assumed")
