"""A side that cannot answer at all: its model is gone, or its program does not run here."""

from collections import Counter
from collections.abc import Sequence

from gate.records.comparison import Comparison
from gate.records.finding import Finding
from gate.records.sample import ANCHOR, BASELINE, CANDIDATE, Sample

# A program that crashes more often than this hides whatever else the change did.
_MOST_CRASHES = 0.5


def findings_of(comparison: Comparison, samples: Sequence[Sample]) -> Sequence[Finding]:
    """The comparison's findings, as far as its two sides could be asked."""
    reference, findings = comparison.terms.reference, comparison.findings
    ours, theirs = (_crashing(samples, side) for side in (CANDIDATE, reference))
    if ours and (theirs or not reference):
        message = f"The program does not run here on any side, so nothing was judged: {ours}"
        if not reference:
            message = f"The program mostly crashes, so nothing was judged: {ours}"
        drops = [finding for finding in findings if finding.kind == "regression"]
        return [Finding(kind="outage", level="inconclusive", message=message), *drops]
    if reference not in (BASELINE, ANCHOR):
        return findings
    if theirs:
        message = f"The {reference}'s program mostly crashes, so nothing was compared: {theirs}"
        return [_unusable(message, reference), *findings]
    gone = {
        sample.draw.variant: sample.fault.message
        for sample in samples
        if sample.fault and sample.fault.kind == "unknown_model" and sample.answer is None
    }
    if reference not in gone or CANDIDATE in gone:
        return findings
    # A model that is gone for good is no outage: waiting would not help.
    message = f"The {reference}'s model is gone, so nothing was compared ({gone[reference]})"
    return [_unusable(message, reference), *(f for f in findings if f.kind != "outage")]


def _unusable(message: str, reference: str) -> Finding:
    return Finding(kind="unusable_base", level="inconclusive", message=message, reference=reference)


def _crashing(samples: Sequence[Sample], side: str | None) -> str | None:
    """The commonest error of a side that mostly crashes."""
    answers = [
        sample.answer
        for sample in samples
        if sample.answer and sample.draw.variant == side and sample.draw.phase == "screen"
    ]
    details = [
        answer.detail.splitlines() or [""] for answer in answers if answer.ending == "crashed"
    ]
    if len(details) <= _MOST_CRASHES * len(answers):
        return None
    # The first line says how it ended, and the last one names the error.
    errors = Counter("; ".join(dict.fromkeys([lines[0], lines[-1]])) for lines in details)
    return errors.most_common(1)[0][0][:400].rstrip(".") + "."
