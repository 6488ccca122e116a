from tests.support.projects import JUDGE, config

SKILL = "---\nname: sheets\ndescription: Use for tables.\n---\n\n# Sheets\nWrite {{ cells }}.\n"
EVALS = [
    {"id": 1, "prompt": "Sum it", "expected_output": "A total", "files": ["evals/files/in.csv"]},
    {"id": 2, "prompt": "Plot", "expectations": ["Has a title", "accuracy"], "files": []},
    {"id": 3, "prompt": "Read", "assertions": ["Names it"], "files": ["evals/files/a.pdf"]},
]
FILES = config(prompt="sheets", dataset="sheets/evals/*.json", judge=JUDGE) | {
    "sheets/SKILL.md": SKILL,
    "sheets/scripts/sum.py": "print(1)",
    "sheets/scripts/__pycache__/sum.pyc": "",
    "sheets/evals/evals.json": {"skill_name": "sheets", "evals": EVALS},
    "sheets/evals/triggers.json": [{"query": "Make a table", "should_trigger": True}],
    "sheets/evals/files/in.csv": "a,b\n1,2",
    "sheets/evals/files/a.pdf": b"%PDF\xff\x00",
}


def test_a_skill_is_its_text_and_its_files_but_not_its_evals(load):
    variant = load(FILES).variant
    skill = variant.skill
    assert (skill.name, skill.description) == ("sheets", "Use for tables.")
    assert skill.body == "# Sheets\nWrite {{ cells }}."
    assert skill.files == {"scripts/sum.py": b"print(1)"}
    assert variant.without_prompt().skill is None
    assert load(FILES | {"sheets/scripts/sum.py": "print(2)"}).variant.digest != variant.digest


def test_evals_and_triggers_are_read_as_they_are(load):
    suite = load(FILES)
    total, plot, binary, trigger = suite.cases
    assert (total.id, total.expected, total.checks) == ("1", "A total", ())
    assert "reference" in total.criteria[0].rubric
    _, message = suite.variant.request(total).messages
    assert message.content.endswith("in.csv`:\na,b\n1,2\n\nSum it")
    assert [criterion.rubric for criterion in plot.criteria] == ["Has a title", "accuracy"]
    assert "binary file of 6 bytes" in binary.context
    assert (trigger.should_trigger, trigger.category) == (True, "triggers")


def test_a_skill_needs_its_front_matter_and_an_eval_its_files(refusal):
    assert "no front matter" in str(refusal(FILES | {"sheets/SKILL.md": "# Sheets"}))
    assert "no `description`" in str(refusal(FILES | {"sheets/SKILL.md": "---\nname: a\n---\n"}))
    error = refusal(FILES | {"sheets/evals/files/in.csv": None})
    assert error.file == "sheets/evals/evals.json" and "in.csv" in error.problem
