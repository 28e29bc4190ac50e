"""What a threshold is to achieve."""

from fourfold._analyses.cuts.goal import Goal
from fourfold._analyses.plan import Plan
from fourfold._api.declaring import Option, many, option
from fourfold._api.options.costs import Costs
from fourfold._api.values import Names, Number, confidence, text
from fourfold._core.errors import refusal
from fourfold._core.metrics.catalogue import AGREEMENT
from fourfold._core.metrics.rules import Rule, parse_rule
from fourfold._stats.guarantee import target_of


class Goals(Costs):
    maximize: Option[str, str | None] = option(text)
    minimize: Option[str, str | None] = option(text)
    subject_to: Option[Names, tuple[Rule, ...]] = many(parse_rule)
    guarantee: Option[Number, float | None] = option(confidence)

    @property
    def has_goal(self) -> bool:
        return bool(self.given.keys() & Goals.options.keys() - Costs.options.keys())

    def goal(self, plan: Plan) -> Goal:
        self.refuse_together("maximize", "minimize")
        name = self.minimize if self.maximize is None else self.maximize
        if name is None:
            raise refusal("error.no_goal")
        if len(plan.stated) > 1:
            raise refusal("error.one_prevalence")
        is_estimated = "prevalence_from" in self.given
        objective, rules = self.objective(name), tuple(map(self.priced_rule, self.subject_to))
        for metric in (objective, *(rule.metric for rule in rules)):
            if metric.needs != "calls":
                raise refusal("error.not_from_counts", metric=metric.id)
            if metric in AGREEMENT and not plan.agreement:
                raise refusal("error.needs_agreement", metric=metric.id)
            if metric.depends_on_prevalence and plan.case_control and not (plan.stated or is_estimated):
                raise refusal("error.needs_prevalence", metric=metric.id)
        if self.guarantee is not None:
            self.require_all("subject_to")
            for rule in rules:
                target_of(rule)
        return Goal(
            objective,
            self.maximize is not None,
            rules,
            plan.populations[0],
            self.guarantee,
            plan.inference.seed,
            is_in_doubt=plan.is_in_doubt,
            cost=None if plan.case_control and not plan.stated else plan.cost,
        )
