"""What is the prevalence among these unlabelled rows, and does the validation carry over to them?"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from fourfold._analyses.field.reference import Reference
from fourfold._analyses.field.scale import FEW_ROWS
from fourfold._analyses.records import Finding, finding
from fourfold._core.arrays import Ints
from fourfold._core.estimate import Estimate, with_interval, without_interval
from fourfold._core.provenance import Origin
from fourfold._stats.inference import Inference
from fourfold._stats.mixture.fit import Mixture
from fourfold._words.message import Message

# How often a field that does carry over may be said not to. The test runs a little liberal, so this is under 5%.
FALSE_ALARMS = 0.025


@dataclass(frozen=True)
class Band:
    """Scores from `start`, the more negative end, to `end`; None is no end. `seen` and `expected` are shares."""

    start: float | None
    end: float | None
    rows: int
    seen: float
    expected: float
    # By how many standard errors the two part.
    surprise: float


@dataclass(frozen=True, eq=False)
class FieldEstimate:
    """`fits` is None where nothing can be checked: for calls, and for a few rows. Only scores have `bands`."""

    mixture: Mixture
    prevalence: Estimate
    fits: bool | None
    bands: tuple[Band, ...]
    # Whether no prevalence from 0 to 1 explains the rows.
    differs: bool
    lower_is_positive: bool
    # Under `prevalence_from`: where the rows came from, and what a reader should know of them.
    origins: tuple[Origin, ...] = ()
    findings: tuple[Finding, ...] = ()

    @property
    def rows(self) -> int:
        return round(sum(self.mixture.field))

    @property
    def worst_band(self) -> Band:
        return max(self.bands, key=lambda band: abs(band.surprise))


def estimate_field(
    reference: Reference, counts: Ints, inference: Inference, *, lower_is_positive: bool, checks: int = 1
) -> FieldEstimate:
    """From the field's rows in the reference's bands. `checks` is how many such tests share the false alarms."""
    bands, known = reference.bands, reference.bands.are_known
    positives, negatives, field = (
        tuple(map(float, each[known])) for each in (bands.positives, bands.negatives, counts)
    )
    has_scores = len(bands.edges) > 0
    mixture = Mixture(positives, negatives, field, not has_scores and bool(known[1]), bands.row_weights)
    is_checked = sum(field) >= FEW_ROWS
    differs = is_checked and mixture.p_of_fit < FALSE_ALARMS / checks
    if not inference.has_intervals:
        prevalence = without_interval(mixture.prevalence, Message("reason.not_asked"))
    else:
        prevalence = with_interval(mixture.prevalence, mixture.limits(inference.level), "profile", (0, 1))
    prevalence = unreliable(prevalence) if differs else prevalence
    ends = [None, *(-edge + 0.0 if lower_is_positive else edge for edge in bands.edges.tolist()), None]
    compared = tuple(_compared(mixture, ends)) if has_scores else ()
    can_tell = is_checked and len(bands.edges) > 1
    fits = not differs if can_tell or (differs and has_scores) else None
    return FieldEstimate(mixture, prevalence, fits, compared, differs, lower_is_positive)


def unreliable(estimate: Estimate) -> Estimate:
    return replace(estimate, _why=Message("reason.population_differs"))


def _compared(mixture: Mixture, ends: list[float | None]) -> Iterator[Band]:
    rows, expected = np.array(mixture.field), mixture.expected_shares
    seen = rows / rows.sum()
    for start, end, *each in zip(
        ends,
        ends[1:],
        rows.astype(int).tolist(),
        seen.tolist(),
        expected.tolist(),
        mixture.residuals.tolist(),
        strict=False,
    ):
        yield Band(start, end, *each)


def span_of(band: Band, *, lower_is_positive: bool) -> Message:
    low, high = (band.end, band.start) if lower_is_positive else (band.start, band.end)
    shape = "under" if low is None else "over" if high is None else "between"
    return Message(f"view.band_{shape}", low=low, high=high)


def mismatch(estimate: FieldEstimate) -> Message:
    """Where the field and the validation part."""
    if not estimate.bands:
        mixture = estimate.mixture
        low, high = sorted(each[-1] / sum(each) for each in (mixture.positives, mixture.negatives))
        return Message("finding.parts_in_calls", seen=mixture.field[-1] / estimate.rows, low=low, high=high)
    band = estimate.worst_band
    span = span_of(band, lower_is_positive=estimate.lower_is_positive)
    return Message("finding.parts_in_band", span=span, seen=band.seen, expected=band.expected)


def limitations(estimate: FieldEstimate) -> Iterator[Finding]:
    """What a reader should know of an estimate that was not contradicted."""
    if estimate.differs:
        return
    if estimate.rows < FEW_ROWS:
        yield finding("few_rows-field", rows=estimate.rows)
    elif estimate.fits is None:
        yield finding("population_unchecked")
    if estimate.prevalence.low == 0:
        yield finding("prevalence_near_zero", high=estimate.prevalence.high)
