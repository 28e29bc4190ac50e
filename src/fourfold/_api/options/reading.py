"""What the cells mean, and the way from the options to a study."""

import os
import sys
import warnings
from dataclasses import replace
from functools import partial
from typing import Any

from fourfold._analyses.findings.samples import row_findings
from fourfold._api.columns import column_ref, column_refs
from fourfold._api.declaring import Option, as_given, column, many, one_of, option, switch
from fourfold._api.options.files import Files
from fourfold._api.options.planning import Gathered
from fourfold._api.values import Column, Labels, Whole
from fourfold._core import limits
from fourfold._core.errors import FourfoldWarning, refusal
from fourfold._core.provenance import Provenance
from fourfold._core.spelling import whole_number
from fourfold._core.summaries.additive import ConfusionMatrix, ScoreTable, evidence_of, study_of
from fourfold._core.summaries.evidence import Study, default_threshold
from fourfold._inputs.collecting.study import AS_ASKED
from fourfold._inputs.formats.series import text_of
from fourfold._inputs.reading import Source
from fourfold._inputs.request import (
    TEST_ROLES,
    ColumnRef,
    IndeterminateChoice,
    LabelFlags,
    MissingChoice,
    Request,
    RuleChoice,
)
from fourfold._words.message import OptionName


def label(value: Any, name: str) -> str:
    return text_of(value.item() if getattr(value, "ndim", None) == 0 else value)


def warn(text: str) -> None:
    """At the caller's own line."""
    depth = 1
    while (frame := sys._getframe(depth)).f_back and frame.f_globals.get("__name__", "").startswith("fourfold."):
        depth += 1
    warnings.warn(text, FourfoldWarning, stacklevel=depth + 1)


