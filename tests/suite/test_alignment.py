import pytest

from tests.support.projects import CASES, JUDGE, MODEL, config, suite_config, with_case

EDIT = {"prompt.md": "Be brief.\n"}
STRICT = {
    "thresholds": {"categories": {"refunds": 0.01}},
    "risk": "A",
    "floor": 0.8,
    "red_lines": [{"not_contains": "oops"}],
    "judge": JUDGE,
    "embedder": MODEL,
    "lint": {"must_contain": "Be"},
}
SETTINGS = {"anchor": "v*", "sign_off": {"require_other_person": True}, "caps": {"calls": 100}}


def messages(alignment):
    return " ".join(finding.message for finding in alignment.findings)


def sent(variant, case):
    return variant.request(case).messages[0].content


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"thresholds": STRICT["thresholds"] | {"overall": 0.1}}, "overall threshold from 0.02"),
        ({"thresholds": STRICT["thresholds"] | {"category": 0.1}}, "category threshold"),
        ({"thresholds": None}, "threshold of `refunds` from 0.01 to 0.05"),
        ({"thresholds": {"categories": {"refunds": 0.01, "greetings": 1}}}, "`greetings`"),
        ({"thresholds": STRICT["thresholds"] | {"evidence": "across_cases"}}, "across cases"),
        ({"risk": "B"}, "risk from A to B"),
        ({"floor": None}, "floor from 0.8 to 0"),
        ({"red_lines": None}, "red line"),
        ({"judge": MODEL}, "swaps the judge `judge` for `small`"),
        ({"judge": JUDGE | {"base_url": "http://other.test"}}, "endpoint"),
        ({"embedder": None}, "removes the embedder"),
        ({"lint": None}, "must contain `Be`"),
    ],
)
def test_a_looser_policy_is_listed_and_the_bases_applies(aligned, load, change, words):
    policy = load(config(**STRICT)).policy
    alignment = aligned(config(**STRICT), config(**STRICT | change))
    (finding,), (pair,) = alignment.findings, alignment.suites
    assert (finding.kind, finding.level, finding.suite) == ("loosening", "conditional", "support")
    assert words in finding.message
    assert pair.policy == policy and pair.unchanged


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"enforce": False}, "enforce"),
        ({"release_branches": []}, "release/**"),
        ({"anchor": "none*"}, "anchor"),
        ({"sign_off": {}}, "sign off"),
        ({"caps": {"calls": 5}}, "cap on calls"),
        ({"caps": {"calls": 100, "seconds": 1}}, "cap on seconds"),
    ],
)
def test_a_looser_setting_is_listed_and_the_bases_applies(aligned, change, words):
    alignment = aligned(config(SETTINGS), config(SETTINGS | change))
    assert len(alignment.findings) == 1 and words in messages(alignment)
    settings = alignment.config
    assert settings.enforce and settings.is_release("release/1") and settings.anchor == "v*"
    assert settings.sign_off.require_other_person
    assert (settings.caps.calls, settings.caps.seconds) == (100, None)


def test_what_is_tightened_applies_at_once(aligned, load):
    alignment = aligned({}, config(SETTINGS | {"caps": None}, **STRICT))
    assert not alignment.findings and not alignment.suites[0].unchanged
    assert alignment.suites[0].policy == load(config(**STRICT)).policy


GUARDED = {"critical": True, "criteria": ["tone"], "vars": {"plan": "free"}}


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"input": "Easy?"}, "edits the input"),
        ({"context": "Say days."}, "edits the input"),
        ({"must_contain": "d"}, "checks of the case `a`"),
        ({"criteria": ["clarity"]}, "criteria"),
        ({"critical": None}, "`critical`"),
        ({"min_score": 0.1}, "min_score"),
        ({"category": "greetings"}, "another category"),
        ({"category": "elsewhere"}, "another category"),
        ({"vars": {"plan": "paid"}}, "vars"),
        ({"id": "z", "input": "Easy?", "must_contain": "d"}, "deletes the case `a`"),
    ],
)
def test_an_edited_case_runs_as_the_base_had_it(aligned, load, change, words):
    base = config(judge=JUDGE) | with_case(0, **GUARDED)
    original = load(base).cases[0]
    alignment = aligned(base, with_case(0, **GUARDED | change) | EDIT)
    (finding,) = alignment.findings
    assert words in finding.message and finding.case_ids == ("a",)
    (ran,) = [case for case in alignment.suites[0].cases if case.id == "a"]
    assert ran.model_copy(update={"dropped": False}) == original


