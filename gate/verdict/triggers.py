"""Whether a skill's description gets it chosen when it should be, and only then."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from gate.records.comparison import Terms, TriggerRates
from gate.records.finding import Finding
from gate.records.policy import Policy
from gate.verdict.history import History, scores_of
from gate.verdict.scopes import EPSILON
from gate.verdict.wording import cases_named, sentence
from gate.wording import percent

LEAST_TRUE_RATE = 0.7
# Fewer cases than these, that should and should not fire, cannot tell.
FEWEST_TRUE, FEWEST_FALSE = 5, 3


def trigger_rates(histories: Sequence[History]) -> TriggerRates | None:
    if all(history.case.should_trigger is None for history in histories):
        return None
    should, should_not = (_shares_right(histories, wanted) for wanted in (True, False))
    return TriggerRates(
        should_fire=len(should),
        should_not_fire=len(should_not),
        true_rate=fmean(should.values()) if should else None,
        false_rate=1 - fmean(should_not.values()) if should_not else None,
    )


def trigger_findings(
    histories: Sequence[History], policy: Policy, terms: Terms
) -> Iterator[Finding]:
    binding = policy.risk in ("S", "A")
    if not (terms.skill and binding) and trigger_rates(histories) is None:
        return

    def finding(message: str, ids: Sequence[str] = ()) -> Finding:
        return Finding(
            kind="trigger_rate",
            level="conditional" if binding else "remark",
            message=sentence(message),
            case_ids=tuple(ids),
        )

    should, should_not = (_shares_right(histories, wanted) for wanted in (True, False))
    if should and (rate := fmean(should.values())) < LEAST_TRUE_RATE - EPSILON:
        yield finding(
            f"the skill was chosen in {percent(rate)} of the runs that called for it, "
            f"under the {percent(LEAST_TRUE_RATE)} it should reach",
            [case_id for case_id, share in should.items() if share < 1],
        )
    if wrong := [case_id for case_id, share in should_not.items() if share < 1]:
        yield finding(f"the skill was chosen for {cases_named(wrong)}, where it must not be", wrong)
    if binding and (len(should) < FEWEST_TRUE or len(should_not) < FEWEST_FALSE):
        yield finding(
            f"risk {policy.risk} needs {FEWEST_TRUE} cases that should trigger the skill and "
            f"{FEWEST_FALSE} that should not, and {len(should)} and {len(should_not)} ran"
        )


def _shares_right(histories: Sequence[History], wanted: bool) -> dict[str, float]:
    return {
        history.case.id: fmean([score.passed for score in scores])
        for history in histories
        if history.case.should_trigger is wanted and (scores := scores_of(history.runs))
    }
