"""Runs that hold secrets on a fork's behalf."""

import pytest

from gate.errors import InputError
from tests.support.projects import JUDGE, MODEL, config, suite_config, with_case

OURS = MODEL | {"base_url": "http://ours.test/v1", "api_key_env": "OUR_KEY"}
THEIRS = MODEL | {"base_url": "http://theirs.test/v1", "api_key_env": "GITHUB_TOKEN"}
LOCAL = {"provider": "local", "name": "ours/model"}
CHECK = with_case(0, checks=[{"python": "c.py"}]) | {"c.py": "def check(answer): return True"}
SERVER = config(mcp_servers={"books": {"command": "sh server.sh"}}) | {"server.sh": "1"}
PROGRAM = config(model=None, target={"command": "python app.py"}) | {"app.py": "1"}
EDIT = {"prompt.md": "Be brief."}


@pytest.fixture(params=[False, True], ids=["strict", "signed off"])
def forked(aligned, request):
    return lambda base, change: aligned(base, change, trusted=False, own_rules=request.param)


def test_a_fork_chooses_the_prompt_and_model_but_no_endpoint_key_or_cap(forked):
    wanted = THEIRS | {"name": "big", "params": {"temperature": 0}}
    base = config({"caps": {"calls": 10}}, model=OURS, judge=OURS)
    alignment = forked(base, config({"blame_calls": 10**6}, model=wanted, judge=THEIRS) | EDIT)
    (pair,) = alignment.suites
    assert pair.blocker is None
    assert (pair.candidate.model.name, pair.candidate.model.params) == ("big", {"temperature": 0})
    for model in (pair.candidate.model, pair.policy.judge):
        assert (model.base_url, model.api_key_env) == (OURS["base_url"], "OUR_KEY")
    assert (alignment.config.caps.calls, alignment.config.blame_calls) == (10, 400)


def test_an_endpoint_that_was_not_used_is_no_clean_pass(aligned):
    (finding,) = aligned(config(model=OURS), config(model=THEIRS), trusted=False).findings
    assert finding.level == "conditional" and "endpoint" in finding.message


@pytest.mark.parametrize(
    ("base", "change"),
    [
        ({}, config(model=LOCAL)),
        (config(model=LOCAL), config(model=LOCAL | {"name": "theirs/model"})),
        (config(model=LOCAL), config(model=LOCAL | {"params": {"trust_remote_code": True}})),
        ({}, config(model=MODEL | {"provider": "anthropic"})),
        ({}, config(model=MODEL | {"params": {"api_base": "http://theirs.test"}})),
        ({}, config(judge=THEIRS)),
        ({}, config(embedder=LOCAL)),
        (
            {},
            {
                "gate.yml": {
                    "suites": {"support": suite_config(), "new": suite_config(model=THEIRS)}
                }
            },
        ),
        ({}, config(mcp_servers={"books": {"url": "http://theirs.test"}})),
        ({}, SERVER),
        ({}, PROGRAM),
        ({}, CHECK),
        ({}, config(red_lines=[{"javascript": "c.js"}]) | {"c.js": "module.exports = () => 1"}),
        (SERVER, {"server.sh": "2"}),
        (
            SERVER,
            {
                "server.sh": "2",
                **config(prompt="server.sh", mcp_servers={"books": {"command": "sh server.sh"}}),
            },
        ),
        (PROGRAM, {"app.py": "2"}),
        (PROGRAM, EDIT),
    ],
)
def test_a_suite_that_needs_what_the_fork_chose_is_inconclusive(forked, base, change):
    pair = forked(base, change).suites[-1]
    assert (pair.blocker.kind, pair.blocker.level) == ("untrusted_code", "inconclusive")
    assert not (pair.unchanged or pair.cases or pair.policy.red_lines or pair.policy.judge)
    assert not (pair.candidate.model or pair.candidate.program or pair.candidate.mcp_servers)


def test_the_bases_servers_and_checks_run_from_the_bases_files(forked):
    (pair,) = forked(SERVER | CHECK, EDIT).suites
    assert pair.blocker is None
    assert pair.candidate.request(pair.cases[0]).messages[0].content == "Be brief."
    assert pair.candidate.source is pair.check_code is pair.baseline.source


def test_a_judge_of_the_bases_may_be_used_in_a_new_suite(forked):
    suites = {"support": suite_config(judge=JUDGE), "new": suite_config(judge=JUDGE)}
    pairs = forked(config(judge=JUDGE), {"gate.yml": {"suites": suites}}).suites
    assert [pair.blocker for pair in pairs] == [None, None]


def test_with_no_config_on_the_base_no_endpoint_is_known(forked, repo):
    repo.write(config())
    assert forked({"gate.yml": None}, config()).suites[0].blocker


def test_a_forks_prompt_cannot_reach_an_untracked_file(forked):
    with pytest.raises(InputError, match="No such file in commit"):
        forked({".gitignore": ".env\n", ".env": "KEY=1"}, config(prompt=".env"))
