"""The cases that judge a change: the base's as they were, and whatever the change adds."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from gate.records.case import DEFAULT_CATEGORY, Case
from gate.records.check import Check
from gate.suite.case_matching import Matching, match_cases, question_of, renamed_vars
from gate.suite.values import name_key

NEW_CASES = " (new cases)"


@dataclass
class AlignedCases:
    # Each carries the candidate's vars.
    cases: list[Case] = field(default_factory=list)
    # By case id, where they differ from the candidate's.
    baseline_vars: dict[str, dict[str, Any]] = field(default_factory=dict)
    # The ids of the cases that the baseline's template was not written for.
    new_ids: set[str] = field(default_factory=set)
    # For each category that runs: its name on the base, if it has one, and in the change.
    categories: dict[str, tuple[str | None, str]] = field(default_factory=dict)
    # By what the change does to them, in words that take the count: the ids of the cases.
    loosened: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    # Something is asked or demanded that the base did not ask or demand.
    extended: bool = False


def check_identity(check: Check) -> str:
    """The same for a check that only moved to another column or, with its code, another file."""
    identity = {**check.__dict__, "source": None}
    if check.code is not None and check.path:
        identity["path"] = check.path.rpartition(":")[2]
    return repr(identity)


def missing_checks(wanted: Sequence[Check], held: Sequence[Check]) -> list[Check]:
    if wanted == held:
        return []
    known = {check_identity(check) for check in held}
    return [check for check in wanted if check_identity(check) not in known]


def align_cases(
    base: Sequence[Case],
    candidate: Sequence[Case],
    *,
    sides_differ: bool,
    used_names: Collection[str] | None,
    own_rules: bool,
) -> AlignedCases:
    """`used_names`: the variables of the candidate's prompt, or None if a program reads them."""
    matching = match_cases(base, candidate)
    aligner = _Aligner(matching, base, sides_differ, used_names)
    for old, new in matching.pairs:
        if old is None:
            aligner.add_new(new)
        elif own_rules:
            aligner.add_accepted(old, new)
        else:
            aligner.add_continued(old, new)
    for old in () if own_rules else matching.deleted:
        aligner.add_deleted(old)
    return aligner.result


class _Aligner:
    def __init__(
        self,
        matching: Matching,
        base: Sequence[Case],
        sides_differ: bool,
        used_names: Collection[str] | None,
    ) -> None:
        self.result = AlignedCases()
        self._sides_differ, self._used_names = sides_differ, used_names
        self._renames = renamed_vars(matching)
        self._ids = {new.id for _, new in matching.pairs}
        self._origins = _category_origins(matching, base)
        continued = (new for old, new in matching.pairs if old)
        self._taken = {*self._origins, *(case.category for case in (*base, *continued))}
        self._heirs = {old: new for new, old in reversed(self._origins.items())}

    def add_new(self, new: Case) -> None:
        self.result.extended = True
        self.result.new_ids.add(new.id)
        former = {old: new.vars[name] for old, name in self._renames.items() if name in new.vars}
        self._run(self._set_apart(new), former | new.vars, new.category)

    def add_accepted(self, old: Case, new: Case) -> None:
        self.result.extended |= _is_stricter(old, new) or old.category != new.category
        case = new
        if _rewrites(old, new) or _adds_demands(old, new) or self._edits_vars(old, new):
            # The baseline fails a case that was rewritten for the change: a gain that would offset.
            self.result.extended = True
            self.result.new_ids.add(new.id)
            case = self._set_apart(new)
        self._run(case, old.vars | new.vars, new.category)

    def add_continued(self, old: Case, new: Case) -> None:
        if old is new and self._origins.get(new.category) == old.category:
            self._run(new, old.vars, new.category)
            return
        edits = _rewrites(old, new) + _eases(old, new)
        if self._edits_vars(old, new):
            edits.append("edits the vars of {}")
        category = new.category
        if self._origins.get(category) != old.category:
            category = self._heirs.get(old.category, old.category)
            self.result.loosened["moves {} to another category"].append(old.id)
        for edit in edits:
            self.result.loosened[edit].append(old.id)
        self.result.extended |= _is_stricter(old, new)
        kept = old.model_copy(
            update={
                **{name: getattr(new, name) for name in _LABELS},
                "category": category,
                "vars": self._candidate_vars(old, new.vars),
                "critical": old.critical or new.critical,
                "min_score": max(old.min_score, new.min_score),
                "dropped": bool(edits),
            }
        )
        if not edits and _adds_demands(old, new):
            self.result.extended = True
            stricter = kept.model_copy(update={name: getattr(new, name) for name in _DEMANDS})
            if not self._sides_differ:
                kept = stricter
            else:
                # A new check that the baseline fails would hide a drop on the old ones.
                kept = kept.model_copy(update={"critical": old.critical})
                twin = stricter.model_copy(update={"id": self._fresh_id(new.id, "stricter")})
                self._run(self._set_apart(twin), old.vars, category, origin=old.category)
        self._run(kept, old.vars, category, origin=old.category)

    def add_deleted(self, old: Case) -> None:
        self.result.loosened["deletes {}"].append(old.id)
        update = {
            "id": self._fresh_id(old.id, "base") if old.id in self._ids else old.id,
            "category": self._heirs.get(old.category, old.category),
            "vars": self._candidate_vars(old, {}),
            "dropped": True,
        }
        case = old.model_copy(update=update)
        self._ids.add(case.id)
        self._run(case, old.vars, case.category, origin=old.category)

    def _run(
        self, case: Case, baseline_vars: dict[str, Any], category: str, origin: str | None = None
    ) -> None:
        self.result.cases.append(case)
        if baseline_vars != case.vars:
            self.result.baseline_vars[case.id] = baseline_vars
        names = (origin or self._origins.get(category), category)
        self.result.categories.setdefault(case.category, names)

    def _set_apart(self, case: Case) -> Case:
        """New cases are judged among themselves, so that they cannot dilute or offset a drop."""
        if not self._sides_differ:
            return case
        category = case.category
        while category in self._taken:
            category += NEW_CASES
        return case.model_copy(update={"category": category, "added": True})

    def _fresh_id(self, name: str, remark: str) -> str:
        while name in self._ids:
            name = f"{name} ({remark})"
        self._ids.add(name)
        return name

    def _candidate_vars(self, old: Case, own: Mapping[str, Any]) -> dict[str, Any]:
        """The base's values, under the change's names as well, and any that the change adds."""
        if own == old.vars and not self._renames:
            return old.vars
        moved = {new: old.vars[name] for name, new in self._renames.items() if name in old.vars}
        return {**own, **moved, **old.vars}

    def _edits_vars(self, old: Case, new: Case) -> bool:
        if old.vars == new.vars:
            return False
        fresh = [value for name, value in new.vars.items() if name not in old.vars]
        for name, value in old.vars.items():
            if name in new.vars:
                if new.vars[name] != value:
                    return True
            elif value not in fresh and (
                fresh or self._used_names is None or name in self._used_names
            ):
                return True
        return False


