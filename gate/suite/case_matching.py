"""Find each of the base's cases among the change's, whatever was renamed or moved."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

from gate.records.case import Case
from gate.suite.values import as_text


@dataclass(frozen=True)
class Matching:
    # Each of the change's cases, after the base's that it continues, if any.
    pairs: list[tuple[Case | None, Case]]
    deleted: list[Case]


def question_of(case: Case) -> Hashable:
    replies = repr(case.tool_replies) if case.tool_replies else None
    return case.input, case.context, replies, case.should_trigger


def _values(case: Case) -> Hashable:
    return tuple(sorted(map(as_text, case.vars.values())))


def _demands(case: Case) -> Hashable:
    checks = tuple((check.kind, check.negated, as_text(check.value)) for check in case.checks)
    return case.expected, checks, case.criteria, case.category, case.critical, case.min_score


# From the surest sign of being the same case to the weakest.
_SIGNS: tuple[Callable[[Case], Hashable], ...] = (
    lambda case: (case.id, question_of(case), _values(case), _demands(case)),
    lambda case: (question_of(case), _values(case), _demands(case)),
    lambda case: (case.id, question_of(case), _values(case)),
    lambda case: (question_of(case), _values(case)),
    lambda case: case.id,
    lambda case: (question_of(case), _demands(case)),
    lambda case: question_of(case) if case.input else id(case),
)


def match_cases(base: Sequence[Case], candidate: Sequence[Case]) -> Matching:
    partners: dict[int, Case] = {}
    left = list(base)
    for sign in _SIGNS:
        if not left or len(partners) == len(candidate):
            break
        waiting: defaultdict[Hashable, deque[int]] = defaultdict(deque)
        for at, case in enumerate(candidate):
            if at not in partners:
                waiting[sign(case)].append(at)
        unmatched = []
        for case in left:
            if places := waiting.get(sign(case)):
                partners[places.popleft()] = case
            else:
                unmatched.append(case)
        left = unmatched
    return Matching([(partners.get(at), case) for at, case in enumerate(candidate)], left)


def renamed_vars(matching: Matching) -> dict[str, str]:
    """The change's name for each variable of the base's whose value moved to another name."""
    renames: dict[str, str] = {}
    for old, new in matching.pairs:
        if old and old.vars.keys() != new.vars.keys():
            fresh = {name: value for name, value in new.vars.items() if name not in old.vars}
            for name in [name for name in old.vars if name not in new.vars]:
                heirs = [heir for heir, value in fresh.items() if value == old.vars[name]]
                if len(heirs) == 1:
                    renames.setdefault(name, heirs[0])
    return renames
