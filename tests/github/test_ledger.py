"""What one check run hands on to the next."""

from hypothesis import given
from hypothesis import strategies as st

from gate.github.entry import Entry, Listing, hide
from gate.github.ledger import Ledger
from gate.github.payloads import App, CheckOutput, CheckRun

REPORTS = st.lists(
    st.tuples(st.sampled_from("AB"), st.sampled_from([(), ("x",), ("x", "y")])),
    min_size=1,
    max_size=12,
)


class Checks(list):
    def checks(self, *_):
        return self


def ledger_of(checks):
    ledger = Ledger(Checks(checks), "ours")
    ledger.read_commit("commit", "name")
    return ledger


@given(REPORTS)
def test_a_comment_gets_the_findings_of_the_last_report_before_it(reports):
    checks = []
    for turn, (fingerprint, keys) in enumerate(reports):
        ledger = ledger_of(checks[-1:])
        fields = {"fingerprint": fingerprint, "scope": fingerprint, "finding_keys": keys}
        ledger.add(Listing(**fields, after_comment=turn, check_id=turn))
        text = hide(Entry(pull=1, target_branch="main", listings=ledger.listings))
        checks.append(CheckRun(id=turn, app=App(slug="ours"), output=CheckOutput(text=text)))

    for ledger in (ledger_of(checks[-1:]), ledger_of(checks)):
        for comment in range(len(reports) + 1):
            shown = dict(reports[:comment])
            assert [ledger.listed(f, before=comment) for f in "AB"] == [shown.get(f) for f in "AB"]
