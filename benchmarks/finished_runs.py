"""The verdicts of `gate compare` on simulated files, by the number of runs that they hold.

Usage: python -m benchmarks.finished_runs [TRIALS]
"""

import sys
from collections import Counter

import numpy as np
from numpy.random import Generator

from benchmarks.error_rates.scenarios import CHANGES, FIVE_OF_TWENTY, Truth, draw_suite, slips
from gate.records.answer import Answer
from gate.records.case import Case
from gate.records.policy import Policy
from gate.records.sample import BASELINE, CANDIDATE, Draw, Sample, Score
from gate.verdict.finished_runs import decide_finished
from gate.verdict.outcome import settle

RUNS, SEED = (1, 3, 5), 1
SCORES = (Score(value=0, passed=False), Score(value=1, passed=True))


def verdict(truth: Truth, runs: int, rng: Generator) -> str:
    cases = [Case(id=str(n), input=(), category=str(k)) for n, k in enumerate(truth.category)]
    answer = Answer(text="")
    samples = [
        Sample(draw=Draw(variant, case.id, "screen", repeat), answer=answer, score=SCORES[passed])
        for variant, rates in ((BASELINE, truth.baseline), (CANDIDATE, truth.candidate))
        for repeat in range(runs)
        for case, passed in zip(cases, (rng.random(len(rates)) < rates).tolist(), strict=True)
    ]
    findings = decide_finished(cases, Policy(), samples).findings
    return settle(findings, (), "", release=False, enforce=True).verdict


def main(trials: int) -> None:
    print(f"% fail / conditional / pass, of {trials} trials")
    for name, change in (CHANGES | {"category slips by 50": slips(0, 0.5)}).items():
        cells = []
        for runs in RUNS:
            rng = np.random.default_rng(SEED)
            truths = (change(draw_suite("flaky", FIVE_OF_TWENTY, rng), rng) for _ in range(trials))
            seen = Counter(verdict(truth, runs, rng) for truth in truths)
            shares = (
                f"{100 * seen[each] / trials:.1f}" for each in ("fail", "conditional", "pass")
            )
            cells.append(f"{runs} runs: {' / '.join(shares):20}")
        print(f"{name:28}", *cells, flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 500)
