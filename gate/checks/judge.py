"""Ask a model to grade an answer, or to list its claims."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from gate.checks.judge_prompts import claims_request, grading_request, sources
from gate.checks.judge_replies import Grade, NoVerdict, read_claims, read_grades
from gate.checks.words import words
from gate.records.answer import Answer, Fault, Request
from gate.records.case import Case
from gate.records.check import Criterion
from gate.records.sample import Claim
from gate.records.target import ModelSpec
from gate.suite.check_wording import quote
from gate.targets.protocols import Caller
from gate.wording import shorten

Verdict = TypeVar("Verdict")
_ATTEMPTS = 2
_LONGEST_QUOTE = 500


class Judge:
    def __init__(self, model: ModelSpec | None, caller: Caller, account: str, label: str) -> None:
        self._model, self._caller, self._account, self._label = model, caller, account, label

    async def grade(
        self, case: Case, answer: Answer, criteria: Sequence[Criterion]
    ) -> list[Grade] | Fault:
        """One call for all the criteria; the grades come in their order."""
        rubrics: dict[str, str] = {}
        for number, criterion in enumerate(criteria, 1):
            key = criterion.name.lower()
            plain = re.fullmatch(r"[a-z][a-z_]{0,29}", key) and key not in rubrics
            rubrics[key if plain and key != "score" else f"criterion_{number}"] = criterion.rubric
        return await self._ask(
            grading_request(case, answer, rubrics),
            lambda reply: list(read_grades(reply, rubrics, answer.text).values()),
        )

    async def list_claims(self, case: Case, answer: Answer) -> tuple[Claim, ...] | Fault:
        """A claim stays supported only if its quote really is in the sources."""
        claims = await self._ask(
            claims_request(case, answer), lambda reply: read_claims(reply, answer.text)
        )
        if isinstance(claims, Fault):
            return claims
        known = " | ".join(map(_spaced, sources(case, answer).values()))
        return tuple(_verified(claim, known) for claim in claims)

    async def _ask(self, request: Request, read: Callable[[Answer], Verdict]) -> Verdict | Fault:
        if self._model is None:
            return Fault(kind="judge", message="The suite has no `judge`.", final=True)

        def usable(reply: Answer) -> bool:
            try:
                read(reply)
            except NoVerdict:
                return False
            return True

        # The second attempt is the same request, so that its verdict is found in the cache later.
        for _ in range(_ATTEMPTS):
            reply = await self._caller.call(
                self._model, request, label=self._label, account=self._account, usable=usable
            )
            if isinstance(reply, Fault):
                return replace(reply, message=f"Judge: {reply.message}")
            try:
                return read(reply)
            except NoVerdict as problem:
                message = f"The judge gave no verdict twice: {problem}. "
                message += f"It replied {quote(reply.text or reply.detail, 120)}."
        return Fault(kind="judge", message=message, final=True)


def _verified(claim: Claim, known: str) -> Claim:
    passages = [_spaced(part) for part in re.split(r"\.{3,}|…", claim.quote) if words(part)]
    found = bool(passages) and all(passage in known for passage in passages)
    shown = shorten(claim.quote, _LONGEST_QUOTE) if found else ""
    return replace(claim, supported=claim.supported and found, quote=shown)


def _spaced(text: str) -> str:
    """Whole words only, whatever the letter case, spacing and punctuation."""
    return f" {' '.join(words(_unescaped(text)))} "


def _unescaped(text: str) -> str:
    # Tool results are often JSON, whose escapes a judge reads as the characters they stand for.
    text = re.sub(r"\\u([0-9a-fA-F]{4})", lambda escape: chr(int(escape[1], 16)), text)
    return re.sub(r"\\[nrt]", " ", text)
