"""Bands of a score, and the rules of the two cuts around a grey zone."""

import math
import re
from dataclasses import replace
from typing import Literal

from fourfold._analyses.plan import Plan
from fourfold._analyses.zones.bands import MOST_ZONES
from fourfold._analyses.zones.goals import TwoGoals
from fourfold._api.call import Options
from fourfold._api.declaring import Option, many
from fourfold._api.options.planning import Gathered, Planning
from fourfold._api.values import Names, Numbers, listed
from fourfold._core.errors import refusal
from fourfold._core.metrics.rules import Rule, parse_rule
from fourfold._core.spelling import folded, number
from fourfold._words.message import OptionName

Edges = tuple[float, ...] | Literal["each"]
# What is left of 1,000 once it is split at its comma.
_THOUSANDS = re.compile(r"0\d\d")
_OF_ONE_CUT = ("maximize", "minimize", "subject_to", "by", "each_group", "table", "cost_fn", "cost_fp", "require")


def _edges(value: object, name: str) -> Edges:
    texts = [
        part.strip() for each in listed(value) if isinstance(each, str) for part in re.split("[,、]", folded(each))
    ]
    parts = [*texts, *(each for each in listed(value) if not isinstance(each, str))]
    if parts == ["each"]:
        return "each"
    is_clear = all(text and text != "each" and not _THOUSANDS.fullmatch(text) for text in texts)
    edges = sorted({number(part, name) for part in parts}) if is_clear else []
    if not edges or len(edges) < len(parts) or not all(map(math.isfinite, edges)):
        raise refusal("error.bad_zones", value=",".join(map(str, listed(value))))
    if len(edges) >= MOST_ZONES:
        raise refusal("error.too_many_zones", edges=len(edges), limit=MOST_ZONES)
    return tuple(edges)


class Zones(Planning):
    zones: Option[Numbers, Edges | None] = Option(_edges, is_repeatable=True)

    def plan(self) -> Plan:
        return replace(super().plan(), zones=self.zones)

    def fitted(self, plan: Plan, gathered: Gathered) -> Plan:
        ranking, provenance = gathered.evidence.ranking, gathered.provenance
        if ranking and provenance and isinstance(self.zones, tuple):
            provenance.check_cuts(self.zones, lower_is_positive=ranking.lower_is_positive)
        return super().fitted(plan, gathered)


class TwoRules(Options):
    rule_out: Option[Names, tuple[Rule, ...]] = many(parse_rule)
    rule_in: Option[Names, tuple[Rule, ...]] = many(parse_rule)

    @property
    def has_two_rules(self) -> bool:
        return bool(self.rule_out or self.rule_in)

    def two_goals(self, plan: Plan, guarantee: float | None) -> TwoGoals:
        if others := [OptionName(name) for name in _OF_ONE_CUT if name in self.given]:
            raise refusal("error.not_with_two_cuts", options=others)
        return TwoGoals(self.rule_out, self.rule_in, plan, guarantee)