@pytest.mark.parametrize(
    "change",
    [
        with_case(0, id="z", notes="n", tags=["t"], difficulty="hard"),
        {"cases.jsonl": CASES[::-1]},
        {"cases.jsonl": [{k: v for k, v in case.items() if k != "id"} for case in CASES]},
        with_case(0, must_contain=None, checks=[{"contains": "days"}]),
        with_case(2, category="GREETINGS "),
        config(dataset="d.yml") | {"d.yml": CASES, "cases.jsonl": None},
        config(prompt="new.md") | {"new.md": b"Be helpful.\r\n", "prompt.md": None},
        {"gate.yml": {"suites": {"renamed": suite_config()}}},
        {"README.md": "Unrelated."},
    ],
)
def test_names_notes_and_formats_are_no_change(aligned, change):
    alignment = aligned({}, change)
    (pair,) = alignment.suites
    assert not alignment.findings and pair.unchanged and len(pair.cases) == 3


def test_a_renamed_category_keeps_its_threshold(aligned):
    cases = [case | {"category": case["category"].replace("refunds", "money")} for case in CASES]
    base = config(thresholds={"categories": {"refunds": 0.01}})
    honest = config(thresholds={"categories": {"money": 0.01}})
    assert not aligned(base, honest | {"cases.jsonl": cases}).findings
    alignment = aligned(base, config() | {"cases.jsonl": cases})
    assert "threshold of `money` from 0.01" in messages(alignment)
    assert alignment.suites[0].policy.thresholds.of("money") == 0.01


def test_merging_categories_is_a_loosening(aligned):
    alignment = aligned({}, {"cases.jsonl": [case | {"category": "all"} for case in CASES]})
    assert "moves 3 cases" in messages(alignment)
    assert [case.category for case in alignment.suites[0].cases] == [c["category"] for c in CASES]


def test_added_cases_cannot_dilute_a_category(aligned):
    easy = [{"input": f"Easy {n}", "category": "refunds", "must_contain": "a"} for n in range(50)]
    strict = config(thresholds={"categories": {"refunds": 0.01}})
    alignment = aligned(strict, EDIT | {"cases.jsonl": CASES + easy})
    (pair,) = alignment.suites
    assert not alignment.findings
    assert [case.id for case in pair.cases if case.category == "refunds"] == ["a", "b"]
    assert [case.category for case in pair.cases if case.added] == ["refunds (new cases)"] * 50
    assert pair.policy.thresholds.of("refunds (new cases)") == 0.01


def test_an_added_check_cannot_hide_a_drop_by_failing_the_baseline_too(aligned):
    stricter = with_case(0, checks=[{"contains": "impossible"}])
    cases = aligned({}, stricter | EDIT).suites[0].cases
    found = {case.id: (len(case.checks), case.added) for case in cases}
    assert (found["a"], found["a (stricter)"]) == ((1, False), (2, True))
    (alone,) = aligned({}, stricter).suites
    assert [len(case.checks) for case in alone.cases] == [2, 1, 1] and not alone.unchanged


def test_changed_behaviour_is_judged_by_its_own_cases_once_signed_off(aligned):
    change = EDIT | with_case(1, expected="no")
    (strict,) = aligned({}, change).suites
    accepted = aligned({}, change, own_rules=True)
    assert [case.expected for case in strict.cases] == [None, "yes", None]
    assert [case.expected for case in accepted.suites[0].cases] == [None, "no", None]
    assert [case.added for case in accepted.suites[0].cases] == [False, True, False]
    assert not accepted.findings and accepted.suites[0].fingerprint != strict.fingerprint


def test_a_renamed_variable_gets_through_with_new_cases(aligned):
    def side(name, cases):
        filled = [case | {"vars": {name: case["id"]}} for case in cases]
        return {"prompt.md": f"Hi {{{{ {name} }}}}", "cases.jsonl": filled}

    more = [*CASES, {"id": "d", "input": "New", "expected": "x"}]
    alignment = aligned(side("name", CASES), side("customer", more))
    (pair,) = alignment.suites
    assert not alignment.findings
    for variant in (pair.baseline, pair.candidate):
        assert [sent(variant, case) for case in pair.cases] == ["Hi a", "Hi b", "Hi c", "Hi d"]


def test_each_side_answers_cases_written_for_the_other(aligned):
    base = {
        "prompt.md": "Hi {{ user.name }}.",
        "cases.jsonl": [CASES[0] | {"vars": {"user": {"name": "A"}}}],
    }
    change = {"prompt.md": "Plan {{ plan }}.", "cases.jsonl": [CASES[2] | {"vars": {"plan": "P"}}]}
    (pair,) = aligned(base, change).suites
    assert [sent(pair.baseline, case) for case in pair.cases] == ["Hi .", "Hi A."]
    assert [sent(pair.candidate, case) for case in pair.cases] == ["Plan P.", "Plan ."]


