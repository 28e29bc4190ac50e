"""From a function's keywords to what the analyses are asked for."""

from fourfold._analyses.cuts.goal import Goal
from fourfold._analyses.plan import Plan
from fourfold._api.options import (
    Options,
    confidence,
    inference_of,
    listed,
    optional,
    prevalences,
    refuse_together,
    require_all,
)
from fourfold._core.errors import refusal
from fourfold._core.metrics.catalogue import AGREEMENT, Metric, expected_cost
from fourfold._core.metrics.names import find_metric
from fourfold._core.metrics.rules import parse_rule
from fourfold._core.spelling import name_key, number, proportion
from fourfold._core.summaries.cells import Population
from fourfold._stats.guarantee import target_of
from fourfold._words.message import OptionName
from fourfold._words.texts import LANGUAGES, term

GOAL_KEYWORDS = ("maximize", "minimize", "subject_to", "guarantee", "cost_fn", "cost_fp")


def plan_of(options: Options, *, on_differences: bool = False) -> Plan:
    plan = Plan(
        tuple(map(find_metric, listed(options.get("metrics")))),
        prevalences(options.get("prevalence")),
        inference_of(options),
        bool(options.get("case_control")),
        bool(options.get("agreement")),
        optional(proportion, options.get("min_specificity"), "min_specificity"),
        tuple(parse_rule(rule, "require", on_difference=on_differences) for rule in listed(options.get("require"))),
        bool(options.get("require_each_group")),
    )
    if plan.min_specificity == 1:
        raise refusal(
            "error.not_inside_proportion", option=OptionName("min_specificity"), value=options["min_specificity"]
        )
    if plan.agreement and plan.prevalences:
        raise refusal("error.agreement_has_no_prevalence")
    if plan.require_each_group:
        require_all(by=options.get("by"), require=plan.requirements or None)
    return plan


def _objective(name: object, options: Options) -> Metric:
    costs = {keyword: options.get(keyword) for keyword in ("cost_fn", "cost_fp")}
    if name_key(str(name)) not in (
        name_key(each) for lang in LANGUAGES for each in ("cost", *term("cost", lang)["names"])
    ):
        if any(cost is not None for cost in costs.values()):
            raise refusal("error.costs_unused")
        return find_metric(name)
    require_all(**costs)
    miss, false_alarm = (number(cost, keyword) for keyword, cost in costs.items())
    if min(miss, false_alarm) < 0 or not 0 < miss + false_alarm < 1e100:
        raise refusal("error.bad_costs")
    return expected_cost(miss, false_alarm)


def goal_of(options: Options, plan: Plan) -> Goal:
    maximize, minimize = options.get("maximize"), options.get("minimize")
    refuse_together(maximize=maximize, minimize=minimize)
    if maximize is None and minimize is None:
        raise refusal("error.no_goal")
    if len(plan.prevalences) > 1:
        raise refusal("error.one_prevalence")
    objective = _objective(minimize if maximize is None else maximize, options)
    constraints = tuple(parse_rule(rule, "subject_to") for rule in listed(options.get("subject_to")))
    for metric in (objective, *(rule.metric for rule in constraints)):
        if metric.formula is None:
            raise refusal("error.not_from_counts", metric=metric.id)
        if metric in AGREEMENT and not plan.agreement:
            raise refusal("error.needs_agreement", metric=metric.id)
        if metric.depends_on_prevalence and plan.case_control and not plan.prevalences:
            raise refusal("error.needs_prevalence", metric=metric.id)
    guarantee = optional(confidence, options.get("guarantee"), "guarantee")
    if guarantee is not None:
        require_all(subject_to=constraints or None)
        for rule in constraints:
            target_of(rule)
    population = Population(*plan.prevalences)
    return Goal(objective, maximize is not None, constraints, population, guarantee, plan.inference.seed)
