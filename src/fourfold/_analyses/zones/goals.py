"""The rules of a rule-out cut and a rule-in cut, as goals for the search of one cut."""

from dataclasses import dataclass, replace

from fourfold._analyses.cuts.goal import Goal
from fourfold._analyses.zones.bands import Decision
from fourfold._core.errors import refusal
from fourfold._core.metrics.catalogue import AGREEMENT, METRICS
from fourfold._core.metrics.rules import Rule
from fourfold._core.summaries.cells import Cells, Population
from fourfold._stats.guarantee import target_of
from fourfold._words.message import OptionName

# One good test at a strict cut and at a loose one. They mirror each other, so a balanced metric prefers neither.
_STRICT, _LOOSE = Cells(100.0, 900.0, 1.0, 999.0), Cells(999.0, 1.0, 900.0, 100.0)


@dataclass(frozen=True)
class TwoGoals:
    rule_out: tuple[Rule, ...]
    rule_in: tuple[Rule, ...]
    population: Population
    guarantee: float | None = None
    seed: int = 0

    def check(self) -> None:
        """A rule that only gets easier in the direction of the search would give the very last score."""
        for option, other, rules in (("rule_out", "rule_in", self.rule_out), ("rule_in", "rule_out", self.rule_in)):
            for rule in rules:
                if rule.metric.formula is None:
                    raise refusal("error.not_a_rule_of_a_cut", option=OptionName(option), rule=rule.text)
                if rule.metric in AGREEMENT:
                    raise refusal("error.needs_agreement", metric=rule.metric.id)
                if self.guarantee is not None:
                    target_of(rule)
                gain = (rule.metric.of(_STRICT) - rule.metric.of(_LOOSE)) * (1 if rule.at_least else -1)
                if gain * (1 if option == "rule_out" else -1) > 1e-9:
                    raise refusal(f"error.reversed_{option}", rule=rule.text, other=OptionName(other, rule.text))

    @property
    def one_cut(self) -> Goal:
        """Of a cut that is to serve both."""
        rules = (*self.rule_out, *self.rule_in)
        return Goal(METRICS["youden"], True, rules, self.population, self.guarantee, self.seed)

    def each(self) -> dict[Decision, Goal]:
        """The fewest positive calls that rule out safely, and the most that rule in. They share the risk."""
        wanted: dict[Decision, tuple[Rule, ...]] = {"rule_out": self.rule_out, "rule_in": self.rule_in}
        asked = {decision: rules for decision, rules in wanted.items() if rules}
        calling = replace(self.one_cut, objective=METRICS["positive_rate"]).shared(len(asked))
        return {
            decision: replace(calling, maximize=decision == "rule_in", constraints=rules)
            for decision, rules in asked.items()
        }
