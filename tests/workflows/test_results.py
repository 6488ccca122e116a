from gate.records.finding import Finding
from gate.records.result import Spend, SuiteResult
from gate.workflows.results import decided, merge_results, undecided


def part(name, *findings, fingerprint="same", **more):
    return decided(
        findings,
        fingerprint=fingerprint,
        expected_suites=("a", "b"),
        suites=(SuiteResult(name=name, status="ran"),),
        spend={"candidate": Spend(calls=3, cost=None if name == "b" else 1)},
        **more,
    )


def test_the_worst_part_decides_and_spending_adds_up():
    drop = Finding(kind="regression", level="fail", message="It fell.", suite="b")
    merged = merge_results([part("a"), part("b", drop)])
    assert (merged.verdict, merged.exit_code, merged.reason) == ("fail", 1, "It fell.")
    assert merged.spend == {"candidate": Spend(calls=6, cost=None)}
    assert merge_results([part("a"), part("b")]).verdict == "pass"


def test_a_missing_foreign_partial_or_crashed_part_is_inconclusive():
    for parts in (
        [],
        [part("a")],
        [part("a"), part("b", fingerprint="other")],
        [part("a"), part("b", partial="tag smoke")],
        [undecided("crash", "It crashed."), part("a"), part("b")],
    ):
        assert merge_results(parts).exit_code == 3
