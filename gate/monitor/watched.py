"""A suite as production is held to it."""

from dataclasses import dataclass
from functools import cached_property

from pydantic import ValidationError

from gate.digest import digest
from gate.errors import InputError
from gate.records.answer import Answer, Request
from gate.records.case import Case
from gate.records.check import Check, Criterion
from gate.records.monitor import Watch
from gate.records.monitor_history import Execution
from gate.suite import limits, paths
from gate.suite.check_syntax import needs_judge, parse_checks, parse_criteria, strength
from gate.suite.documents import read_text
from gate.suite.problems import quoted, suggest
from gate.suite.project import Project, Suite

PRODUCTION = "recent production"


@dataclass(frozen=True)
class Watched:
    suite: Suite
    watch: Watch
    checks: tuple[Check, ...]
    criteria: tuple[Criterion, ...]

    @property
    def name(self) -> str:
        return self.suite.name

    @property
    def can_be_scored(self) -> bool:
        checks = (*self.checks, *self.suite.policy.red_lines)
        bare = Execution(suite=self.name, messages=(), answer=Answer(text=""))
        counted = (strength(check) != "presence" and _applies(check, bare) for check in checks)
        return bool(self.criteria) or any(counted)

    @cached_property
    def yardstick(self) -> str:
        """Of what decides a score. Moving the judge to another address or key decides none."""
        policy = self.suite.policy
        judges = [model and (model.name, model.params) for model in (policy.judge, policy.embedder)]
        rules = [
            rule.model_dump(exclude_defaults=True)
            for rule in (*self.checks, *policy.red_lines, *self.criteria)
        ]
        return digest(judges, rules, policy.risk == "S")[:12]

    @cached_property
    def prompt_version(self) -> str:
        """For executions that name none: this checkout's prompt is taken for the live one."""
        prompt = self.suite.variant.skill or self.suite.variant.prompt
        return prompt.content_digest()[:8] if prompt else "unversioned"

    def case(self, id: str, execution: Execution) -> Case:
        return Case(
            id=id,
            input=tuple(turn for turn in execution.messages if turn.role != "system"),
            category=PRODUCTION,
            context=execution.context,
            vars=execution.vars,
            expected=execution.expected,
            checks=tuple(check for check in self.checks if _applies(check, execution)),
            criteria=self.criteria,
        )

    def request(self, case: Case, execution: Execution) -> Request | None:
        """What the model was sent, for the checks that look for the prompt in an answer."""
        if any(turn.role == "system" for turn in execution.messages):
            return Request(messages=execution.messages)
        try:
            return self.suite.variant.request(case)
        except InputError:
            return None


def _applies(check: Check, execution: Execution) -> bool:
    """A log line need not give a latency, a cost or a reference."""
    if check.kind == "similar" and check.value is None:
        return execution.expected is not None
    known = {"latency": execution.answer.seconds > 0, "cost": execution.answer.cost is not None}
    return known.get(check.kind, True)


def watch_suites(project: Project) -> dict[str, Watched]:
    file = next(iter(project.suites.values())).config_file
    for name in project.config.monitor.suites.keys() - project.suites.keys():
        problem = f"There is no suite {quoted(name)}."
        raise file.error(("monitor", "suites", name), problem, suggest(name, project.suites))
    watched = {}
    for name, suite in project.suites.items():
        keys = (
            ("monitor", "suites", name) if name in project.config.monitor.suites else ("monitor",)
        )
        try:
            watched[name] = _watched(project, suite)
        except ValueError as error:
            raise file.error(keys, str(error), "") from None
    return watched


def _watched(project: Project, suite: Suite) -> Watched:
    def read_file(name: str) -> str:
        path = paths.join(suite.variant.directory, name)
        return read_text(project.source.read(path, limits.PROMPT_BYTES), path)

    try:
        watch = project.config.monitor.watch(suite.name)
    except ValidationError as error:
        raise ValueError(f"{error.errors()[0]['msg'].removeprefix('Value error, ')}.") from None
    checks = suite.config.checks if watch.checks is None else watch.checks
    criteria = suite.config.criteria if watch.criteria is None else watch.criteria
    if criteria is None and suite.policy.judge:
        criteria = "default"
    found = Watched(
        suite, watch, parse_checks(checks, "checks", read_file), parse_criteria(criteria)
    )
    if not suite.policy.judge and (found.criteria or any(map(needs_judge, found.checks))):
        raise ValueError(
            f"These criteria or checks need a `judge` in the suite {quoted(suite.name)}."
        )
    return found
