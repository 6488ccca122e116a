"""Checks that need a model: claims, rubrics and embedding similarity."""

import math
from collections.abc import Sequence

from gate.checks.judge_replies import Grade
from gate.checks.subject import Observation, Subject, Undecidable
from gate.records.answer import Fault
from gate.records.check import Check
from gate.records.sample import Claim
from gate.records.target import ModelSpec
from gate.suite.check_wording import quote
from gate.targets.protocols import Caller

_ROUNDING = 1e-9


def reaches(score: float, minimum: float) -> bool:
    return score >= minimum - _ROUNDING


def weigh_grade(check: Check, grade: Grade) -> Observation:
    return Observation(reaches(grade.score, check.minimum or 0), f"{grade.score:g}: {grade.reason}")


def weigh_claims(check: Check, claims: tuple[Claim, ...]) -> Observation:
    unsupported = [claim for claim in claims if not claim.supported]
    if not unsupported:
        return Observation(True, f"{len(claims)} of {len(claims)} claims supported", claims)
    share = 1 - len(unsupported) / len(claims)
    listed = ", ".join(quote(claim.text, 120) for claim in unsupported[:3])
    return Observation(
        check.minimum is not None and reaches(share, check.minimum),
        f"{len(unsupported)} of {len(claims)} claims unsupported: {listed}",
        claims,
    )


async def measure_similarity(
    check: Check, subject: Subject, model: ModelSpec | None, caller: Caller, account: str
) -> Observation | Fault:
    value = subject.case.expected if check.value is None else check.value
    if model is None or not value:
        raise Undecidable("it needs an `embedder` and a text to compare with")
    if not subject.answer.text.strip():
        return Observation(False, "the answer has no text")
    texts = [str(text) for text in value] if isinstance(value, list) else [str(value)]
    vectors = await caller.embed(model, [subject.answer.text, *texts], account=account)
    if isinstance(vectors, Fault):
        return vectors
    best = max(_cosine(vectors[0], vector) for vector in vectors[1:])
    return Observation(reaches(best, check.minimum or 0), f"the similarity is {best:.3f}")


def _cosine(left: Sequence[float], right: Sequence[float]) -> float:
    lengths = math.hypot(*left) * math.hypot(*right)
    if len(left) != len(right) or not 0 < lengths < math.inf:
        raise Undecidable("the embedder returned vectors that cannot be compared")
    return sum(a * b for a, b in zip(left, right, strict=True)) / lengths
