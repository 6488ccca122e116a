"""Results built by hand, so that a report's tests do not depend on how a verdict is reached."""

from collections import defaultdict
from statistics import fmean

from gate.records.answer import Answer, Fault, Message
from gate.records.case import Case
from gate.records.comparison import CaseChange, Comparison, ScopeChange, SideSummary, Terms
from gate.records.finding import Finding
from gate.records.result import Result, Revision, Spend, SuiteResult, VariantSummary
from gate.records.sample import CheckResult, Draw, Sample, Score

GOOD, BAD = "You have 30 days to return it.", "You have no right to return it."
STATUSES = {(1, 0): "broke", (0, 1): "mended", (1, 1): "passing", (0, 0): "failing"}
EXIT_CODES = {"pass": 0, "conditional": 0, "fail": 1, "inconclusive": 3}


def case(id, category="refunds", before=1, after=1, *, text=None, evidence="not found", **answer):
    """A case with two runs a side, each scoring `before` or `after`. None is a missing sample."""
    record = Case(id=id, category=category, input=(Message("user", text or f"Question {id}?"),))
    samples = []
    for side, value in (("baseline", before), ("candidate", after)):
        for repeat in range(2):
            draw = Draw(side, id, "screen", repeat)
            if value is None:
                samples.append(Sample(draw=draw, fault=Fault(kind="provider", message="HTTP 529")))
                continue
            check = CheckResult(
                name='contains "30 days"',
                source="must_contain",
                strength="exact",
                passed=bool(value),
                evidence="" if value else evidence,
            )
            said = Answer(text=text or (GOOD if value else BAD), output_tokens=9, **answer)
            score = Score(value=float(value), passed=bool(value), checks=(check,))
            samples.append(Sample(draw=draw, answer=said, score=score))
    change = CaseChange(
        case_id=id,
        status=STATUSES.get((before, after), "missing"),
        reference=before,
        subject=after,
        reference_passes=2 * (before or 0),
        reference_samples=2 * (before is not None),
        subject_passes=2 * (after or 0),
        subject_samples=2 * (after is not None),
    )
    return record, samples, change


def scope(category, changes, status=None):
    paired = [c for c in changes if c.status != "missing"]
    before, after = fmean(c.reference for c in paired), fmean(c.subject for c in paired)
    return ScopeChange(
        category=category,
        cases=len(changes),
        threshold=0.05 if category else 0.02,
        status=status or ("regressed" if after < before - 0.05 else "held"),
        reference=before,
        subject=after,
        change=after - before,
        interval=(max(after - before - 0.04, -1), after - before + 0.04),
        could_miss=0.12 if category else 0.06,
        missing_samples=2 * (len(changes) - len(paired)),
    )


def side(variant, score, samples, **more):
    fields = {
        "missing": 0,
        "pass_rate": score,
        "check_pass_rates": {"exact": score},
        "run_scores": (score, score),
        "spread": 0,
        "unsupported_claims": None,
        "simulated_tools": False,
        "input_tokens": 120 * samples,
        "output_tokens": 9 * samples,
        "cost": 0.0123,
        "median_seconds": 0.8,
        "p95_seconds": 2.4,
        "slow_answers": 0,
    }
    return SideSummary(variant=variant, samples=samples, **fields | more)


def suite(cases, name="support", *, status=None, subject=None, comparison=None, **more):
    by_category = defaultdict(list)
    for record, _, change in cases:
        by_category[record.category].append(change)
    changes = tuple(change for _, _, change in cases)
    overall = scope(None, changes, status)
    main = Comparison(
        terms=Terms(reference="baseline"),
        overall=overall,
        categories=tuple(scope(*each, status) for each in by_category.items()),
        confidence=0.95,
        cases=changes,
        reference=side("baseline", overall.reference, 2 * len(cases)),
        subject=side("candidate", overall.subject, 2 * len(cases), **subject or {}),
        findings=(),
    )
    return SuiteResult(
        name=name,
        status="ran",
        dataset_version="5e1f0c9a77b2",
        variants=tuple(
            VariantSummary(name=each, target="openai gpt-5-mini")
            for each in ("baseline", "candidate")
        ),
        cases=tuple(record for record, _, _ in cases),
        samples=tuple(sample for _, samples, _ in cases for sample in samples),
        comparisons=(main.model_copy(update=comparison or {}),),
        **more,
    )


def finding(kind="regression", level="fail", message="refunds fell by 50 points.", **more):
    return Finding(kind=kind, level=level, message=message, **{"suite": "support"} | more)


def result(*suites, findings=(), **more):
    levels = [found.level for found in findings]
    verdict = next((v for v in ("fail", "inconclusive", "conditional") if v in levels), "pass")
    fields = {
        "verdict": verdict,
        "reason": findings[0].message if verdict != "pass" else "Nothing got worse.",
        "exit_code": EXIT_CODES[verdict],
        "fingerprint": "9f86d081884c",
        "base": Revision(name="main", commit="a1b2c3d" + "0" * 33),
        "head": Revision(name="shorter-prompt", commit="e4f5a6b" + "1" * 33),
        "expected_suites": tuple(each.name for each in suites),
        "spend": {"baseline": Spend(calls=8, cost=0.01), "candidate": Spend(calls=8, cost=0.02)},
        "reproduce": "gate run --base main",
        "seconds": 4.2,
    }
    return Result(suites=suites, findings=tuple(findings), **fields | more)


def failing(suite_fields=None, **more):
    cases = [
        case("late-return", after=0),
        case("receipt"),
        case("tracking", "shipping"),
        case("customs", "shipping", before=0),
    ]
    found = [finding(category="refunds", case_ids=("late-return",))]
    return result(suite(cases, **suite_fields or {}), **{"findings": found} | more)


def passing(suite_fields=None, **more):
    return result(suite([case("a"), case("b", "shipping")], **suite_fields or {}), **more)
