"""The population in which the test will be used."""

import re
from dataclasses import replace

from fourfold._analyses.plan import Plan
from fourfold._api.declaring import Option, many
from fourfold._api.options.planning import Planning
from fourfold._api.values import Numbers, inner_proportion
from fourfold._core.errors import refusal
from fourfold._core.spelling import folded, whole_number
from fourfold._core.summaries.cells import Population
from fourfold._stats.counted import CountedPrevalence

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
        return tuple({each.prevalence: each for each in self.prevalence}.values())

    def plan(self) -> Plan:
        return replace(super().plan(), stated=self.stated)


class OnePrevalence(Prevalences):
    prevalence: Option[Numbers, tuple[Population, ...]] = replace(many(stated_population), is_repeatable=False)

    @property
    def stated(self) -> tuple[Population, ...]:
        if len(stated := super().stated) > 1:
            raise refusal("error.one_prevalence")
        return stated


class FieldPrevalence(Planning):
    """For `evaluate` and `threshold`."""
