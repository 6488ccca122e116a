"""The library of good production answers, and the nominees for few-shot examples."""

import json
import re

from sqlalchemy import Connection

from gate.monitor.store.scores import Judged, best_judged
from gate.monitor.times import show_time
from gate.monitor.watched import Watched

# Escaped, these read back the same, and mean nothing to a terminal or a CI runner.
_UNSAFE_TO_PRINT = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]|#(?=#)")


def list_examples(connection: Connection, watched: Watched, *, few_shot: bool) -> list[str]:
    """One line of JSON each, best first; a repeated exchange counts once."""
    least = watched.watch.few_shot_score if few_shot else watched.watch.example_score
    lines: dict[object, str] = {}
    for judged in best_judged(connection, watched.name, least):
        execution = judged.execution
        lines.setdefault((execution.messages[-1].content, execution.answer.text), _line(judged))
    return list(lines.values())


def _line(judged: Judged) -> str:
    execution = judged.execution
    example = {
        "id": judged.name,
        "score": round(judged.score.value, 3),
        "input": execution.written_input(),
        "output": execution.answer.text,
        **({"context": execution.context} if execution.context else {}),
        "prompt_version": judged.prompt_version,
        "timestamp": show_time(judged.time, "%Y-%m-%dT%H:%M:%SZ"),
    }
    text = json.dumps(example, ensure_ascii=False)
    return _UNSAFE_TO_PRINT.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
