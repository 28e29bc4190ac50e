"""The population in which the test will be used."""

import re
from dataclasses import replace
from typing import Any

from fourfold._analyses.plan import Plan
from fourfold._api.declaring import Option, as_given, many
from fourfold._api.options.files import Files
from fourfold._api.options.planning import Gathered, Planning
from fourfold._api.values import Numbers, inner_proportion
from fourfold._core.errors import refusal
from fourfold._core.provenance import Provenance
from fourfold._core.spelling import folded, whole_number
from fourfold._core.summaries.cells import Population
from fourfold._stats.counted import CountedPrevalence
from fourfold._words.message import Message

_COUNTED = (
    re.compile(r"(?P<cases>[\d,]+) ?(?:out )?of ?(?P<tested>[\d,]+)"),
    re.compile(r"(?P<tested>[\d,]+) ?[人例件名個]?中 ?(?P<cases>[\d,]+) ?[人例件名個]?"),
)


def stated_population(value: object, name: str) -> Population:
    """A proportion is exact. "15 of 500" was counted, and carries its doubt."""
    for spelling in _COUNTED if isinstance(value, str) else ():
        if found := spelling.fullmatch(folded(str(value))):
            tested = whole_number(found["tested"], name, 2)
            cases = whole_number(found["cases"], name, 1, tested - 1)
            return Population(cases / tested, doubt=CountedPrevalence(cases, tested))
    return Population(inner_proportion(value, name))


class Prevalences(Planning):
    prevalence: Option[Numbers, tuple[Population, ...]] = many(stated_population)

    @property
    def stated(self) -> tuple[Population, ...]:
        counted = (each for each in self.prevalence if each.doubt)
        return tuple({each.prevalence: each for each in (*self.prevalence, *counted)}.values())

    def plan(self) -> Plan:
        return replace(super().plan(), stated=self.stated)


class OnePrevalence(Prevalences):
    prevalence: Option[Numbers, tuple[Population, ...]] = replace(many(stated_population), is_repeatable=False)

    @property
    def stated(self) -> tuple[Population, ...]:
        if len(stated := super().stated) > 1:
            raise refusal("error.one_prevalence")
        return stated


class FieldPrevalence(Planning, Files):
    """For `evaluate` and `threshold`."""

    prevalence_from: Option[Any, Any] = as_given("input", repeatable=True)

    def plan(self) -> Plan:
        self.refuse_together("prevalence", "prevalence_from")
        # Until the rows are read, this stands for the estimate: a goal or a gate may need some prevalence.
        return replace(super().plan(), stated=(Population(0.5),)) if "prevalence_from" in self.given else super().plan()

    def fitted(self, plan: Plan, gathered: Gathered) -> Plan:
        if self.prevalence_from is None:
            return super().fitted(plan, gathered)
        from fourfold._api.field.estimating import with_estimate

        # First, because the other groups judge at the stated prevalence.
        provenance = gathered.provenance or Provenance()
        plan = with_estimate(plan, self.prevalence_from, gathered.evidence, provenance, self.file_options, self.protect)
        plan = super().fitted(plan, gathered)
        return replace(
            plan, cautions=(*plan.cautions, *[Message("finding.missing_lopsided-validation")] * plan.is_lopsided)
        )
