"""The files of a small valid project, for tests that vary one thing in it."""

MODEL = {"provider": "openai", "name": "small"}
JUDGE = {"provider": "openai", "name": "judge"}
CASES = [
    {"id": "a", "input": "Refund?", "category": "refunds", "must_contain": "days"},
    {"id": "b", "input": "Money back?", "category": "refunds", "expected": "yes"},
    {"id": "c", "input": "Hello", "category": "greetings", "must_contain": "Hi"},
]


def suite_config(**changes):
    suite = {"prompt": "prompt.md", "dataset": "cases.jsonl", "model": MODEL} | changes
    return {key: value for key, value in suite.items() if value is not None}


def config(top=None, **changes):
    return {"gate.yml": {"suites": {"support": suite_config(**changes)}} | (top or {})}


def with_case(at, **changes):
    """The usual cases, with fields of one of them replaced or (None) removed."""
    edited = {key: value for key, value in (CASES[at] | changes).items() if value is not None}
    return {"cases.jsonl": [*CASES[:at], edited, *CASES[at + 1 :]]}


FILES = {**config(), "prompt.md": "Be helpful.\n", "cases.jsonl": CASES}
