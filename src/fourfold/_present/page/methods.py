"""A methods paragraph, written from what was actually done."""

import re
from collections.abc import Iterable, Iterator

from fourfold._analyses.questions.comparison import Comparison
from fourfold._analyses.questions.evaluation import Evaluation
from fourfold._analyses.questions.scenario import Scenario
from fourfold._analyses.questions.threshold import Choice
from fourfold._analyses.records import Metrics
from fourfold._core.metrics.catalogue import Metric
from fourfold._present.charts.datasets import goal_metrics
from fourfold._present.charts.subject import Subject
from fourfold._present.views import comparison as comparison_view
from fourfold._present.views import evaluation as evaluation_view
from fourfold._version import __version__
from fourfold._words.message import Message

_DRAWN_METHODS = {"jeffreys", "jeffreys_effective", "gamma", "joint_draws", "bootstrap"}
_LATIN_BESIDE_KANA = re.compile("(?<=は)(?=[A-Za-z])|(?<=[A-Za-z])(?=に)")


def reported_metrics(subject: Subject) -> list[Metric]:
    record, evaluation = subject.report.record, subject.tests[0].evaluation
    if isinstance(record, Comparison):
        return comparison_view.shown_metrics(record)
    if isinstance(record, Choice):
        return list(dict.fromkeys((*goal_metrics(subject), *evaluation_view.brief_metrics(record.evaluation))))
    return evaluation_view.shown_metrics(evaluation) if evaluation else []


def _uses(subject: Subject, key: str, uses: Iterable[tuple[str, str]]) -> Iterator[Message]:
    """One sentence, from pairs of a method's text key and a metric's id."""
    by_method: dict[str, list[str]] = {}
    for method, name in dict.fromkeys(uses):
        by_method.setdefault(method, []).append(subject.say("view.metric_name", metric=name))
    texts = [
        subject.say("page.method_for", method=Message(method), metrics=subject.say("page.between_metrics").join(names))
        for method, names in by_method.items()
    ]
    texts = [_LATIN_BESIDE_KANA.sub(" ", text) for text in texts]
    if texts:
        yield Message(key, level=subject.plan.inference.level, uses=subject.say("page.between_methods").join(texts))


def _intervals(subject: Subject, key: str, tables: Iterable[Metrics], metrics: list[Metric]) -> Iterator[Message]:
    methods = ((table[each.id].method, each.id) for table in tables for each in metrics if each.id in table)
    return _uses(subject, key, ((f"method.{method}", name) for method, name in methods if method))


def _design(subject: Subject, evaluations: list[Evaluation]) -> Iterator[Message]:
    plan, evidence = subject.plan, evaluations[0].evidence
    positives, negatives = evidence.class_frequencies
    key = "page.methods_agreement" if plan.agreement else "page.methods_reference"
    yield Message(key, used=evidence.rows.used, positives=positives.rows, negatives=negatives.rows)
    if causes := "-".join(cause for cause in ("missing", "indeterminate") if getattr(evidence.rows, cause)):
        yield Message(f"page.methods_left_out-{causes}", rows=evidence.rows)
    if any(each.indeterminate for each in evaluations):
        handling = Message(f"view.handled_{subject.report.provenance.indeterminate_as}")
        yield Message("page.methods_indeterminate", handling=handling)
    if plan.case_control:
        yield Message("page.methods_case_control")
    if evidence.is_weighted:
        yield Message("page.methods_weighted")
    if positives.cluster is not None:
        yield Message("page.methods_clustered")
    if evidence.ranking and evidence.ranking.grid:
        yield Message("page.methods_binned", bins=evidence.ranking.grid.bins)


def _cuts(subject: Subject) -> Iterator[Message]:
    record, goal = subject.report.record, subject.goal
    if goal:
        rules, prevalence = [rule.text for rule in goal.constraints], goal.population.prevalence
        yield Message(
            "page.methods_maximize" if goal.maximize else "page.methods_minimize",
            metric=goal.objective.id,
            rules=Message("view.goal_rules", rules=rules) if rules else "",
            where=Message("view.goal_at", prevalence=prevalence) if prevalence else "",
        )
        if (ranking := subject.tests[0].ranking) and ranking.is_binned:
            yield Message("page.methods_binned_search")
        if goal.objective.id == "cost" and goal.objective.formula:
            yield Message("page.methods_cost", formula=goal.objective.formula.text())
        if goal.guarantee:
            yield Message("page.methods_guarantee", confidence=goal.guarantee)
        if record.status != "found":
            yield Message(f"page.methods_{record.status}")
    if cuts := subject.cuts():
        key = "page.methods_cut" + "_each" * subject.is_comparison
        yield Message(key, cuts=subject.say("page.between_methods").join(cuts))
        if goal:
            yield Message("page.methods_optimistic" + "_point" * (subject.plan.inference.interval == "none"))
    if isinstance(record, Choice) and record.held_out:
        yield Message("page.methods_held_out")
    if isinstance(record, Choice) and record.threshold_range:
        yield Message("page.methods_cut_range", resamples=subject.plan.inference.resamples)


