"""The groups of options that make up a `Plan`."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from fourfold._analyses.plan import Plan
from fourfold._api.call import Options
from fourfold._api.declaring import Option, many, one_of, option, switch
from fourfold._api.values import Names, Number, Whole, confidence, text
from fourfold._core import limits
from fourfold._core.errors import refusal
from fourfold._core.metrics.catalogue import Metric
from fourfold._core.metrics.names import find_metric
from fourfold._core.metrics.rules import parse_rule
from fourfold._core.provenance import Provenance
from fourfold._core.spelling import proportion, whole_number
from fourfold._core.summaries.evidence import Evidence, Study
from fourfold._stats.inference import AucIntervalChoice, Inference, IntervalChoice
from fourfold._words.message import OptionName

if TYPE_CHECKING:
    from fourfold._inputs.reading import Source


class Gathered(NamedTuple):
    """What was read. A summary has no source or provenance, and a table of scores no study."""

    evidence: Evidence
    study: Study | None = None
    provenance: Provenance | None = None
    source: "Source | None" = None


class Planning(Options):
    """Each group adds its part to the plan, and passes it on with `super()`."""

    def plan(self) -> Plan:
        """What the options alone say, so that a mistake in them costs no reading."""
        return Plan()

    def fitted(self, plan: Plan, gathered: Gathered) -> Plan:
        """With what also needs the data."""
        return plan


class Level(Options):
    level: Option[Number, float] = option(confidence, Inference.level)


class Intervals(Level, Planning):
    interval: Option[IntervalChoice, IntervalChoice] = one_of(IntervalChoice, Inference.interval)
    resamples: Option[Whole, int] = option(partial(whole_number, least=100, most=limits.RESAMPLES), Inference.resamples)
    seed: Option[Whole, int] = option(partial(whole_number, most=2**64), Inference.seed)

    @property
    def inference(self) -> Inference:
        return Inference(self.level, self.interval, resamples=self.resamples, seed=self.seed)

    def plan(self) -> Plan:
        return replace(super().plan(), inference=self.inference)


class ScoreIntervals(Intervals):
    auc_interval: Option[AucIntervalChoice, AucIntervalChoice] = one_of(AucIntervalChoice, Inference.auc_interval)

    @property
    def inference(self) -> Inference:
        return replace(super().inference, auc_interval=self.auc_interval)


def named_metric(value: object, name: str) -> Metric:
    return find_metric(value)


def _below_one(value: object, name: str) -> float:
    if (share := proportion(value, name)) == 1:
        raise refusal("error.not_inside_proportion", option=OptionName(name), value=value)
    return share


class PartialArea(Planning):
    min_specificity: Option[Number, float | None] = option(_below_one)

    def plan(self) -> Plan:
        return replace(super().plan(), min_specificity=self.min_specificity)


class Verdicts(PartialArea):
    # Whether the requirements bound differences.
    judges_differences: ClassVar[bool] = False

    metrics: Option[Names, tuple[Metric, ...]] = many(named_metric)
    case_control: Option[bool, bool] = switch()
    agreement: Option[bool, bool] = switch()
    require: Option[Names, tuple[str, ...]] = many(text)
    require_each_group: Option[bool, bool] = switch()

    def plan(self) -> Plan:
        if self.agreement and self.given.keys() & {"prevalence", "prevalence_from"}:
            raise refusal("error.agreement_has_no_prevalence")
        if self.require_each_group:
            self.require_all("by", "require")
        rules = tuple(parse_rule(rule, "require", on_difference=self.judges_differences) for rule in self.require)
        return replace(
            super().plan(),
            metrics=self.metrics,
            case_control=self.case_control,
            agreement=self.agreement,
            requirements=rules,
            require_each_group=self.require_each_group,
        )
