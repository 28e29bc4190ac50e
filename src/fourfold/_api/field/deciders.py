"""From a result of `evaluate` or `threshold` to what decides new rows."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from fourfold._analyses.field.decider import Decider
from fourfold._analyses.questions.evaluation import Evaluation
from fourfold._analyses.questions.group_thresholds import GroupChoices
from fourfold._analyses.records import Finding, finding
from fourfold._analyses.zones.bands import Zoning, span_of
from fourfold._api.field.validation import evaluation_in, reference_in, refuse_without_cut
from fourfold._core.errors import refusal
from fourfold._core.summaries.cells import Population
from fourfold._present.report import Report


@dataclass(frozen=True, eq=False)
class Deciders:
    """One for each group, by its values in the columns `by`. With no groups, the only key is ()."""

    evaluation: Evaluation
    by: tuple[str, ...]
    of_group: Mapping[tuple[str, ...], Decider]
    zone_names: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()


def deciders_of(report: Report[Any], prevalence: float | None) -> Deciders:
    record = report.record
    if isinstance(record, GroupChoices):
        return _of_groups(record, prevalence)
    evaluation = evaluation_in(record, "apply")
    reference, observed = reference_in(evaluation), evaluation.observed
    zoning = next(iter(evaluation.zones), None)
    cuts, notes = [observed.threshold] * 2, list[Finding]()
    if hasattr(record, "rule_out"):
        cuts = [record.rule_out, record.rule_in]
        if zoning is None:
            raise refusal("error.saved_without_cut-missed")
        notes += [finding("no_cut_for_zone")] * (record.status != "found")
    elif zoning is None:
        refuse_without_cut(record, observed)
    sign = -1 if observed.lower_is_positive else 1
    rule_out, rule_in = (None if each is None else sign * each for each in cuts)
    edges = tuple(sign * each for each in zoning.edges) if zoning else None
    decider = Decider(reference, prevalence or _saved_prevalence(evaluation), rule_out, rule_in, edges)
    notes += () if prevalence else _of_saved_prevalence(evaluation, decider.prevalence)
    return Deciders(evaluation, (), {(): decider}, tuple(_zone_names(report, zoning)), tuple(notes))


def _saved_prevalence(evaluation: Evaluation) -> float:
    stated = evaluation.plan.prevalences
    if len(set(stated)) > 1:
        raise refusal("error.which_prevalence", prevalences=stated)
    if evaluation.plan.case_control and not stated:
        raise refusal("error.which_prevalence-case_control")
    return stated[0] if stated else reference_in(evaluation).prevalence


def _of_saved_prevalence(evaluation: Evaluation, prevalence: float) -> Iterator[Finding]:
    if not evaluation.plan.prevalences:
        yield finding("sample_prevalence-apply", prevalence=prevalence)
    if evaluation.plan.estimated and evaluation.plan.estimated.differs:
        yield finding("population_differs-applied")


def _zone_names(report: Report[Any], zoning: Zoning | None) -> Iterator[str]:
    for zone in zoning.zones if zoning else ():
        assert zoning is not None
        # In one language, so that a program can rely on them.
        yield zone.decision or span_of(zoning, zone).text("en")


def _of_groups(record: GroupChoices, prevalence: float | None) -> Deciders:
    """A prevalence is the whole population's, and moves every group's odds alike, as it does under `by`."""
    evaluations = [each.choice.evaluation for each in record.groups]
    found = [each for each in record.groups if each.choice.threshold is not None]
    if not found:
        raise refusal("error.saved_without_cut-missed")
    if record.plan.case_control and not (prevalence or record.plan.prevalences):
        raise refusal("error.which_prevalence-case_control")
    positives, negatives = map(sum, zip(*(each.observed.class_totals for each in evaluations), strict=True))
    stated = (
        Population(prevalence)
        if record.plan.case_control
        else Population(prevalence).for_subgroups(positives, negatives)
    )
    deciders = {}
    for each in found:
        evaluation, threshold = each.choice.evaluation, each.choice.threshold
        assert threshold is not None
        cut = -threshold if evaluation.observed.lower_is_positive else threshold
        own = (stated if prevalence else each.choice.goal.population).prevalence_of(*evaluation.observed.class_totals)
        deciders[tuple(each.group.values())] = Decider(reference_in(evaluation), own, cut, cut)
    return Deciders(found[0].choice.evaluation, tuple(found[0].group), deciders)
