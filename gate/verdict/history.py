"""The samples of one case, and which of them may be compared."""

from collections.abc import Iterable

from gate.records.case import Case
from gate.records.sample import Sample, Score


class History:
    __slots__ = (
        "case",
        "differences",
        "next_repeat",
        "outdated",
        "reference",
        "reference_scores",
        "runs",
        "seen_texts",
        "shared",
        "subject",
        "subject_scores",
        "unjudged_differences",
    )

    def __init__(self, case: Case) -> None:
        self.case = case
        # All that was drawn, missing samples too; `runs` is the subject's full runs.
        self.subject: list[Sample] = []
        self.reference: list[Sample] = []
        self.runs: list[Sample] = []
        # What was scored side by side in one batch.
        self.subject_scores: list[Score] = []
        self.reference_scores: list[Score] = []
        # Reference minus subject, for each pair that is evidence.
        self.differences: list[float] = []
        # The same, without pairs in which a judge only repeated its view of known texts.
        self.unjudged_differences: list[float] = []
        self.seen_texts: set[str] = set()
        # The reference's screening came from another batch than the subject's.
        self.outdated = False
        # Both sides sent the same request and hold one answer.
        self.shared = False
        self.next_repeat = 0

    def add(self, subject: Sample | None, reference: Sample | None) -> None:
        """Take a pair, or a sample that was drawn alone."""
        if reference is not None:
            self.reference.append(reference)
        if subject is None:
            return
        self.subject.append(subject)
        screening = subject.draw.phase == "screen"
        if screening:
            self.runs.append(subject)
        if reference is not None and subject.answer and reference.answer:
            self._add_pair(subject, reference)
        elif subject.score and not (screening and self.outdated):
            self.subject_scores.append(subject.score)

    def _add_pair(self, subject: Sample, reference: Sample) -> None:
        ours, theirs = subject.answer, reference.answer
        assert ours and theirs
        if ours.batch != theirs.batch:
            self.outdated = self.outdated or subject.draw.phase == "screen"
            return
        # Two calls never take exactly the same time, so equal answers are one answer.
        same = ours.seconds > 0 and ours == theirs and subject.score == reference.score
        self.shared = same and (self.shared or not self.differences)
        if subject.score:
            self.subject_scores.append(subject.score)
        if reference.score:
            self.reference_scores.append(reference.score)
        if not (subject.score or reference.score):
            return
        # A judge may fail on just the bad answers or just the good ones. Counting its gaps
        # against the drop keeps the evidence valid either way.
        difference = (reference.score.value if reference.score else 0.0) - (
            subject.score.value if subject.score else 1.0
        )
        self.differences.append(difference)
        repeated = False
        if _is_judged(subject.score) and _is_judged(reference.score):
            repeated = ours.text in self.seen_texts and theirs.text in self.seen_texts
            self.seen_texts.update((ours.text, theirs.text))
        self.unjudged_differences.append(0.0 if repeated else difference)

    @property
    def provisional(self) -> bool:
        """Whether no pair was scored side by side, so that the sides' scores only screen."""
        return not (self.subject_scores and self.reference_scores)

    def compared(self) -> tuple[list[Score], list[Score]]:
        """The reference's and the subject's scores that the estimate rests on."""
        if self.shared:
            return self.subject_scores, self.subject_scores
        if self.provisional:
            return scores_of(self.reference), scores_of(self.subject)
        return self.reference_scores, self.subject_scores

    @property
    def lacks_precondition(self) -> bool:
        """Whether a side never ran because the target said that it could not."""
        return any(
            not scores_of(side) and any(s.fault and s.fault.kind == "precondition" for s in side)
            for side in (self.subject, self.reference)
        )


def scores_of(samples: Iterable[Sample]) -> list[Score]:
    return [sample.score for sample in samples if sample.score]


def is_cut_short(sample: Sample) -> bool:
    """Whether the sample was never tried, because the run had ended."""
    return sample.fault is not None and sample.fault.kind in ("cap", "stopped")


def is_lost(sample: Sample) -> bool:
    """Whether the sample was tried and an outage left it without a result."""
    return sample.fault is not None and sample.fault.kind not in ("cap", "stopped", "precondition")


def _is_judged(score: Score | None) -> bool:
    if score is None:
        return False
    if score.criteria:
        return True
    return any(check.strength == "semantic" for check in score.checks) and all(
        check.passed for check in score.checks if check.strength == "exact"
    )
