import subprocess
import sys

import pytest

from gate.records.finding import Acceptance, Finding
from gate.verdict.outcome import can_accept, finding_key, settle


def finding(kind, level, **fields):
    return Finding(**{"kind": kind, "level": level, "message": kind} | fields)


REGRESSION, OUTAGE = finding("regression", "fail"), finding("outage", "inconclusive")
UNCONFIRMED, REMARK = finding("unconfirmed_drop", "conditional"), finding("small_drop", "remark")
NEW_BREACH = finding("red_line", "fail", inherited=False)
OLD_BREACH = finding("red_line", "fail", inherited=True)
LOOSENING = finding("loosening", "conditional")


def signed(*listed, fingerprint="f"):
    keys = tuple(map(finding_key, listed)) or None
    return [Acceptance(fingerprint=fingerprint, by="ann", reason="known", finding_keys=keys)]


def outcome(findings, acceptances=(), release=False, enforce=True):
    return settle(findings, acceptances, "f", release=release, enforce=enforce)


@pytest.mark.parametrize(
    ("findings", "verdict", "exit_code", "release_exit_code"),
    [
        ([REMARK], "pass", 0, 0),
        ([REMARK, UNCONFIRMED], "conditional", 0, 1),
        ([UNCONFIRMED, OUTAGE], "inconclusive", 3, 3),
        ([OUTAGE, REGRESSION], "fail", 1, 1),
    ],
)
def test_the_worst_finding_decides(findings, verdict, exit_code, release_exit_code):
    assert (outcome(findings).verdict, outcome(findings).exit_code) == (verdict, exit_code)
    assert outcome(findings).findings[0] == findings[-1]
    assert outcome(findings, release=True).exit_code == release_exit_code
    assert outcome(findings, enforce=False).exit_code == 0


@pytest.mark.parametrize(
    ("given", "off_release", "on_release"),
    [
        (REGRESSION, True, True),
        (UNCONFIRMED, True, True),
        (finding("floor", "fail"), True, True),
        (finding("unusable_base", "inconclusive"), True, True),
        (OLD_BREACH, True, False),
        (NEW_BREACH, False, False),
        (finding("red_line", "fail"), False, False),
        (finding("worse_than_none", "fail"), False, False),
        (finding("simulated_tools", "fail"), False, False),
        (OUTAGE, False, False),
    ],
)
def test_what_can_be_accepted(given, off_release, on_release):
    assert can_accept(given, release=False) == off_release
    assert can_accept(given, release=True) == on_release


def test_a_sign_off_clears_the_exit_code_and_keeps_the_verdict():
    settled = outcome([REGRESSION, UNCONFIRMED], signed(), release=True)
    assert (settled.verdict, settled.exit_code, settled.signed_off) == ("fail", 0, True)
    assert settled.acceptances == tuple(signed())


def test_a_sign_off_is_for_one_fingerprint():
    settled = outcome([REGRESSION], signed(fingerprint="other"))
    assert (settled.exit_code, settled.acceptances, settled.can_sign_off) == (1, (), True)


def test_what_a_sign_off_leaves_standing_is_the_reason():
    settled = outcome([REGRESSION, OUTAGE], signed())
    assert (settled.exit_code, settled.reason, settled.signed_off) == (3, "outage", False)


def test_a_sign_off_covers_what_was_listed_or_less():
    reworded = REGRESSION.model_copy(update={"message": "other numbers"})
    assert outcome([reworded, UNCONFIRMED], signed(REGRESSION), release=True).exit_code == 0
    assert outcome([REGRESSION], signed(UNCONFIRMED)).exit_code == 1
    elsewhere = finding("regression", "fail", category="refunds")
    assert outcome([elsewhere], signed(REGRESSION)).exit_code == 1
    other = finding("loosening", "conditional", message="another")
    assert outcome([other], signed(LOOSENING), release=True).exit_code == 1


def test_sign_off_is_offered_only_where_it_helps():
    assert not outcome([REGRESSION, NEW_BREACH]).can_sign_off
    assert outcome([LOOSENING, NEW_BREACH]).can_sign_off
    assert not outcome([REMARK]).can_sign_off


def test_settling_needs_no_numpy():
    code = "import sys, gate.verdict.outcome; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
