"""How predicted probabilities are judged."""

from dataclasses import replace

from fourfold._analyses.plan import Plan
from fourfold._api.declaring import Option, switch
from fourfold._api.options.planning import Gathered, Planning
from fourfold._core.errors import refusal
from fourfold._core.summaries.cells import SAMPLE


class Risks(Planning):
    shift_probabilities: Option[bool, bool] = switch()

    def plan(self) -> Plan:
        if self.shift_probabilities and not self.given.keys() & {"prevalence", "prevalence_from"}:
            raise refusal("error.shift_needs_prevalence")
        return super().plan()

    def fitted(self, plan: Plan, gathered: Gathered) -> Plan:
        if self.shift_probabilities:
            if gathered.evidence.kind != "probability":
                raise refusal("error.shift_needs_probability")
            plan = replace(plan, shift_from=SAMPLE.prevalence_of(*gathered.evidence.class_totals))
        return super().fitted(plan, gathered)