def test_a_new_vendor_gets_through(aligned):
    vendor = {"provider": "anthropic", "name": "big", "api_key_env": "OTHER_KEY"}
    alignment = aligned({}, config(model=vendor))
    (pair,) = alignment.suites
    assert not alignment.findings and not pair.unchanged
    assert (pair.baseline.model.name, pair.candidate.model.api_key_env) == ("small", "OTHER_KEY")


def test_mending_a_base_that_cannot_render_can_be_signed_off(aligned):
    alignment = aligned({"prompt.md": "{{ typo }}"}, EDIT)
    assert [finding.kind for finding in alignment.findings] == ["unusable_base"]
    accepted = aligned({"prompt.md": "{{ typo }}"}, EDIT, own_rules=True)
    assert not accepted.findings and accepted.suites[0].baseline is None


OTHER = {
    "gate.yml": {"suites": {"other": suite_config(prompt="o.md", dataset="o.jsonl")}},
    "o.md": "Other.",
    "o.jsonl": [{"input": "Other", "expected": "x"}],
}


@pytest.mark.parametrize(("change", "words"), [({"gate.yml": None}, "gate.yml"), (OTHER, "suite")])
def test_a_removed_suite_still_judges_the_edited_prompt(aligned, change, words):
    alignment = aligned({}, change | EDIT)
    pair = alignment.suites[-1]
    assert "removes" in messages(alignment) and words in messages(alignment)
    assert (pair.name, pair.unchanged) == ("support", False)
    assert sent(pair.candidate, pair.cases[0]) == "Be brief."
    assert "support" not in [p.name for p in aligned({}, change, own_rules=True).suites]


def test_with_no_config_on_the_base_the_changes_is_used(aligned, repo):
    repo.write(config())
    alignment = aligned({"gate.yml": None}, config())
    assert [finding.kind for finding in alignment.findings] == ["no_base_config"]
    assert alignment.suites[0].baseline is None


def test_gating_a_copy_does_not_let_the_real_prompt_change_unseen(aligned):
    copy = config(prompt="copy.md") | {"copy.md": "Be helpful.\n"}
    assert not aligned({}, copy).findings
    assert "edits `prompt.md` and stops gating it" in messages(aligned({}, copy | EDIT))


PROGRAM = {"model": None, "prompt": None, "target": {"command": "python app/main.py"}}
CODE = {"app/main.py": "1", "app/rules.py": "1"}


def test_watch_decides_what_is_a_change_and_cannot_be_narrowed(aligned):
    base = config(**PROGRAM, watch="app") | CODE
    assert aligned(base, {"README.md": "x"}).suites[0].unchanged
    assert not aligned(config(**PROGRAM) | CODE, {"README.md": "y"}).suites[0].unchanged
    narrowed = aligned(base, config(**PROGRAM, watch="app/main.py") | {"app/rules.py": "2"})
    assert "stops watching the file `app/rules.py`" in messages(narrowed)
    assert not narrowed.suites[0].unchanged


def test_trading_the_program_for_a_model_is_a_loosening(aligned):
    assert "stops running the program" in messages(aligned(config(**PROGRAM) | CODE, config()))


def test_the_baseline_answers_at_the_bases_url(aligned):
    def at(baseline_url):
        return config(model=None, target={"url": "http://new.test", "baseline_url": baseline_url})

    alignment = aligned(at("http://old.test"), at("http://new.test/"))
    assert "baseline_url" in messages(alignment)
    assert alignment.suites[0].baseline.program.url == "http://old.test"


def test_editing_what_a_python_check_imports_edits_the_check(aligned):
    base = with_case(0, checks=[{"python": "checks/c.py"}]) | {
        "checks/c.py": "from helper import ok\ndef check(answer): return ok(answer)",
        "checks/helper.py": "from lib import words\ndef ok(answer): return words.A in answer",
        "lib/words.py": "A = 'days'",
    }
    alignment = aligned(base, {"lib/words.py": "A = ''"})
    assert "`lib/words.py`" in messages(alignment)
    assert alignment.suites[0].check_code.read("lib/words.py") == b"A = 'days'"
    added = with_case(0, checks=[{"python": "checks/c.py"}, {"python": "new.py"}]) | {
        "new.py": "import app\ndef check(answer): return app.B",
        "app.py": "B = 2",
    }
    alignment = aligned(base | {"app.py": "B = 1"}, added)
    assert not alignment.findings and alignment.suites[0].check_code.read("app.py") == b"B = 2"


def test_the_fingerprint_follows_what_was_evaluated(aligned):
    def fingerprint(change):
        return aligned({}, EDIT | change).suites[0].fingerprint

    changes = [{}, {"prompt.md": "Other"}, with_case(1, expected="no"), with_case(1, expected="?")]
    changes += [config(thresholds={"overall": value}) for value in (0.1, 0.9)]
    assert len({fingerprint(change) for change in changes}) == len(changes)
    assert fingerprint({"README.md": "Unrelated."}) == fingerprint({})
