"""What happened to each single case."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from gate.records.comparison import CaseChange, CaseStatus, Terms
from gate.records.finding import Finding
from gate.verdict.history import History
from gate.verdict.scopes import EPSILON
from gate.verdict.tally import Counts, Tally
from gate.verdict.wording import cases_named, sentence

_FLIP_ERRORS = 2.6


def follow_up_depth(tally: Tally) -> Counts:
    """The pairs that it takes to tell a case that flipped from one that is merely flaky."""
    noisy = bool((tally.subject.squares > EPSILON).any())
    # Good news from a model that repeats itself is taken on trust, unless a cache may be behind it.
    doubtful = tally.broke | (tally.mended & (tally.provisional | noisy))
    seen = tally.reference.count * ~tally.provisional
    depth = np.where(doubtful & (seen < 3), 2, 0)
    if (tally.mended & tally.provisional).sum() > (tally.broke & tally.provisional).sum():
        # If the model has got better, the reference may now pass what both sides seem to fail.
        depth = np.maximum(depth, tally.provisional & (tally.subject.passes == 0))
    return np.where(tally.broke & noisy & (seen >= 2) & (seen < 5), 4, depth)


def describe_cases(histories: Sequence[History], tally: Tally) -> tuple[CaseChange, ...]:
    reference, subject = tally.reference, tally.subject
    ours, theirs = np.maximum(subject.count, 1), np.maximum(reference.count, 1)
    gap = subject.passes / ours - reference.passes / theirs
    pooled = (subject.passes + reference.passes) / (ours + theirs)
    error = np.sqrt(pooled * (1 - pooled) * (1 / ours + 1 / theirs))
    flipped = tally.broke | tally.mended | (np.abs(gap) >= np.maximum(0.5, _FLIP_ERRORS * error))
    # A difference from a cached sample may be the model's doing.
    shift = np.sign(gap) * (flipped & tally.live & ~tally.provisional)
    sides = [
        column for side in (reference, subject) for column in (side.mean, side.passes, side.count)
    ]
    rows = zip(histories, *(column.tolist() for column in (shift, *sides)), strict=True)
    return tuple(
        CaseChange(
            case_id=history.case.id,
            status="missing"
            if not samples or (history.compared and not their_samples)
            else _status(direction, passes, samples),
            reference=before if their_samples else None,
            subject=after if samples else None,
            reference_passes=their_passes,
            reference_samples=their_samples,
            subject_passes=passes,
            subject_samples=samples,
        )
        for history, direction, before, their_passes, their_samples, after, passes, samples in rows
    )


def _status(direction: float, passes: int, samples: int) -> CaseStatus:
    if direction:
        return "broke" if direction < 0 else "mended"
    return "passing" if passes == samples else "flaky" if passes else "failing"


def broken_case_remarks(
    histories: Sequence[History], tally: Tally, named: Collection[str], terms: Terms
) -> Iterator[Finding]:
    """Name the cases that went from always passing to always failing, unless a finding has."""
    broke = np.flatnonzero(tally.broke & ~tally.provisional).tolist()
    ids = [histories[index].case.id for index in broke if histories[index].case.id not in named]
    if ids:
        yield Finding(
            kind="case_broke",
            level="remark",
            message=sentence(f"{cases_named(ids)} went from always passing to always failing"),
            case_ids=tuple(ids),
            reference=terms.reference,
        )


def blind_suite(cases: Sequence[CaseChange]) -> list[Finding]:
    """Where nothing scores at all, no drop can show, so finding none is no clean pass."""
    if any(case.subject != 0 or case.reference for case in cases):
        return []
    message = (
        "Every answer scored 0, so this run could not have shown a regression. "
        "Look at the answers and at what the cases expect."
    )
    return [Finding(kind="never_passes", level="conditional", message=message)]
