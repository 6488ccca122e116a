"""From findings and sign-offs to one verdict and exit code."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from gate.digest import digest
from gate.records.finding import Acceptance, Finding, FindingKind, Level, Verdict

_RANK: dict[Level, int] = {"fail": 0, "inconclusive": 1, "conditional": 2, "remark": 3, "advice": 4}
_VERDICTS: dict[Level, Verdict] = {
    "fail": "fail",
    "inconclusive": "inconclusive",
    "conditional": "conditional",
}
_EXIT_CODES: dict[Level, int] = {"fail": 1, "inconclusive": 3, "conditional": 1}
# Once one of these is accepted, the change is judged afresh.
_REOPENING: frozenset[FindingKind] = frozenset({"loosening", "unusable_base"})
_RED_LINES: frozenset[FindingKind] = frozenset({"red_line", "unsupported_claim"})


@dataclass(frozen=True, slots=True, kw_only=True)
class Outcome:
    # The worst finding, accepted or not.
    verdict: Verdict
    reason: str
    findings: tuple[Finding, ...]
    exit_code: int
    signed_off: bool
    can_sign_off: bool
    acceptances: tuple[Acceptance, ...]


def finding_key(finding: Finding) -> str:
    """Names a finding across runs of the same content, whose numbers differ by chance."""
    cases = sorted(finding.case_ids) if finding.kind in _RED_LINES else []
    wording = finding.message if finding.kind == "loosening" else ""
    where = (finding.suite, finding.category, finding.reference)
    return digest(finding.kind, finding.level, where, finding.inherited, cases, wording)[:12]


def can_accept(finding: Finding, *, release: bool) -> bool:
    if finding.kind in _REOPENING or finding.level == "conditional":
        return True
    if finding.level != "fail":
        return False
    if finding.kind in _RED_LINES:
        return finding.inherited is True and not release
    return finding.kind in ("regression", "floor")


def settle(
    findings: Iterable[Finding],
    acceptances: Sequence[Acceptance],
    fingerprint: str,
    *,
    release: bool,
    enforce: bool,
) -> Outcome:
    valid = [given for given in acceptances if fingerprint and given.fingerprint == fingerprint]
    used: list[Acceptance] = []
    settled = []
    for finding in findings:
        if not finding.accepted and can_accept(finding, release=release):
            covering = [given for given in valid if _is_listed(finding, given)]
            used += [given for given in covering if given not in used]
            if covering:
                finding = finding.model_copy(update={"accepted": True})
        settled.append(finding)
    settled.sort(key=lambda finding: (_RANK[finding.level], finding.accepted))

    deciding = [finding for finding in settled if finding.level in _VERDICTS]
    standing = [finding for finding in deciding if not finding.accepted]
    blocking = [finding for finding in standing if release or finding.level != "conditional"]
    acceptable = [finding for finding in standing if can_accept(finding, release=release)]
    return Outcome(
        verdict=_VERDICTS[deciding[0].level] if deciding else "pass",
        reason=_reason(standing or deciding),
        findings=tuple(settled),
        exit_code=_EXIT_CODES[blocking[0].level] if blocking and enforce else 0,
        signed_off=bool(deciding) and not standing,
        can_sign_off=bool(standing)
        and (len(acceptable) == len(standing) or any(f.kind in _REOPENING for f in acceptable)),
        acceptances=tuple(given for given in valid if given in used),
    )


def _is_listed(finding: Finding, acceptance: Acceptance) -> bool:
    if acceptance.finding_keys is None:
        return True
    # What was accepted as a failure stays accepted when a later run only suspects it.
    forms = [finding]
    if finding.kind in ("unconfirmed_drop", "floor"):
        graver = "floor" if finding.kind == "floor" else "regression"
        forms.append(finding.model_copy(update={"kind": graver, "level": "fail"}))
    return any(finding_key(form) in acceptance.finding_keys for form in forms)


def _reason(deciding: Sequence[Finding]) -> str:
    if not deciding:
        return "No drop beyond a threshold was found, and no red line was crossed."
    return deciding[0].message
