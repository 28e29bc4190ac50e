"""`choose_threshold`."""

from dataclasses import KW_ONLY, replace
from typing import Any

from fourfold._analyses.cuts.curve import with_cut_table
from fourfold._analyses.plan import Plan
from fourfold._analyses.questions.group_thresholds import choose_each
from fourfold._analyses.questions.threshold import choose
from fourfold._analyses.zones.two_cuts import choose_two
from fourfold._api.command import Command
from fourfold._api.declaring import Option, column, switch
from fourfold._api.options.design import Design
from fourfold._api.options.goal import Goals
from fourfold._api.options.output import Charts, CutTable
from fourfold._api.options.planning import ScoreIntervals
from fourfold._api.options.population import FieldPrevalence, OnePrevalence
from fourfold._api.options.reading import Reading
from fourfold._api.options.zones import TwoRules
from fourfold._api.public import public
from fourfold._api.threshold_result import EXIT_STATUSES as EXIT_STATUSES
from fourfold._api.threshold_result import GroupThresholdsResult, ThresholdResult
from fourfold._api.two_cuts_result import TwoCutsResult
from fourfold._api.values import Column
from fourfold._core.errors import refusal
from fourfold._core.summaries.additive import ScoreTable
from fourfold._words.message import OptionName


class ChooseThreshold(
    Command[ThresholdResult],
    Goals,
    TwoRules,
    FieldPrevalence,
    OnePrevalence,
    ScoreIntervals,
    Design,
    Reading,
    Charts,
    CutTable,
    kw_only=False,
):
    """The cut that best meets a goal at the `prevalence` where the test will be used.

    With `guarantee=0.95`, the constraints in `subject_to` hold in the population with that confidence.
    `rule_out` and `rule_in` ask for two cuts with a grey zone between them.
    With `by` and `each_group=True`, each group gets a cut of its own. `truth` may be a `ScoreTable`.

    Returns
    -------
    ThresholdResult

    Examples
    --------
    >>> tumours = {"data": ff.example(), "positive": "malignant"}
    >>> cut = ff.choose_threshold("diagnosis", "prob", maximize="specificity", subject_to="recall>=95%", **tumours)
    >>> cut.status, cut["recall"] >= 0.95
    ('found', True)
    """

    operands = ("data",)

    truth: Option[Column | ScoreTable, Any] = column()
    score: Option[Column, Any] = column()
    _: KW_ONLY
    probability: Option[Column, Any] = column()
    each_group: Option[bool, bool] = switch()
    case_control: Option[bool, bool] = switch()

    def plan(self) -> Plan:
        if self.each_group:
            self.require_all("by")
            self.refuse_together("each_group", "table")
        return replace(super().plan(), case_control=self.case_control)

    def run(self) -> ThresholdResult:
        plan = self.plan()
        if self.has_two_rules:
            self.two_goals(plan, self.guarantee)
        else:
            self.goal(plan)
        gathered = self.gather(self.truth)
        plan = self.fitted(plan, gathered)
        evidence, study, provenance = gathered[:3]
        if evidence.ranking is None:
            raise refusal("error.flags_needed", options=[OptionName("score")])
        if self.each_group and study:
            return self.deliver(GroupThresholdsResult, choose_each(study, self.goal(plan), plan), provenance)
        # Scores in their first order are needed for subgroups alone, and are half of the memory.
        study = study if study and study.grouping else None
        del gathered
        evidence = replace(evidence, calls=None, threshold=None)
        if self.has_two_rules:
            return self.deliver(TwoCutsResult, choose_two(evidence, self.two_goals(plan, self.guarantee)), provenance)
        record = choose(evidence, self.goal(plan), plan, study)
        if self.table:
            record = replace(record, evaluation=with_cut_table(record.evaluation))
        return self.deliver(ThresholdResult, record, provenance)


choose_threshold = public(ChooseThreshold)
