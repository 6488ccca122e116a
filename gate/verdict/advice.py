"""Advice about the suite, which never touches the verdict."""

from collections.abc import Iterator, Sequence

from gate.records.comparison import CaseChange, SideSummary
from gate.records.finding import Finding, FindingKind
from gate.verdict.history import History, scores_of
from gate.verdict.scopes import EPSILON, Scope
from gate.verdict.summary import SLOW_SECONDS
from gate.verdict.wording import cases_named, listed, scope_name, sentence
from gate.wording import count, points

# With fewer clean passes than this, the reference may well have been flaky too.
_STEADY_PASSES = 5


def case_advice(histories: Sequence[History], changes: Sequence[CaseChange]) -> Iterator[Finding]:
    flaky = [
        change.case_id
        for change in changes
        if change.status == "flaky"
        and change.reference_passes == change.reference_samples >= _STEADY_PASSES
        and change.subject_samples - change.subject_passes >= max(2, change.subject_samples / 4)
    ]
    hopeless = [
        change.case_id
        for change in changes
        if change.status == "failing" and change.reference_samples and not change.reference_passes
    ]
    hollow = [history.case.id for history in histories if _has_only_presence_checks(history)]
    kinds: list[tuple[FindingKind, list[str], str]] = [
        ("became_flaky", flaky, "always passed before and now only sometimes"),
        ("never_passes", hopeless, "never passed on either side, and so cannot show a regression"),
        ("presence_only", hollow, "can only show that something is there, not that it is right"),
    ]
    for kind, ids, what in kinds:
        if ids:
            message = sentence(f"{cases_named(ids)} {what}")
            yield Finding(kind=kind, level="advice", message=message, case_ids=tuple(ids))


def _has_only_presence_checks(history: History) -> bool:
    if history.case.criteria or not history.case.checks:
        return False
    strengths = {
        check.strength
        for score in scores_of(history.runs)
        for check in score.checks
        if check.source not in ("red_lines", "answer")
    }
    return strengths == {"presence"}


def size_advice(categories: Sequence[Scope]) -> Iterator[Finding]:
    """Name the categories in which a single case outweighs the threshold."""
    small = [s for s in categories if 0 < len(s.members) * s.threshold < 1 - EPSILON]
    if not small:
        return
    first = small[0]
    if len(small) == 1:
        message = (
            f"{scope_name(first.category)} has {count(len(first.members), 'case')}, so one of them "
            f"moves it by {points(1 / len(first.members))}, more than its threshold of "
            f"{points(first.threshold)}"
        )
    else:
        names = listed([scope.category or "" for scope in small])
        message = f"in {len(small):,} categories ({names}) a single case outweighs the threshold"
    yield Finding(
        kind="small_category",
        level="advice",
        message=sentence(f"{message}: add cases, or raise the threshold"),
        category=first.category if len(small) == 1 else None,
    )


def slow_answer_remarks(
    histories: Sequence[History], subject: SideSummary, reference: SideSummary | None
) -> Iterator[Finding]:
    if not subject.slow_answers:
        return
    theirs = (
        f", against {reference.slow_answers:,} for the {reference.variant}" if reference else ""
    )
    yield Finding(
        kind="slow_answers",
        level="remark",
        message=sentence(
            f"{subject.slow_answers:,} of the {subject.variant}'s "
            f"{count(subject.samples, 'answer')} took over {SLOW_SECONDS} seconds{theirs}"
        ),
        case_ids=tuple(
            history.case.id
            for history in histories
            if any(s.answer and s.answer.seconds > SLOW_SECONDS for s in history.subject)
        ),
    )
