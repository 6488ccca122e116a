"""Have the judge score labelled answers, and count where it parts from the labels."""

import asyncio
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import Literal

from gate.checks.scorer import Scorer
from gate.masking import Masker
from gate.records.answer import Fault
from gate.records.base import Record
from gate.records.result import Spend
from gate.records.sample import Score
from gate.run.caller import open_caller
from gate.run.progress import Progress
from gate.run.settings import CallSettings
from gate.run.tasks import run_together
from gate.suite.check_syntax import needs_judge
from gate.targets.protocols import Caller
from gate.workflows.calibrate.agreement import Estimate, Rate, kappa, rate
from gate.workflows.calibrate.labels import Labelled, Labels

# Answers that the judge fails on are seldom a random sample, so more would bias the figures.
_MOST_UNJUDGED = 0.1

Outcomes = dict[tuple[int, int], Score | Fault]


class Disagreement(Record):
    kind: Literal["false pass", "false fail"]
    line: int
    suite: str
    case: str
    input: str
    answer: str
    score: float
    reasons: tuple[str, ...]
    note: str


class Calibration(Record):
    format_version: Literal[1] = 1
    judges: tuple[str, ...]
    judges_itself: bool
    labelled: int
    unlabelled: int
    # Why answers got no verdict, and how many each time.
    faults: dict[str, int]
    agreement: Rate | None
    kappa: Estimate | None
    # Of the answers that people failed, and of those that they passed.
    false_passes: Rate | None
    false_fails: Rate | None
    repeats: int
    self_agreement: Rate | None
    # The mean distance between an answer's highest and lowest score.
    score_spread: float | None
    disagreements: tuple[Disagreement, ...]
    spend: Spend

    @property
    def conclusive(self) -> bool:
        return sum(self.faults.values()) <= _MOST_UNJUDGED * self.labelled

    def exit_code(self, min_kappa: float | None) -> int:
        if not self.conclusive:
            return 3
        if min_kappa is None:
            return 0
        return 3 if self.kappa is None else int(self.kappa.value < min_kappa)


def calibrate(
    labels: Labels,
    repeats: int,
    settings: CallSettings,
    environ: Mapping[str, str],
    progress: Progress,
) -> Calibration:
    masker = Masker(environ)

    async def judge() -> tuple[Outcomes, Spend]:
        async with open_caller(settings, environ, masker) as caller:
            outcomes = await _score(labels.rows, repeats, caller, caller.most_in_flight, progress)
            return outcomes, caller.spend().get("judge", Spend())

    return masker.mask_record(_summarize(labels, repeats, *asyncio.run(judge())))


async def _score(
    rows: Sequence[Labelled], repeats: int, caller: Caller, workers: int, progress: Progress
) -> Outcomes:
    scorers = {}
    for name, suite in {row.suite.name: row.suite for row in rows}.items():
        judged = tuple(filter(needs_judge, suite.policy.red_lines))
        policy = suite.policy.model_copy(update={"red_lines": judged})
        # The first verdict is the one that runs use, and shares their cache.
        scorers[name] = [Scorer(policy, caller)] + [
            Scorer(policy, caller, label=f"judge:{repeat}") for repeat in range(1, repeats)
        ]
    outcomes: Outcomes = {}

    async def work(queue: Iterator[tuple[int, int]]) -> None:
        for index, repeat in queue:
            row = rows[index]
            scorer = scorers[row.suite.name][repeat]
            outcomes[index, repeat] = await scorer.score(row.case, row.answer)
            progress.advance()

    progress.expect(len(rows) * repeats, "judging")
    queue = ((index, repeat) for repeat in range(repeats) for index in range(len(rows)))
    await run_together([work(queue) for _ in range(min(workers, len(rows) * repeats))])
    return outcomes


def _summarize(labels: Labels, repeats: int, outcomes: Outcomes, spend: Spend) -> Calibration:
    judged: list[tuple[Labelled, Score]] = []
    repeated: list[list[Score]] = []
    faults: Counter[str] = Counter()
    for index, row in enumerate(labels.rows):
        verdicts = [outcomes[index, repeat] for repeat in range(repeats)]
        scores = [verdict for verdict in verdicts if isinstance(verdict, Score)]
        if isinstance(verdicts[0], Fault):
            faults[verdicts[0].message] += 1
        else:
            judged.append((row, verdicts[0]))
        if len(scores) == repeats > 1:
            repeated.append(scores)
    table = Counter((row.passed, score.passed) for row, score in judged)
    both_pass, false_fail = table[True, True], table[True, False]
    false_pass, both_fail = table[False, True], table[False, False]
    steady = sum(len({score.passed for score in scores}) == 1 for scores in repeated)
    values = [[score.value for score in scores] for scores in repeated]
    pairs = [(row.suite.policy.judge, row.suite.variant.model) for row in labels.rows]
    wrong = [_disagreement(row, score) for row, score in judged if row.passed != score.passed]
    return Calibration(
        judges=tuple(sorted({judge.name for judge, _ in pairs if judge})),
        judges_itself=any(judge and model and judge.name == model.name for judge, model in pairs),
        labelled=len(labels.rows),
        unlabelled=labels.unlabelled,
        faults=dict(faults.most_common()),
        agreement=rate(both_pass + both_fail, len(judged)),
        kappa=kappa(both_pass, false_fail, false_pass, both_fail),
        false_passes=rate(false_pass, false_pass + both_fail),
        false_fails=rate(false_fail, false_fail + both_pass),
        repeats=repeats,
        self_agreement=rate(steady, len(repeated)),
        score_spread=fmean(max(each) - min(each) for each in values) if values else None,
        # False passes lead, since they let a regression through; the judge's surest come first.
        disagreements=tuple(
            sorted(wrong, key=lambda one: (one.kind != "false pass", -abs(one.score - 0.5)))
        ),
        spend=spend,
    )


def _disagreement(row: Labelled, score: Score) -> Disagreement:
    criteria = sorted(score.criteria, key=lambda one: one.score)
    checks = sorted(score.checks, key=lambda one: one.passed)
    reasons = [f"{one.name} {one.score:g}: {one.reason}" for one in criteria]
    results = [f"{one.name}: {one.evidence}" for one in checks]
    failed = sum(not one.passed for one in checks)
    return Disagreement(
        kind="false pass" if score.passed else "false fail",
        line=row.line,
        suite=row.suite.name,
        case=row.case.id,
        input=row.case.input[-1].content if row.case.input else "",
        answer=row.answer.text,
        score=score.value,
        reasons=(*results[:failed], *reasons, *results[failed:]),
        note=row.note,
    )
