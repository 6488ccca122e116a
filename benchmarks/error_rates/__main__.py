"""Print the verdict's error rates as Markdown tables: python -m benchmarks.error_rates"""

from collections.abc import Iterable, Sequence
from statistics import fmean

import click

from benchmarks.error_rates.catalogue import GROUPS, HEADLINE
from benchmarks.error_rates.fixed_rules import fixed_rules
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
)
_WATCHED = ("unstable", "stale_baseline", "improved")


@click.command()
@click.argument("groups", nargs=-1, type=click.Choice([*GROUPS, "fixed"]))
@click.option("--trials", default=1000, show_default=True)
@click.option("--seed", default=7919, show_default=True)
@click.option("--only", default="", help="Run the scenarios whose name holds this text.")
@click.option("--findings", is_flag=True, help="Add how often some findings appeared.")
def main(groups: tuple[str, ...], trials: int, seed: int, only: str, findings: bool) -> None:
    for group in groups or (*GROUPS, "fixed"):
        click.echo(f"\n## {group}\n")
        if group == "fixed":
            _print_fixed_rules(trials, seed)
        else:
            chosen = [scenario for scenario in GROUPS[group] if only in scenario.name]
            _print_gate(chosen, trials, seed, _WATCHED if findings else ())


def _print_gate(
    scenarios: Iterable[Scenario], trials: int, seed: int, kinds: Sequence[str]
) -> None:
    _print_header([*_COLUMNS, *kinds])
    for scenario in scenarios:
        found = measure(scenario, trials, seed)
        verdicts = [found.verdicts[name] for name in ("fail", "conditional", "inconclusive")]
        rest = [*found.covered.values(), *(found.kinds[kind] for kind in kinds)]
        _print_row(
            [scenario.name, scenario.profile, f"{found.trials:,}"]
            + [f"{found.share(total):.1%}" for total in verdicts]
            + [f"{found.share(found.calls_per_case):.1f}"]
            + [f"{found.share(total):.1%}" for total in rest]
        )


def _print_fixed_rules(trials: int, seed: int) -> None:
    click.echo("Share blocked, steady / flaky.\n")
    names = list(dict.fromkeys(scenario.name for scenario in HEADLINE))
    _print_header(["Rule", "Calls a case", *names])
    for rule in fixed_rules():
        cells = [
            " / ".join(
                f"{fmean(rule.blocks(*drawn) for drawn in scenario.truths(trials, seed)):.1%}"
                for scenario in HEADLINE
                if scenario.name == name
            )
            for name in names
        ]
        _print_row([rule.name, str(2 * rule.runs), *cells])


def _print_header(columns: Sequence[str]) -> None:
    _print_row(columns)
    click.echo("|" + "---|" * len(columns))


def _print_row(cells: Sequence[str]) -> None:
    click.echo(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
