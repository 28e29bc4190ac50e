"""An evaluation of one test. Its JSON and its tables of numbers are in evaluation_data.py."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from fourfold._analyses.questions.evaluation import Evaluation
from fourfold._analyses.records import Finding
from fourfold._core import limits
from fourfold._core.errors import refusal
from fourfold._core.estimate import Estimate, why
from fourfold._core.metrics.catalogue import CORE, METRICS, Metric
from fourfold._core.metrics.names import find_metric
from fourfold._core.summaries.cells import Cells
from fourfold._present import lead as leads
from fourfold._present import methods as sentences
from fourfold._present import study_parts, text_parts, zone_parts
from fourfold._present.charts.subject import Subject, paper_metrics
from fourfold._present.charts.zones import Charts, zone_charts
from fourfold._present.document import Block, Heading, Lines, Table
from fourfold._present.field_parts import bands_table
from fourfold._present.report import Report
from fourfold._present.risk_parts import net_benefit_tables
from fourfold._present.text_parts import estimate_text, fraction_text, label_of
from fourfold._present.views.evaluation_data import data, sheets
from fourfold._present.zone_document import is_about_zones, zones_document
from fourfold._words import figures
from fourfold._words.message import Message

__all__ = ["charts", "data", "document", "lead", "methods", "sheets", "subject"]

_IN_BRIEF = ("sensitivity", "specificity", "ppv", "npv", "auc", "ppa", "npa", "opa")


def shown_metrics(record: Evaluation) -> list[Metric]:
    """Those asked for; by default the core seven and whatever a score adds."""
    if record.plan.metrics or record.plan.agreement:
        return list(record.metrics)
    if record.zones:
        return brief_metrics(record)
    required = [rule.metric for rule in record.plan.requirements]
    return [
        metric for metric in record.metrics if metric in (*CORE, *required, record.plan.cost) or metric.needs != "calls"
    ]


def brief_metrics(record: Evaluation) -> list[Metric]:
    """The few that fit a table of many groups or cases."""
    asked = [*record.plan.metrics, *(rule.metric for rule in record.plan.requirements)]
    usual = [] if record.plan.metrics else [METRICS[name] for name in _IN_BRIEF if name in record.sample.metrics]
    return list(dict.fromkeys((*usual, *asked, *(each for each in record.metrics if each == record.plan.cost))))


def cut_text(report: Report[Any], record: Evaluation) -> str:
    observed = record.observed
    return report.say("view.cut", sign="<=" if observed.lower_is_positive else ">=", threshold=observed.threshold)


def matrices(report: Report[Any], record: Evaluation) -> Iterator[Block]:
    counts, agreement = record.observed.counts, record.plan.agreement
    if counts is None:
        positives, negatives = record.observed.class_rows
        yield Lines([report.say("view.classes", positives=positives, negatives=negatives)])
        return
    yield text_parts.matrix_table(report, counts, agreement=agreement)
    if record.observed.is_weighted and record.sample.cells:
        yield Heading(report.say("view.weighted"))
        yield text_parts.matrix_table(report, record.sample.cells, agreement=agreement)


def metrics_table(report: Report[Any], record: Evaluation, metrics: Sequence[Metric]) -> Table:
    sample, plan = record.sample, record.plan
    is_natural = not (plan.case_control or plan.agreement)
    in_sample = "page.in_sample" if report.is_manuscript else "view.in_sample"
    header = [
        report.say("view.metric"),
        "x/n",
        report.say(in_sample if is_natural else "view.estimate", prevalence=sample.prevalence),
        *(report.say("view.at_column", prevalence=each) for each in plan.prevalences),
    ]
    rows = []
    for metric in metrics:
        is_meaningless = plan.case_control and metric.depends_on_prevalence
        own = (
            ["", "-"]
            if is_meaningless
            else [
                fraction_text(metric.id, sample.cells),
                estimate_text(report, metric.id, sample.metrics[metric.id]),
            ]
        )
        rows.append(
            [
                label_of(report, metric.id),
                *own,
                *(estimate_text(report, metric.id, at.metrics[metric.id]) for at in record.at_prevalence),
            ]
        )
    notes = text_parts.level_note(report, sample.metrics.values(), plan.inference.level)
    if any(row[1] for row in rows):
        notes.append(report.say("page.note_fraction"))
    else:
        header, *rows = ([row[0], *row[2:]] for row in (header, *rows))
    notes += text_parts.abbreviations(report, metrics)
    caption = report.say("page.caption_metrics" + "_agreement" * plan.agreement)
    return Table(header, rows, caption=caption, note=report.joined(notes))


def indeterminate_table(report: Report[Any], record: Evaluation, name: str | None = None) -> Iterator[Block]:
    if (found := record.indeterminate) is None:
        return
    rate = estimate_text(report, "positive_rate", found.rate)
    handling = Message(f"view.handled_{report.provenance.indeterminate_as}")
    suffix = "_agreement" * record.plan.agreement
    weighted = Message("view.by_weight") if record.observed.is_weighted else ""
    heading = Message(f"view.indeterminate_calls{suffix}", rate=rate, weighted=weighted, found=found, handling=handling)
    yield Heading(report.sentence(Finding(heading, name)))
    metrics = [metric for metric in brief_metrics(record) if not metric.depends_on_prevalence] or brief_metrics(record)
    rows = [
        [
            label_of(report, metric.id),
            *(estimate_text(report, metric.id, case[metric.id]) for case in (found.as_errors, found.as_correct)),
        ]
        for metric in metrics
    ]
    yield Table(
        [report.say(f"view.{word}") for word in ("of_sample", f"as_errors{suffix}", f"as_correct{suffix}")], rows
    )


def _groups(report: Report[Any], record: Evaluation) -> Iterator[Block]:
    for index, prevalence in enumerate(record.plan.prevalences or [None] if record.groups else ()):
        rows = []
        for group in record.groups:
            at = group.sample if prevalence is None else group.at_prevalence[index]
            rows.append([text_parts.group_label(report, group.name), "", text_parts.group_size(report, group.rows), ""])
            for metric in [
                *brief_metrics(record),
                *[METRICS["prevalence"]] * ("prevalence" in at.metrics and not record.plan.metrics),
            ]:
                is_observed = (prevalence is None and not record.plan.case_control) or not metric.depends_on_prevalence
                difference = at.differences.get(metric.id)
                rows.append(
                    [
                        "  " + report.say("view.metric_name", metric=metric.id),
                        fraction_text(metric.id, group.sample.cells) if is_observed else "",
                        estimate_text(report, metric.id, at.metrics[metric.id]),
                        estimate_text(report, metric.id, difference, signed=True) if difference else "",
                    ]
                )
        yield Heading(report.say("view.groups" if prevalence is None else "view.groups_at", prevalence=prevalence))
        yield Table([report.say("view.group"), "x/n", report.say("view.estimate"), report.say("view.from_rest")], rows)


def further_tables(report: Report[Any], record: Evaluation) -> Iterator[Block]:
    if report.is_manuscript:
        reported = drawn.metrics if (drawn := report.subject()) else paper_metrics(record, brief_metrics(record))
        yield metrics_table(report, record, [each for each in reported if each.id in record.sample.metrics])
    yield from bands_table(report)
    yield from net_benefit_tables(report, {report.say("view.use_model"): record})
    yield from indeterminate_table(report, record)
    yield from _groups(report, record)
    yield from study_parts.requirements_table(report, record.requirements)


def _group_estimates(record: Evaluation) -> list[tuple[str, Estimate]]:
    return [
        (metric.id, estimate)
        for group in record.groups
        for at in group.at_prevalence or (group.sample,)
        for metric in brief_metrics(record)
        for estimate in (at.metrics[metric.id], at.differences.get(metric.id))
        if estimate
    ]


def cuts_table(report: Report[Any], record: Evaluation) -> Table:
    columns = dict(record.cut_table or {})
    if len(columns["threshold"]) > limits.PRINTED_CUTS:
        raise refusal("error.too_many_cuts", cuts=len(columns["threshold"]), limit=limits.PRINTED_CUTS)
    header, texts = [report.say("view.threshold")], [list(map(figures.exact, columns.pop("threshold")))]
    stated = columns.pop("stated_prevalence", None)
    for name, values in columns.items():
        is_cell = name in Cells._fields
        is_moved = not is_cell and stated is not None and find_metric(name).depends_on_prevalence
        facts = {"metric": name, "prevalence": record.plan.populations[0].prevalence}
        header.append(
            name.upper() if is_cell else report.say("view.metric_at" if is_moved else "view.metric_name", **facts)
        )
        texts.append(
            [figures.count(each) if is_cell else text_parts.value_text(name, each) for each in values.tolist()]
        )
    return Table(header, list(zip(*texts, strict=True)))


def document(report: Report[Evaluation]) -> Iterator[Block]:
    if is_about_zones(report):
        yield from zones_document(report)
        return
    record = report.record
    plan, metrics, in_groups = record.plan, subject(report).metrics, _group_estimates(record)
    estimates = [(m.id, at.metrics[m.id]) for at in (record.sample, *record.at_prevalence) for m in metrics]
    gaps = text_parts.gap_notes(report, estimates)
    said = {(name, why(estimate)) for name, estimate in estimates}
    gaps += text_parts.gap_notes(
        report, (each for each in in_groups if (each[0], why(each[1])) not in said), "view.gap-groups"
    )
    source = study_parts.source_lines(report, record.observed.rows, agreement=plan.agreement)
    if record.zones:
        yield Lines(list(zone_parts.zones_lead(report, record.zones)))
    yield source if record.observed.threshold is None else Lines([*source.lines, cut_text(report, record)])
    yield from zone_parts.zones_tables(report, record.zones)
    yield from matrices(report, record)
    if not report.is_manuscript:
        yield metrics_table(report, record, metrics)
    yield from further_tables(report, record)
    yield from text_parts.findings_list(report, report.findings, gaps)
    notes = text_parts.level_note(report, (estimate for _, estimate in (*estimates, *in_groups)), plan.inference.level)
    if not (plan.metrics or plan.agreement or record.sample.cells or record.zones):
        notes.append(report.say("view.no_threshold"))
    if notes and not report.is_manuscript:
        yield Lines(notes)
    if report.steps and record.sample.cells:
        yield from () if plan.agreement else text_parts.cell_steps(report)
        yield Heading(report.say("view.steps_sample"))
        meaningful = [metric for metric in metrics if not (plan.case_control and metric.depends_on_prevalence)]
        yield text_parts.formula_steps(report, meaningful, record.sample.cells)
        for at in record.at_prevalence:
            yield from text_parts.population_steps(
                report, (each for each in metrics if each.depends_on_prevalence), at, decided=record.observed.decided
            )
    if report.lists_cuts:
        yield cuts_table(report, record)


def subject(report: Report[Evaluation]) -> Subject:
    record = report.record
    return replace(Subject.of(report, record.plan, record), metrics=shown_metrics(record))


def charts(report: Report[Evaluation]) -> Charts:
    return zone_charts(report, report.record)


def lead(report: Report[Evaluation]) -> Iterator[str]:
    drawn = subject(report)
    yield from zone_parts.zones_lead(report, report.record.zones)
    yield from leads.performance(drawn, drawn.tests[0])
    yield from leads.findings_that_lead(report)
    yield from leads.verdicts(report, report.record.requirements)


def methods(report: Report[Evaluation]) -> Iterator[Message]:
    drawn = subject(report)
    estimated = (*sentences.estimates(drawn), *sentences.subgroups(drawn, brief_metrics(report.record)))
    return sentences.paragraph(drawn, sentences.cuts_chosen(drawn), estimated)
