"""A report as one HTML file that needs no network, and as a fragment for notebooks."""

import base64
import hashlib
import json
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path, PurePath
from typing import Any

import jinja2
from markupsafe import Markup

from fourfold._core.metrics.catalogue import Metric
from fourfold._core.summaries.cells import Cells
from fourfold._present import text_parts
from fourfold._present.audit import audit_facts
from fourfold._present.charts.subject import Subject
from fourfold._present.data_parts import Json
from fourfold._present.document import Block, Bullets, Table
from fourfold._present.lead import opening
from fourfold._present.page.explorer import Explorer
from fourfold._present.page.plots import plots_of
from fourfold._present.page.truncation import shortened
from fourfold._present.report import Report
from fourfold._present.views.explanation import metric_entry
from fourfold._words import figures
from fourfold._words.texts import term

_HERE = Path(__file__).parent
_SCRIPTS = ("figures.js", "model.js", "datasets.js", "controls.js", "page.js")
_MOST_BYTES = 1_950_000
# Tables and lists are cut to each of these lengths in turn, until the page fits.
_LENGTHS = (10_000, 5000, 2000, 1000, 500, 200, 100, 50, 20)
_NOTEBOOK_LENGTH = 200
_LONGEST_FACT = 10_000


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_HERE / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"printable": figures.printable, "kind": lambda block: type(block).__name__}
    environment.filters |= {"shortened": figures.shortened}
    return environment


def _asset(name: str) -> str:
    return (_HERE / "assets" / name).read_text(encoding="utf-8")


@cache
def _vega() -> str:
    import vl_convert

    credit = "/* Vega, Vega-Lite and Vega-Embed: (c) University of Washington Interactive Data Lab, BSD-3-Clause */"
    bundle = vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed;")
    return f"{credit}\n(() => {{\n{bundle}\n}})();".replace("\r", "")


def _policy(scripts: Sequence[str]) -> str:
    """Only these scripts may run, and nothing may be fetched."""
    hashes = (f"'sha256-{base64.b64encode(hashlib.sha256(each.encode()).digest()).decode()}'" for each in scripts)
    allowed = " ".join(hashes) or "'none'"
    return f"default-src 'none'; script-src {allowed}; style-src 'unsafe-inline'; img-src data:; base-uri 'none'"


def _glossary(subject: Subject, metrics: Sequence[Metric]) -> list[Json]:
    lang = subject.report.lang
    cells = [
        term(cell, lang) | {"label": f"{cell.upper()} {term(cell, lang)['names'][0]}", "formula": ""}
        for cell in (() if subject.plan.agreement else Cells._fields)
    ]
    return cells + [
        metric_entry(each, lang) | {"label": text_parts.label_of(subject.report, each.id)} for each in metrics
    ]


def _live_parts(subject: Subject) -> dict[str, Any]:
    explorer, (plots, left_out) = Explorer(subject), plots_of(subject)
    model = explorer.model({test for plot in plots if plot.name == "prevalence" for test in plot.tests})
    model["plots"] = [plot.model() for plot in plots]
    # With no "<" in it, no name can end the element that holds the model.
    data = json.dumps(model, allow_nan=False, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    own = "".join(['(() => {\n"use strict";\n', explorer.formulas(), *map(_asset, _SCRIPTS), "})();"])
    metrics = list(dict.fromkeys((*explorer.metrics, *subject.metrics)))
    return {
        "explorer": explorer,
        "plots": plots,
        "charts_left_out": left_out,
        "model": Markup(data),
        "scripts": [Markup(_vega()), Markup(own)],
        "methods": subject.report.methods(),
        "glossary": _glossary(subject, metrics),
        "label_of": partial(text_parts.label_of, subject.report),
    }


def _audit_table(report: Report[Any]) -> Table:
    def text(value: str | int) -> str:
        if isinstance(value, int):
            return f"{value:,}"
        return value if len(value) <= _LONGEST_FACT else value[:_LONGEST_FACT] + "…"

    return Table(["", ""], [[item, text(value)] for item, value in audit_facts(report)], prose=True)


def _without(document: Sequence[Block], said: set[str]) -> list[Block]:
    """The document, less the findings with which the page has begun."""
    blocks = (
        Bullets([item for item in block.items if item not in said]) if isinstance(block, Bullets) else block
        for block in document
    )
    return [block for block in blocks if not isinstance(block, Bullets) or block.items]


def as_page(report: Report[Any]) -> str:
    # The sliders stand in for a list of every cut.
    report = replace(report, lists_cuts=False)
    subject, document = report.subject(), report.document()
    answers, notes = opening(report, document) if subject else ([], [])
    parts = _live_parts(subject) if subject else {"scripts": []}
    sections: dict[str, Sequence[Block]] = {
        "notes": [Bullets(notes)] if notes else [],
        "details": _without(document, {*answers, *notes}),
        "audit": [_audit_table(report)],
    }
    files = list(dict.fromkeys(PurePath(each.name).name for each in report.provenance.origins if each.name))
    is_agreement = bool(subject and subject.plan.agreement)
    for length in _LENGTHS:
        page = (
            _templates()
            .get_template("page.html")
            .render(
                lang=report.lang,
                say=report.say,
                title=report.say(f"page.title_{report.kind}" + "_agreement" * is_agreement),
                source=report.say("view.many_files", first=files[0], count=len(files)) if files[1:] else "".join(files),
                subject=subject,
                answers=answers,
                style=Markup(_asset("blocks.css") + _asset("page.css")),
                policy=_policy(parts["scripts"]),
                **{name: list(shortened(report, blocks, length)) for name, blocks in sections.items()},
                **parts,
            )
        )
        if len(page.encode(errors="backslashreplace")) <= _MOST_BYTES:
            break
    return page


def as_fragment(report: Report[Any]) -> str:
    document = list(shortened(report, replace(report, lists_cuts=False).document(), _NOTEBOOK_LENGTH))
    template = _templates().get_template("fragment.html")
    return template.render(lang=report.lang, document=document, style=Markup(_asset("blocks.css")))
