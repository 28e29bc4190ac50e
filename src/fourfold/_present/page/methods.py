"""A methods paragraph, written from what was actually done."""

from collections.abc import Iterable, Iterator

from fourfold._analyses.comparison import Comparison
from fourfold._analyses.evaluation import Evaluation
from fourfold._analyses.records import Metrics
from fourfold._analyses.scenario import Scenario
from fourfold._analyses.threshold import Choice
from fourfold._core.catalogue import Metric
from fourfold._present.charts.datasets import goal_metrics
from fourfold._present.charts.subject import Subject
from fourfold._present.views import comparison as comparison_view
from fourfold._present.views import evaluation as evaluation_view
from fourfold._version import __version__
from fourfold._words.message import Message


def reported_metrics(subject: Subject) -> list[Metric]:
    record, evaluation = subject.report.record, subject.tests[0].evaluation
    if isinstance(record, Comparison):
        return comparison_view.shown_metrics(record)
    if isinstance(record, Choice):
        return list(dict.fromkeys((*goal_metrics(subject), *evaluation_view.brief_metrics(record.evaluation))))
    return evaluation_view.shown_metrics(evaluation) if evaluation else []


def _intervals(subject: Subject, key: str, tables: Iterable[Metrics], metrics: Iterable[Metric]) -> Iterator[Message]:
    wanted = [metric.id for metric in metrics]
    by_method: dict[str, dict[str, None]] = {}
    for table in tables:
        for name in wanted:
            if name in table and (method := table[name].method):
                by_method.setdefault(method, {})[name] = None
    uses = [
        Message("page.method_for", method=Message(f"method.{method}"), metrics=list(names)).text(subject.report.lang)
        for method, names in by_method.items()
    ]
    if uses:
        yield Message(key, level=subject.plan.inference.level, uses=subject.say("page.between_methods").join(uses))


def _design(subject: Subject, evaluation: Evaluation) -> Iterator[Message]:
    plan, evidence = subject.plan, evaluation.evidence
    positives, negatives = evidence.class_masses
    key = "page.methods_agreement" if plan.agreement else "page.methods_reference"
    yield Message(key, used=evidence.rows.used, positives=positives.rows, negatives=negatives.rows)
    if evidence.rows.read > evidence.rows.used:
        yield Message("page.methods_left_out", rows=evidence.rows)
    if evaluation.indeterminate:
        handling = Message(f"view.handled_{subject.report.provenance.indeterminate_as}")
        yield Message("page.methods_indeterminate", handling=handling)
    if plan.case_control:
        yield Message("page.methods_case_control")
    if positives.weight is not None:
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
        if goal.objective.id == "cost" and goal.objective.formula:
            yield Message("page.methods_cost", formula=goal.objective.formula.text())
        if goal.guarantee:
            yield Message("page.methods_guarantee", confidence=goal.guarantee)
        if record.status != "found":
            yield Message(f"page.methods_{record.status}")
    if cuts := subject.cuts():
        yield Message("page.methods_cut", cuts=subject.say("page.between_methods").join(cuts))
    if isinstance(record, Choice) and record.held_out:
        yield Message("page.methods_held_out")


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
        yield Message("page.methods_paired")
        yield from _intervals(subject, "page.methods_differences", (pair.differences for pair in record.pairs), metrics)
        if len(evaluations) > 2:
            yield Message("page.methods_holm")
    elif groups := evaluations[0].groups:
        yield Message("page.methods_groups", columns=list(groups[0].name))
        differences = (at.differences for group in groups for at in group.at_prevalence or (group.sample,))
        brief = evaluation_view.brief_metrics(evaluations[0])
        yield from _intervals(subject, "page.methods_differences", differences, brief)
    if plan.inference.interval == "bootstrap":
        yield Message("page.methods_resamples", resamples=plan.inference.resamples)
    if plan.requirements:
        key = "page.methods_required" + "_point" * (plan.inference.interval == "none")
        yield Message(key, rules=[rule.text for rule in plan.requirements])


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
    yield from _design(subject, evaluations[0])
    yield from _cuts(subject)
    yield from _estimates(subject, evaluations)
    yield Message("page.methods_software_seed", version=__version__, seed=subject.plan.inference.seed)


def methods_paragraph(subject: Subject) -> str:
    lang = subject.report.lang
    return ("" if lang == "ja" else " ").join(each.text(lang) for each in _sentences(subject))