class Reading(Files):
    """Every column option that a call declares is read, in the role of its name."""

    positive: Option[Labels, tuple[str, ...]] = many(label)
    negative: Option[Labels, tuple[str, ...]] = many(label)
    indeterminate: Option[Labels, tuple[str, ...]] = many(label)
    missing_value: Option[Labels, tuple[str, ...]] = many(label)
    below_range: Option[Labels, tuple[str, ...]] = many(label)
    above_range: Option[Labels, tuple[str, ...]] = many(label)
    missing: Option[MissingChoice, MissingChoice] = one_of(MissingChoice, "drop")
    indeterminate_as: Option[IndeterminateChoice, IndeterminateChoice] = one_of(IndeterminateChoice, "exclude")
    count: Option[Column, Any] = column()
    truth_file: Option[Any, Any] = as_given("input")
    id: Option[Column, Any] = column()
    lower_is_positive: Option[bool, bool] = switch()
    bins: Option[Whole, int | None] = option(partial(whole_number, least=2, most=limits.BINS))

    def columns(self, role: str) -> tuple[ColumnRef, ...]:
        """A number, where an option takes one in place of a column, is none."""
        value, has_data = getattr(self, role), self.data is not None
        if value is None or (isinstance(value, float) and value is not self.given[role]):
            return ()
        if self.options[role].is_repeatable:
            return column_refs(value, has_data, role)
        return tuple(filter(None, [column_ref(value, has_data, role)]))

    def source(self, **changes: Any) -> Source:
        """`changes` are fields of the `Request`. With no test named, each kind is looked for by its header."""
        self.refuse_together(*TEST_ROLES)
        kinds: list[Any] = [kind for kind in TEST_ROLES if kind in self.options]
        named = [kind for kind in kinds if kind in self.given]
        if self.data is None and not (named and ("truth" in self.given or changes.get("needs_truth") is False)):
            if isinstance(truth := self.given.get("truth"), str | os.PathLike):
                raise refusal("error.name_without_data", name=truth)
            key = "error.no_data-evaluate" if "predicted" in kinds and "tp" in self.options else "error.no_data"
            raise refusal(key, options=[OptionName(each) for each in named or kinds])
        first = ("truth", *TEST_ROLES, "by", "count", "weight", "cluster")
        roles = [role for role in dict.fromkeys((*first, *self.options)) if role in self.given]
        request = Request(
            self.command_name if hasattr(self, "operands") else "evaluate",
            tuple(each for role in roles if self.options[role].kind == "column" for each in self.columns(role)),
            tuple(named or kinds),
            LabelFlags(
                self.positive, self.negative, self.indeterminate, self.missing_value, self.below_range, self.above_range
            ),
            self.missing if "missing" in self.given else None,
            self.indeterminate_as,
            self.lower_is_positive,
            self.bins,
            file=self.file_options,
            lang=self.language,
            truth_file=self.truth_file,
        )
        if self.truth_file is not None and any(each.header is None for each in request.of("truth", "id")):
            raise refusal("error.truth_file_needs_names")
        source = Source(self.data, replace(request, **changes))
        self.protect(source.origins)
        return source

    def as_sampled(self, study: Study, request: Request) -> Study:
        """A call that takes weights says what `missing="reweight"` does."""
        if self.missing == "reweight":
            raise refusal(
                "error.not_a_choice", option=OptionName("missing"), value="reweight", choices=["drop", "error"]
            )
        return study

    def read(self, source: Source, *, may_be_empty: bool = False) -> tuple[Study, Provenance]:
        study, provenance = source.read(may_be_empty=may_be_empty)
        if not (study.rows.used or may_be_empty):
            has_sheet = any(origin.sheet for origin in provenance.origins)
            raise refusal("error.no_usable_rows" + "-sheet" * has_sheet, rows=study.rows)
        study = self.as_sampled(study, source.request)
        doubts = (each for each in provenance.doubts if each.code not in AS_ASKED)
        if messages := (*doubts, *(each.message for each in row_findings(study.rows))):
            warn(" ".join(message.text(self.language, OptionName.as_keyword) for message in messages))
        return study, provenance

    def gather(self, truth: object, threshold: float | None = None, source: Source | None = None) -> Gathered:
        """One test's evidence: from the rows, or from `truth` if that is a summary."""
        if isinstance(truth, ConfusionMatrix | ScoreTable):
            self._refuse_what_needs_rows(truth)
            gathered = Gathered(evidence_of(truth), study_of(truth) if isinstance(truth, ConfusionMatrix) else None)
        else:
            source = source or self.source(threshold=threshold)
            study, provenance = self.read(source)
            gathered = Gathered(study.evidence(), study, provenance, source)
        evidence = gathered.evidence
        return gathered._replace(evidence=evidence.at(default_threshold(evidence.kind, threshold)))

    def _refuse_what_needs_rows(self, summary: ConfusionMatrix | ScoreTable) -> None:
        agreed = ("truth", "lang", "lower_is_positive" if getattr(summary, "lower_is_positive", False) else "")
        for name, value in self.given.items():
            declared = self.options[name]
            is_column = declared.kind == "column" and (getattr(self, name) is value or self.columns(name))
            is_default = isinstance(value, str) and value == declared.default
            if (name in JoinedCalls.options or is_column or name == "errors") and name not in agreed and not is_default:
                raise refusal("error.not_for_summaries", option="FILE" if name == "data" else OptionName(name))


class JoinedCalls(Reading):
    """Several columns of calls as one test. The call declares `predicted` as repeatable."""

    rule: Option[RuleChoice, RuleChoice | None] = one_of(RuleChoice)

    def columns(self, role: str) -> tuple[ColumnRef, ...]:
        if role != "predicted" or self.rule or (value := self.given.get(role)) is None:
            return super().columns(role)
        # Without a rule, a list is one column's values, unless it can only be of names.
        is_words = self.data is not None and isinstance(value, list | tuple) and {*map(type, value)} == {str}
        if is_words and len(set(value)) == len(value):
            if len(value) > 1:
                raise refusal("error.calls_need_rule")
            value = value[0]
        return tuple(filter(None, [column_ref(value, self.data is not None, role)]))

    def source(self, **changes: Any) -> Source:
        if self.rule and len(self.columns("predicted")) > limits.MODELS:
            raise refusal("error.two_tests_needed", limit=limits.MODELS)
        return super().source(rule=self.rule, **changes)
