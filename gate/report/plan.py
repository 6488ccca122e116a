"""A plan for the terminal."""

from gate.records.plan import Plan, SuitePlan
from gate.report.console import Console
from gate.report.figures import listing, money
from gate.wording import count, percent, points

_MOST_ROWS = 50


def render_plan(plan: Plan, *, color: bool, width: int) -> str:
    console = Console(color=color, width=width)
    run = f"{'A release run' if plan.release else 'A run'} in {plan.mode} mode"
    console.say(f"{run} would evaluate {count(len(plan.suites), 'suite')}.", style="bold")
    if plan.skipped:
        console.say(listing(plan.skipped, 20), lead="Not run: ")
    for finding in plan.findings[:_MOST_ROWS]:
        console.say(finding.message, lead="  - ")
    for suite in plan.suites:
        _suite(console, suite)
    if plan.suites:
        console.heading("In all")
        _total(console, plan)
    return console.text()


def _calls(fewest: int, most: int) -> str:
    return count(most, "call") if fewest == most else f"{fewest:,} to {most:,} calls"


def _cost(cost: tuple[float, float] | None) -> str:
    if cost is None:
        return "cost unknown"
    return f"about {money(cost[0])} to {money(cost[1])}" if cost[1] else "no cost"


def _suite(console: Console, suite: SuitePlan) -> None:
    console.heading(f"{suite.name} · {count(suite.cases, 'case')} · {', '.join(suite.variants)}")
    guess = "" if suite.lengths_known or not suite.cost else " (answers' length assumed)"
    cached = f"; {count(suite.cached, 'answer')} already cached" if suite.cached else ""
    console.say(f"{_calls(*suite.calls)}, {_cost(suite.cost)}{guess}{cached}", lead="  ")
    console.gap()
    hardest = sorted(suite.categories, key=lambda category: -category.detectable)[:_MOST_ROWS]
    rows = [
        (each.name, str(each.cases), points(each.threshold), points(each.detectable))
        for each in hardest
    ]
    console.table([("Category", "Cases", "Threshold", "May miss a drop under"), *rows], "<>>>")
    if suite.flaky_critical or suite.untried_critical:
        console.gap()
    for case in suite.flaky_critical[:_MOST_ROWS]:
        console.say(
            f"The critical case {case.id} passed {case.passes} of {case.samples} times, so it "
            f"would block about {percent(round(case.blocks, 2))} of runs by chance.",
            lead="  ! ",
            lead_style="warn",
        )
    if suite.untried_critical:
        console.say(
            f"Too few answers are cached to tell whether these critical cases are flaky: "
            f"{listing(suite.untried_critical, 10)}. `gate run --all --mode full` draws enough.",
            lead="  ? ",
        )


def _total(console: Console, plan: Plan) -> None:
    fewest, most = (sum(suite.calls[end] for suite in plan.suites) for end in (0, 1))
    costs = [suite.cost for suite in plan.suites if suite.cost is not None]
    cost = (sum(low for low, _ in costs), sum(high for _, high in costs))
    known = len(costs) == len(plan.suites)
    console.say(f"{_calls(fewest, most)}, {_cost(cost if known else None)}.", lead="  ")
    if most:
        console.say("A harmless change stays near the low end, plus any judge's calls.", lead="  ")
    if most and plan.blame_calls:
        console.say(f"After a FAIL, blame adds up to {count(plan.blame_calls, 'call')}.", lead="  ")
    if plan.caps.calls is not None and plan.caps.calls < fewest:
        warning = f"The cap of {count(plan.caps.calls, 'call')} would leave the run inconclusive."
        console.say(warning, lead="  ! ", lead_style="warn")
    if plan.caps.cost is not None and (not known or plan.caps.cost < cost[0]):
        outlook = "may leave the run inconclusive" if known else "needs a `price` for each model"
        console.say(
            f"The cap of {money(plan.caps.cost)} {outlook}.", lead="  ! ", lead_style="warn"
        )
