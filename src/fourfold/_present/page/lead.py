"""The answer in plain words, with which the page begins."""

import math
from collections.abc import Iterator, Mapping, Sequence

from fourfold._analyses.questions.comparison import Comparison
from fourfold._analyses.questions.threshold import Choice
from fourfold._core.metrics.catalogue import METRICS
from fourfold._present.charts.subject import DrawnTest, Subject
from fourfold._present.document import Block, Bullets
from fourfold._present.text_parts import estimate_text
from fourfold._present.views.threshold import goal_text

_VERDICTS = ("clear_difference", "no_clear_difference")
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
_MOST_ANSWERS = 4


def _performance(subject: Subject, test: DrawnTest) -> Iterator[str]:
    if test.cells:
        shares = {"caught": METRICS["sensitivity"].of(test.cells), "cleared": METRICS["specificity"].of(test.cells)}
        known = "_".join(name for name, share in shares.items() if not math.isnan(share))
        if known:
            opening = subject.say("page.opening_observed" if test.evaluation else "page.opening_stated")
            yield subject.say(f"page.lead_{known}" + "_agreement" * subject.plan.agreement, opening=opening, **shares)
    elif test.evaluation and (auc := test.evaluation.sample.metrics.get("auc")) and not math.isnan(auc.value):
        yield subject.say("page.lead_auc", share=auc.value, auc=estimate_text(subject.report, "auc", auc))


def _requirements(subject: Subject) -> Iterator[str]:
    record = subject.report.record
    gated = record if isinstance(record, Comparison) else subject.tests[0].evaluation
    for each in gated.requirements if gated else ():
        yield subject.say("page.lead_requirement", rule=each.rule.text, verdict=subject.say(f"view.{each.status}"))


def _answers(subject: Subject, findings: Mapping[str, str]) -> Iterator[str]:
    """Findings of one sort lead all together or not at all, since a choice among them could mislead."""
    record = subject.report.record
    codes = _VERDICTS if subject.is_comparison else _OF_A_POPULATION
    leading = [text for text, code in findings.items() if code in codes]
    leading = leading if len(leading) <= _MOST_ANSWERS else []
    if isinstance(record, Choice):
        is_found = record.status == "found"
        yield subject.say("page.lead_cut", cuts=subject.cuts()) if is_found else subject.say(f"view.{record.status}")
    if not subject.is_comparison:
        yield from _performance(subject, subject.tests[0])
    elif not leading and len(subject.tests) <= _MOST_ANSWERS:
        for test in subject.tests:
            yield from (subject.say("view.about", subject=test.name, text=each) for each in _performance(subject, test))
    yield from leading
    yield from _requirements(subject)
    yield from (text for text, code in findings.items() if code in _DOUBTS)


def lead(subject: Subject, document: Sequence[Block]) -> tuple[list[str], list[str]]:
    """The answer, and what else the document tells its reader."""
    report = subject.report
    said = {item for block in document if isinstance(block, Bullets) for item in block.items}
    findings = {text: each.message.code for each in report.findings if (text := report.sentence(each)) in said}
    answers = list(_answers(subject, findings))
    goal = [goal_text(report, subject.goal)] if subject.goal else []
    return answers, goal + [text for text in findings if text not in answers]
