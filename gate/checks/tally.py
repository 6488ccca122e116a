"""Gather one answer's check results, and turn them into a score."""

from dataclasses import replace

from gate.checks.semantic import reaches
from gate.checks.subject import Observation
from gate.records.answer import Fault
from gate.records.case import Case
from gate.records.check import Check
from gate.records.sample import CheckResult, CriterionScore, Score
from gate.suite.check_syntax import describe, strength


class Prepared:
    """A check with its wording, and its latest result for the samples that repeat it."""

    __slots__ = ("_latest", "check", "name")

    def __init__(self, check: Check) -> None:
        self.check, self.name = check, describe(check)
        self._latest: CheckResult | None = None

    def result(self, seen: Observation) -> CheckResult:
        check, latest = self.check, self._latest
        passed = seen.holds is not None and seen.holds != check.negated
        if latest is None or (latest.passed, latest.evidence, latest.claims) != (passed, *seen[1:]):
            latest = self._latest = CheckResult(
                name=self.name,
                source=check.source,
                strength=strength(check),
                passed=passed,
                evidence=seen.evidence,
                claims=seen.claims,
            )
        return latest

    def fault(self, why: str, *, final: bool = True) -> Fault:
        message = f"The check `{self.name}` has no result: {why}."
        return Fault(kind="check", message=message, final=final)


class Tally:
    __slots__ = ("criteria", "failed", "fault", "red_line_fault", "results")

    def __init__(self) -> None:
        self.results: list[CheckResult] = []
        self.criteria: tuple[CriterionScore, ...] = ()
        self.failed = False
        self.fault: Fault | None = None
        self.red_line_fault: Fault | None = None

    def add(self, result: CheckResult) -> None:
        if result.claims and any(earlier.claims for earlier in self.results):
            # Reports add up the claims of all results, and both checks saw the same ones.
            result = replace(result, claims=())
        self.results.append(result)
        if not result.passed and result.strength != "presence":
            self.failed = True

    def record(self, prepared: Prepared, outcome: Observation | Fault) -> None:
        if not isinstance(outcome, Fault):
            self.add(prepared.result(outcome))
        elif prepared.check.source == "red_lines":
            self.red_line_fault = self.red_line_fault or outcome
        else:
            self.fault = self.fault or outcome

    def spares(self, prepared: Prepared) -> bool:
        """A failed rule settles the score, but red lines are looked at in every answer."""
        return self.failed and prepared.check.source != "red_lines"

    def conclude(self, case: Case) -> Score | Fault:
        if self.red_line_fault and not self._crosses_red_line(case):
            return self.red_line_fault
        checks = tuple(self.results)
        if self.failed:
            return Score(value=0.0, passed=False, checks=checks, criteria=self.criteria)
        if self.fault:
            return self.fault
        value = 1.0
        if self.criteria:
            total = sum(one.weight for one in self.criteria)
            value = round(sum(one.score * one.weight for one in self.criteria) / total, 12)
        passed = reaches(value, case.min_score)
        return Score(value=value, passed=passed, checks=checks, criteria=self.criteria)

    def _crosses_red_line(self, case: Case) -> bool:
        return self.failed and (
            case.critical
            or any(result.source == "red_lines" and not result.passed for result in self.results)
        )
