"""How the rows were sampled."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from fourfold._analyses.designs.missing import could_turn, lopsided, unverified_indeterminate
from fourfold._analyses.designs.reweighting import Strata, reweighted
from fourfold._analyses.plan import Plan
from fourfold._api.declaring import Option, column
from fourfold._api.options.planning import Gathered, Planning
from fourfold._api.options.reading import Reading
from fourfold._api.values import Column
from fourfold._core.summaries.evidence import Study, default_threshold
from fourfold._inputs.request import Request
from fourfold._words.message import Message


class Weights(Reading):
    weight: Option[Column, Any] = column()
    strata: Option[Column, Any] = column(repeatable=True)

    def thresholds(self, study: Study, request: Request) -> Sequence[float | None]:
        """Those that were given, one for each test."""
        return [default_threshold(study.kind, request.threshold)]

    def as_sampled(self, study: Study, request: Request) -> Study:
        if self.missing == "reweight":
            study, vars(self)["_strata"] = reweighted(study, self.thresholds(study, request), self.indeterminate_as)
        return study


class Design(Planning, Weights):
    by: Option[Column, Any] = column(repeatable=True)
    cluster: Option[Column, Any] = column()

    def fitted(self, plan: Plan, gathered: Gathered) -> Plan:
        study, source = gathered.study, gathered.source
        if study is None or source is None:
            return super().fitted(plan, gathered)
        strata: Strata | None = vars(self).pop("_strata", None)
        thresholds, notes = self.thresholds(study, source.request), list[Message]()
        if strata:
            notes.append(Message("finding.reweighted", rows=study.rows.stood_for, heaviest=float(strata.factors.max())))
        elif study.strata and study.cases.frequencies.weight is None and self.missing != "reweight":
            notes.append(Message("finding.strata_unused"))
        tilts = tuple(lopsided(study, thresholds, strata))
        plan = super().fitted(replace(plan, notes=(*tilts, *notes, *plan.notes)), gathered)
        is_accepted = self.missing == "drop" and "missing" in self.given
        if plan.stated and (note := unverified_indeterminate(study, is_stood_for=bool(strata))):
            moved = (each.text for each in plan.requirements if each.metric.depends_on_prevalence and not is_accepted)
            plan = replace(plan, notes=(note, *plan.notes), unsettled=tuple(moved))
        if is_accepted:
            return plan
        # A slight tilt is worth a word only where a verdict could turn on it.
        slight = () if tilts or not plan.requirements else (*lopsided(study, thresholds, strata, however_slight=True),)
        turning = [
            each.text
            for each in plan.requirements
            if (tilts or slight) and could_turn(each, study, thresholds[0], plan, is_stood_for=bool(strata))
        ]
        if not (tilts or turning):
            return plan
        return replace(plan, is_lopsided=True, notes=(*slight, *plan.notes), unsettled=(*plan.unsettled, *turning))
