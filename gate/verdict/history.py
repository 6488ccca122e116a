"""The samples of one case, and what each pair of them says."""

from collections.abc import Iterable
from math import nan
from typing import NamedTuple

from gate.records.answer import Answer
from gate.records.case import Case
from gate.records.sample import CheckResult, Sample, Score

# The `position` of a full run; confirming pairs count up from 0.
SCREENING = -1


class Row(NamedTuple):
    """A pair, or a full run without a partner, as numbers. NaN stands for no score."""

    case: int
    position: int
    reference: float
    subject: float
    reference_passed: bool
    subject_passed: bool
    # The subject was asked, and there is no result; the same for the reference.
    missing: bool
    reference_missing: bool
    # No half comes from another batch, so that one model gave both.
    fresh: bool
    # This pair is from the batch of the subject's full runs, so those are as recent as it is.
    vouches: bool
    # Reference minus subject, and 0 where the row is no evidence. See `evidence.Reading`.
    plain: float
    unjudged: float
    worst: float


class History:
    __slots__ = (
        "_texts",
        "case",
        "compared",
        "faulty",
        "index",
        "outdated",
        "reference",
        "runs",
        "shared",
        "subject",
    )

    def __init__(self, index: int, case: Case, *, compared: bool) -> None:
        self.index, self.case = index, case
        # Whether there is a reference to ask.
        self.compared = compared
        # All that was drawn, missing samples too; `runs` is the subject's full runs.
        self.subject: list[Sample] = []
        self.reference: list[Sample] = []
        self.runs: list[Sample] = []
        self.faulty = False
        # The sides were screened in different batches: one of them came from a cache.
        self.outdated = False
        # Both sides sent the same request, so they hold the same answers.
        self.shared = False
        self._texts: tuple[str, ...] = ()

    def add(self, subject: Sample | None, reference: Sample | None) -> Row:
        first = subject or reference
        assert first
        screening = first.draw.phase == "screen"
        ours, theirs = self._keep(subject, reference, screening)
        fresh = not (screening and self.outdated)
        plain = unjudged = worst = 0.0
        missing = subject is not None and ours is None and not is_cut_short(subject)
        if subject and reference and subject.answer and reference.answer:
            fresh = subject.answer.batch == reference.answer.batch
            self.outdated |= screening and not fresh
            if len(self.subject) == 1:
                # No two calls take exactly the same time, so equal answers are one answer.
                same = subject.answer.seconds > 0 and subject.answer == reference.answer
                self.shared = same and ours == theirs
            if fresh:
                # A judge may fail on just the bad answers, or just the good ones. Counting its
                # gaps against the drop keeps the evidence valid either way.
                plain = (theirs.value if theirs else 0.0) - (ours.value if ours else 1.0)
                judged = is_judged(ours) and is_judged(theirs)
                repeated = judged and self._repeats(subject.answer, reference.answer)
                unjudged = worst = 0.0 if repeated else plain
        if self.shared:
            theirs, plain, unjudged, worst = ours, 0.0, 0.0, 0.0
        elif missing and theirs:
            worst = theirs.value
        return Row(
            self.index,
            SCREENING if screening else first.draw.repeat,
            theirs.value if theirs else nan,
            ours.value if ours else nan,
            theirs is not None and theirs.passed,
            ours is not None and ours.passed,
            missing,
            reference is not None and theirs is None and is_lost(reference),
            fresh,
            fresh and not screening and self.outdated and self._shares_batch_with_runs(subject),
            plain,
            unjudged,
            worst,
        )

    def _keep(
        self, subject: Sample | None, reference: Sample | None, screening: bool
    ) -> tuple[Score | None, Score | None]:
        if subject:
            self.subject.append(subject)
            self.faulty |= subject.score is None
            if screening:
                self.runs.append(subject)
        if reference:
            self.reference.append(reference)
            self.faulty |= reference.score is None
        return subject.score if subject else None, reference.score if reference else None

    def _shares_batch_with_runs(self, subject: Sample | None) -> bool:
        batch = subject.answer.batch if subject and subject.answer else None
        return all(run.answer is None or run.answer.batch == batch for run in self.runs)

    def _repeats(self, ours: Answer, theirs: Answer) -> bool:
        """Whether the judge has scored both texts before, so that its bias would count twice."""
        new = tuple({ours.text, theirs.text}.difference(self._texts))
        self._texts += new
        return not new

    @property
    def run_scores(self) -> list[Score]:
        """The full runs' scores. Later draws stand in for runs that an outage took."""
        return scores_of(self.subject)[: len(self.runs)] if self.faulty else scores_of(self.runs)

    @property
    def is_unanswered(self) -> bool:
        """Whether the case has no complete pair."""
        return not scores_of(self.subject) or (self.compared and not scores_of(self.reference))

    @property
    def lacks_precondition(self) -> bool:
        return self.faulty and any(
            not scores_of(side) and any(s.fault and s.fault.kind == "precondition" for s in side)
            for side in (self.subject, self.reference)
        )

    @property
    def is_hopeless(self) -> bool:
        """Whether asking again can give no pair: a fault was final, or has outlasted a retry."""
        if not self.faulty or not self.is_unanswered:
            return False
        faults = [sample.fault for sample in self.subject + self.reference if sample.fault]
        retried = len(self.subject) > len(self.runs)
        return retried or any(fault.final or fault.kind == "precondition" for fault in faults)


def scores_of(samples: Iterable[Sample]) -> list[Score]:
    return [sample.score for sample in samples if sample.score]


def is_cut_short(sample: Sample) -> bool:
    """Whether the sample was never tried, because the run had ended."""
    return sample.fault is not None and sample.fault.kind in ("cap", "stopped")


def is_lost(sample: Sample) -> bool:
    """Whether the sample was tried and an outage left it without a result."""
    return sample.fault is not None and sample.fault.kind not in ("cap", "stopped", "precondition")


def is_judged(score: Score | None) -> bool:
    """Whether a judge, and not a rule, had the last word."""
    if score is None:
        return False
    if score.criteria:
        return True
    return any(check.strength == "semantic" for check in score.checks) and all(
        check.passed for check in score.checks if check.strength == "exact"
    )


def rated_checks(score: Score) -> list[CheckResult]:
    """Red lines nearly always hold, and would water down a rate of passed checks."""
    return [check for check in score.checks if check.source != "red_lines"]
