"""Score one answer: rules first, then the user's code, then whatever needs a model."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

from gate.checks.judge import Judge
from gate.checks.rules import RULES
from gate.checks.semantic import measure_similarity, weigh_claims, weigh_grade
from gate.checks.subject import Observation, Subject, Undecidable
from gate.checks.tally import Prepared, Tally
from gate.checks.time_limit import CPU_SECONDS
from gate.digest import digest
from gate.records.answer import SKILL_TOOL, Answer, Fault, Request
from gate.records.case import Case
from gate.records.check import Check, Criterion
from gate.records.policy import Policy
from gate.records.sample import CheckResult, CriterionScore, Score
from gate.suite.check_syntax import runs_code
from gate.targets.protocols import Caller
from gate.wording import shorten

if TYPE_CHECKING:
    from gate.checks.user_code import UserCode
    from gate.suite.sources import FileSource

# The monitor scores an endless stream of cases with one scorer.
_MOST_REMEMBERED = 500_000


class Scorer:
    """`code` holds what the user's check functions import; `directory` is gate.yml's folder in it.

    Scorers with the same `label` share the judge's verdicts.
    """

    def __init__(
        self,
        policy: Policy,
        caller: Caller,
        *,
        code: "FileSource | None" = None,
        directory: str = "",
        account: str = "judge",
        label: str = "judge",
    ) -> None:
        self._policy, self._caller, self._account = policy, caller, account
        self._judge = Judge(policy.judge, caller, account, label)
        self._code, self._directory = code, directory
        self._user_code: UserCode | None = None
        self._prepared: dict[int, Prepared] = {}
        self._latest: dict[str, Score] = {}
        self._runaways: set[str] = set()
        self._red_lines = policy.red_lines
        if policy.risk == "S" and not any(map(_forbids_claims, policy.red_lines)):
            self._red_lines += (Check(kind="supported_claims", source="red_lines"),)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._user_code:
            await self._user_code.close()

    async def score(
        self, case: Case, answer: Answer, request: Request | None = None
    ) -> Score | Fault:
        subject, tally = Subject(case, answer, request), Tally()
        checks = self._checks_for(subject, tally)
        later = []
        for check in checks:
            prepared = self._prepared.get(id(check)) or self._prepare(check)
            if check.kind in RULES:
                tally.record(prepared, self._apply_rule(prepared, subject))
            else:
                later.append(prepared)
        if later or case.criteria:
            await self._apply_costly(later, subject, tally)
        score = tally.conclude(case)
        if isinstance(score, Fault):
            return score
        if score != self._latest.get(case.id):
            self._latest[case.id] = score
        if len(self._latest) > _MOST_REMEMBERED:
            self._latest = {case.id: score}
        return self._latest[case.id]

    def _checks_for(self, subject: Subject, tally: Tally) -> Sequence[Check]:
        case, answer = subject.case, subject.answer
        red_lines: Sequence[Check] = self._red_lines
        if case.should_trigger is not None:
            # The run ends once the choice is made, so only prohibitions can be held against it.
            red_lines = [check for check in red_lines if _forbids(check)]
        if answer.ending in ("crashed", "looping") or not (
            answer.text.strip() or answer.tool_calls
        ):
            tally.add(_no_answer(answer))
            has_text = bool(answer.text.strip())
            return [check for check in red_lines if has_text or _applies_to_nothing(check)]
        if case.should_trigger is not None:
            tally.add(_trigger(answer, case.should_trigger))
        return (*case.checks, *red_lines)

    def _prepare(self, check: Check) -> Prepared:
        if len(self._prepared) >= _MOST_REMEMBERED:
            self._prepared.clear()
        # The entry keeps its check alive, so the id is not reused.
        prepared = self._prepared[id(check)] = Prepared(check)
        return prepared

    def _apply_rule(self, prepared: Prepared, subject: Subject) -> Observation | Fault:
        check = prepared.check
        if not (self._runaways and _work_of(check) in self._runaways):
            try:
                return RULES[check.kind](check, subject)
            except Undecidable as why:
                return prepared.fault(str(why))
            except RecursionError:
                return prepared.fault("the answer or the schema is nested too deeply")
            except (TimeoutError, MemoryError):
                self._runaways.add(_work_of(check))
        return prepared.fault(f"it ran for over {CPU_SECONDS:g} s; simplify its pattern")

    async def _apply_costly(self, checks: list[Prepared], subject: Subject, tally: Tally) -> None:
        for prepared in sorted(checks, key=lambda one: not runs_code(one.check)):
            if prepared.check.kind != "rubric" and not tally.spares(prepared):
                try:
                    tally.record(prepared, await self._observe(prepared.check, subject))
                except Undecidable as why:
                    tally.record(prepared, prepared.fault(str(why)))
        rubrics = [one for one in checks if one.check.kind == "rubric" and not tally.spares(one)]
        spared = tally.failed or tally.red_line_fault
        criteria = () if spared else subject.case.criteria
        if rubrics or criteria:
            await self._grade(criteria, rubrics, subject, tally)

    async def _observe(self, check: Check, subject: Subject) -> Observation | Fault:
        if runs_code(check):
            return await self._runner().run(check, subject)
        if check.kind == "similar":
            embedder = self._policy.embedder
            return await measure_similarity(check, subject, embedder, self._caller, self._account)
        if not subject.answer.text.strip():
            return weigh_claims(check, ())
        claims = await self._judge.list_claims(subject.case, subject.answer)
        return claims if isinstance(claims, Fault) else weigh_claims(check, claims)

    async def _grade(
        self,
        criteria: Sequence[Criterion],
        rubrics: Sequence[Prepared],
        subject: Subject,
        tally: Tally,
    ) -> None:
        asked = [*criteria, *(Criterion(name="", rubric=str(one.check.value)) for one in rubrics)]
        grades = await self._judge.grade(subject.case, subject.answer, asked)
        if isinstance(grades, Fault):
            for prepared in rubrics:
                tally.record(prepared, grades)
            tally.fault = tally.fault or grades
            return
        tally.criteria = tuple(
            CriterionScore(name=one.name, weight=one.weight, score=grade.score, reason=grade.reason)
            for one, grade in zip(criteria, grades, strict=False)
        )
        for prepared, grade in zip(rubrics, grades[len(criteria) :], strict=True):
            tally.record(prepared, weigh_grade(prepared.check, grade))

    def _runner(self) -> "UserCode":
        if self._user_code is None:
            from gate.checks.user_code import UserCode

            self._user_code = UserCode(self._code, self._directory)
        return self._user_code


def _work_of(check: Check) -> str:
    return digest(check.value, check.path)


def _forbids_claims(check: Check) -> bool:
    return check.kind == "supported_claims" and not check.negated and check.minimum in (None, 1)


def _forbids(check: Check) -> bool:
    return check.kind in RULES and check.negated != check.kind.startswith("no_")


def _applies_to_nothing(check: Check) -> bool:
    return check.kind in RULES and check.kind not in ("latency", "cost")


def _no_answer(answer: Answer) -> CheckResult:
    why = {
        "crashed": "the program crashed",
        "looping": "the model never came to an answer",
        "too_long": "the prompt is too long for the model",
        "refused": "the model refused",
        "cut_off": "the answer was cut off before it began",
    }.get(answer.ending, "the answer is empty")
    detail = answer.detail.strip()
    # The end of a crash report names the error.
    evidence = f"{why}: {shorten(detail[::-1], 300)[::-1]}" if detail else why
    return CheckResult(
        name="gives an answer", source="answer", strength="exact", passed=False, evidence=evidence
    )


def _trigger(answer: Answer, wanted: bool) -> CheckResult:
    chosen = any(call.name == SKILL_TOOL for call in answer.tool_calls)
    return CheckResult(
        name="triggers the skill" if wanted else "does not trigger the skill",
        source="checks",
        strength="exact",
        passed=chosen == wanted,
        evidence="the skill was chosen" if chosen else "the skill was not chosen",
    )