def _paired(subject: Subject, record: Comparison, metrics: list[Metric]) -> Iterator[Message]:
    pairs = (*record.pairs, *record.group_pairs)
    tests = (
        (f"method.test_{difference.p_method}", metric.id)
        for pair in pairs
        for metric in metrics
        if (difference := pair.differences.get(metric.id)) and difference.p_method
    )
    yield Message("page.methods_paired")
    yield from _intervals(subject, "page.methods_differences", (pair.differences for pair in pairs), metrics)
    yield from _uses(subject, "page.methods_tests", tests)
    if len(record.evaluations) > 2:
        yield Message("page.methods_holm")
    if record.group_pairs:
        yield Message("page.methods_paired_groups", columns=list(record.group_pairs[0].group or ()))


def _draws(subject: Subject, said: Iterable[Message]) -> Iterator[Message]:
    """What was drawn and how often, if a method that was named makes draws."""
    uses = " ".join(each.facts.get("uses", "") for each in said)
    named = [method for method in _DRAWN_METHODS if subject.say(f"method.{method}") in uses]
    yield from (Message(f"page.methods_of_{method}") for method in ("jeffreys", "gamma") if method in named)
    if named:
        yield Message("page.methods_resamples", resamples=subject.plan.inference.resamples)


def _requirements(subject: Subject) -> Iterator[Message]:
    plan = subject.plan
    if plan.requirements:
        key = "page.methods_required" + "_point" * (plan.inference.interval == "none")
        yield Message(key, rules=[rule.text for rule in plan.requirements])
        if subject.is_comparison:
            yield Message("page.methods_required_difference")
        if plan.require_each_group:
            yield Message("page.methods_required_groups")


def _estimates(subject: Subject, evaluations: list[Evaluation]) -> Iterator[Message]:
    plan, record, metrics = subject.plan, subject.report.record, reported_metrics(subject)
    moving = [metric for metric in metrics if metric.depends_on_prevalence]
    # The goal's own metric, such as a cost, may be among the achieved figures alone.
    achieved = [record.achieved] if isinstance(record, Choice) and record.achieved else []
    own = [each.sample.metrics for each in evaluations] + ([] if plan.prevalences else achieved)
    yield from _intervals(subject, "page.methods_intervals", own, metrics)
    if plan.prevalences and moving:
        yield Message("page.methods_restated", prevalences=plan.prevalences)
        restated = [at.metrics for each in evaluations for at in each.at_prevalence] + achieved
        yield from _intervals(subject, "page.methods_restated_intervals", restated, moving)
    if isinstance(record, Comparison):
        yield from _paired(subject, record, metrics)
    elif groups := evaluations[0].groups:
        yield Message("page.methods_groups", columns=list(groups[0].name))
        differences = (at.differences for group in groups for at in group.at_prevalence or (group.sample,))
        brief = evaluation_view.brief_metrics(evaluations[0])
        yield from _intervals(subject, "page.methods_differences", differences, brief)
    if evaluations[0].groups and plan.prevalences and moving:
        yield Message("page.methods_groups_restated")


def _sentences(subject: Subject) -> Iterator[Message]:
    record = subject.report.record
    if isinstance(record, Scenario):
        facts = {"test": record.test, "population": record.population, "prevalences": subject.plan.prevalences}
        yield Message("page.methods_scenario", **facts)
        if record.rule:
            yield Message(f"page.methods_{record.rule}", first=record.parts[0], second=record.parts[1])
        yield Message("page.methods_software", version=__version__)
        return
    evaluations = [test.evaluation for test in subject.tests if test.evaluation]
    yield from _design(subject, evaluations)
    yield from _cuts(subject)
    estimates = list(_estimates(subject, evaluations))
    yield from estimates
    yield from _draws(subject, estimates)
    yield from _requirements(subject)
    yield Message("page.methods_software_seed", version=__version__, seed=subject.plan.inference.seed)


def methods_paragraph(subject: Subject) -> str:
    lang = subject.report.lang
    return ("" if lang == "ja" else " ").join(each.text(lang) for each in _sentences(subject))
