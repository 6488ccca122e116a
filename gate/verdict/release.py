"""What a release run demands beyond scores."""

from collections.abc import Iterator, Sequence

from gate.records.comparison import Terms
from gate.records.finding import Finding
from gate.records.policy import Policy
from gate.verdict.history import History
from gate.verdict.wording import listed
from gate.wording import count


def release_findings(
    histories: Sequence[History], policy: Policy, terms: Terms
) -> Iterator[Finding]:
    if not terms.release:
        return
    simulated = [
        (history.case.id, call.name)
        for history in histories
        for sample in history.runs
        if sample.answer
        for call in sample.answer.tool_calls
        # A trigger case only asks which tool is chosen; nothing is run.
        if call.simulated and history.case.should_trigger is None
    ]
    if simulated:
        ids, tools = (list(dict.fromkeys(column)) for column in zip(*simulated, strict=True))
        yield Finding(
            kind="simulated_tools",
            level="fail",
            message=f"A release must run real tools, and the replies of {listed(tools)} were "
            f"simulated in {count(len(ids), 'case')}.",
            case_ids=tuple(ids),
        )
    if policy.risk in ("S", "A") and terms.mode != "full":
        yield Finding(
            kind="needs_full_mode",
            level="conditional",
            message=f"A release at risk {policy.risk} needs full mode, and this run used "
            f"{terms.mode} mode.",
        )
