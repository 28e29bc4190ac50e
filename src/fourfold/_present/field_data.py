"""A prevalence that was estimated from unlabelled rows, as JSON."""

from fourfold._analyses.field.population import FieldEstimate
from fourfold._present.data_parts import Json, estimate_data, number
from fourfold._words.texts import Lang


def bands_data(field: FieldEstimate | None) -> list[Json]:
    return [
        {"from": number(each.start), "to": number(each.end), "rows": each.rows}
        | {"share": each.seen, "expected_share": each.expected}
        for each in (field.bands if field else ())
    ]


def field_data(field: FieldEstimate | None, lang: Lang) -> Json:
    if field is None:
        return {}
    about = {"rows": field.rows, "fits": field.fits, "bands": bands_data(field)}
    return {"estimated_prevalence": estimate_data(field.prevalence, lang), "field": about}
