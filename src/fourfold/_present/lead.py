"""The answer in plain words, with which the page begins."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from fourfold._analyses.findings.requirements import Requirement
from fourfold._core.metrics.catalogue import METRICS
from fourfold._present.charts.subject import DrawnTest, Subject
from fourfold._present.document import Block, Bullets
from fourfold._present.report import Report
from fourfold._present.study_parts import goal_text
from fourfold._present.text_parts import estimate_text

_OF_A_POPULATION = ("low_ppv", "low_npv", "predictive_values", "uncertain_predictive_value")
# With these, the answer may not be of the data that were meant, or of any use.
_DOUBTS = (
    "many_missing",
    "count_unused",
    "label_in_doubt",
    "score_reversed",
    "catches_nobody",
    "clears_nobody",
    "held_out_misses",
)
MOST_ANSWERS = 4


def performance(subject: Subject, test: DrawnTest) -> Iterator[str]:
    if test.cells:
        shares = {"caught": METRICS["sensitivity"].of(test.cells), "cleared": METRICS["specificity"].of(test.cells)}
        known = "_".join(name for name, share in shares.items() if not math.isnan(share))
        if known:
            opening = subject.say("page.opening_observed" if test.evaluation else "page.opening_stated")
            yield subject.say(f"page.lead_{known}" + "_agreement" * subject.plan.agreement, opening=opening, **shares)
    elif test.evaluation and (auc := test.evaluation.sample.metrics.get("auc")) and not math.isnan(auc.value):
        yield subject.say("page.lead_auc", share=auc.value, auc=estimate_text(subject.report, "auc", auc))


def verdicts(report: Report[Any], requirements: Sequence[Requirement]) -> Iterator[str]:
    for each in requirements:
        yield report.say("page.lead_requirement", rule=each.rule.text, verdict=report.say(f"view.{each.status}"))


def findings_that_lead(report: Report[Any], codes: Sequence[str] = _OF_A_POPULATION) -> list[str]:
    """Findings of one sort lead all together or not at all, since a choice among them could mislead."""
    leading = list(dict.fromkeys(report.sentence(each) for each in report.findings if each.message.code in codes))
    return leading if len(leading) <= MOST_ANSWERS else []


def opening(report: Report[Any], document: Sequence[Block]) -> tuple[list[str], list[str]]:
    """The answer, and what else the document tells its reader."""
    said = {item for block in document if isinstance(block, Bullets) for item in block.items}
    findings = {text: each.message.code for each in report.findings if (text := report.sentence(each)) in said}
    answers = [*report.lead(), *(text for text, code in findings.items() if code in _DOUBTS)]
    subject = report.subject()
    goal = [goal_text(report, subject.goal)] if subject and subject.goal else []
    return answers, goal + [text for text in findings if text not in answers]
