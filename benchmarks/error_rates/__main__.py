"""Print the verdict's error rates as Markdown tables: python -m benchmarks.error_rates"""

from collections.abc import Iterable, Sequence
from statistics import fmean

import click

from benchmarks.error_rates.catalogue import GROUPS, HEADLINE
from benchmarks.error_rates.fixed_rules import best_rule, fixed_rules
from benchmarks.error_rates.scenarios import CHANGES
from benchmarks.error_rates.simulation import Scenario, measure

_COLUMNS = (
    "Scenario",
    "Profile",
    "Trials",
    "Fail",
    "Conditional",
    "Inconclusive",
    "Calls a case",
    "Category covered",
    "Suite covered",
    "Regressed, 0 covered",
    "Unstable",
)
# A fixed rule counts as the gate's equal if it blocks each drop at most this much less often.
_SLACK = 0.01
_FIXED_RUNS = range(5, 31)


def _print_gate(scenarios: Iterable[Scenario], trials: int, seed: int) -> None:
    _print_header(_COLUMNS)
    for scenario in scenarios:
        found = measure(scenario, trials, seed)
        verdicts = [found.verdicts[name] for name in ("fail", "conditional", "inconclusive")]
        rest = [*found.covered.values(), found.regressed_with_zero, found.kinds["unstable"]]
        _print_row(
            [scenario.name, scenario.profile, f"{found.trials:,}"]
            + [f"{found.share(total):.1%}" for total in verdicts]
            + [f"{found.share(found.calls_per_case):.1f}"]
            + [f"{found.share(total):.1%}" for total in rest]
        )


def _print_fixed_rules(trials: int, seed: int) -> None:
    click.echo("Share blocked, steady / flaky.\n")
    _print_header(["Rule", "Calls a case", *CHANGES])
    for rule in fixed_rules():
        cells = [
            " / ".join(
                f"{rule.share_blocked(scenario, trials, seed):.1%}"
                for scenario in HEADLINE
                if scenario.name == name
            )
            for name in CHANGES
        ]
        _print_row([rule.name, str(2 * rule.runs), *cells])


def _print_savings(trials: int, seed: int) -> None:
    click.echo("The gate's calls, as a share of those of the cheapest fixed rule that equals it.\n")
    _print_header(["Profile", "Fixed calls a case", *CHANGES, "Mean"])
    for profile in dict.fromkeys(scenario.profile for scenario in HEADLINE):
        found = [(s, measure(s, trials, seed)) for s in HEADLINE if s.profile == profile]
        blocked = [(scenario, each.share(each.verdicts["fail"])) for scenario, each in found]
        drops = [(scenario, share) for scenario, share in blocked if share > 0.5]
        runs = next(
            runs
            for runs in _FIXED_RUNS
            if all(
                best_rule(runs).share_blocked(scenario, trials, seed) >= share - _SLACK
                for scenario, share in drops
            )
        )
        ratios = [each.share(each.calls_per_case) / (2 * runs) for _, each in found]
        _print_row([profile, str(2 * runs), *(f"{r:.0%}" for r in (*ratios, fmean(ratios)))])


def _print_header(columns: Sequence[str]) -> None:
    _print_row(columns)
    click.echo("|" + "---|" * len(columns))


def _print_row(cells: Sequence[str]) -> None:
    click.echo(f"| {' | '.join(cells)} |")


_COMPARISONS = {"fixed": _print_fixed_rules, "savings": _print_savings}


@click.command()
@click.argument("tables", nargs=-1, type=click.Choice([*GROUPS, *_COMPARISONS]))
@click.option("--trials", default=1000, show_default=True)
@click.option("--seed", default=7919, show_default=True)
@click.option("--only", default="", help="Run the scenarios whose name holds this text.")
def main(tables: tuple[str, ...], trials: int, seed: int, only: str) -> None:
    for table in tables or (*GROUPS, *_COMPARISONS):
        click.echo(f"\n## {table}\n")
        if table in _COMPARISONS:
            _COMPARISONS[table](trials, seed)
        else:
            _print_gate([each for each in GROUPS[table] if only in each.name], trials, seed)


if __name__ == "__main__":
    main()