_LABELS = ("id", "tags", "notes", "difficulty", "covers", "rating", "feedback", "file", "line")
_DEMANDS = ("checks", "criteria", "expected")


def _rewrites(old: Case, new: Case) -> list[str]:
    edits = []
    if question_of(old) != question_of(new):
        edits.append("edits the input, context or tool replies of {}")
    if old.expected is not None and _reference(old) != _reference(new):
        edits.append("edits the expected answer of {}")
    elif missing_checks(old.checks, new.checks):
        edits.append("removes or edits checks of {}")
    if not set(old.criteria) <= set(new.criteria):
        edits.append("removes or edits criteria of {}")
    return edits


def _eases(old: Case, new: Case) -> list[str]:
    edits = []
    if new.min_score < old.min_score:
        edits.append("lowers the min_score of {}")
    if old.critical and not new.critical:
        edits.append("takes `critical` off {}")
    return edits


def _reference(case: Case) -> str | None:
    return case.expected and case.expected.strip()


def _is_stricter(old: Case, new: Case) -> bool:
    return new.min_score > old.min_score or (new.critical and not old.critical)


def _adds_demands(old: Case, new: Case) -> bool:
    return bool(
        missing_checks(new.checks, old.checks)
        or set(new.criteria) - set(old.criteria)
        or (old.expected is None and new.expected is not None and new.criteria)
    )


def _category_origins(matching: Matching, base: Iterable[Case]) -> dict[str, str]:
    """For each category of the change, the base's that it keeps or renames."""
    names = {name_key(name): name for name in {case.category: 0 for case in base}}
    sources: defaultdict[str, set[str]] = defaultdict(set)
    for old, new in matching.pairs:
        sources[new.category].update([old.category] if old else [])
    kept = {new: names[name_key(new)] for new in sources if name_key(new) in names}
    moved = {new: min(olds) for new, olds in sources.items() if len(olds) == 1}
    origins = kept | {new: old for new, old in moved.items() if new not in kept}
    heirs = Counter(origins.values())
    # A split is a move, except that sorting cases which had no category loses nothing.
    return {
        new: old
        for new, old in origins.items()
        if new in kept or heirs[old] == 1 or old == DEFAULT_CATEGORY
    }
