"""What the fields of a case are called, and how their values may be spelled."""

import math
import re
import unicodedata
from typing import Any

from gate.errors import InputError
from gate.records.answer import Message
from gate.records.case import ToolReply
from gate.suite.documents import read_json
from gate.suite.problems import quoted, suggest
from gate.suite.values import as_text, header_key

_OTHER_NAMES = {
    "id": "case_id test_id 编号",
    "input": "prompt query question messages turns user_input user_message 输入 问题",
    "category": "类别 分类",
    "context": "contexts retrieval_context 上下文",
    "vars": "variables",
    "expected": "expected_output expected_answer expected_response expected_result reference "
    "reference_answer ground_truth ideal 期望输出 预期输出 参考答案",
    "must_contain": "must_include should_contain 必须包含",
    "must_not_contain": "must_not_include should_not_contain 不得包含 不能包含",
    "checks": "check",
    "criteria": "rubric",
    "expectations": "assertions",
    "files": "attachments",
    "min_score": "minimum_score",
    "critical": "is_critical",
    "should_trigger": "",
    "tool_replies": "",
    "covers": "",
    "difficulty": "难度",
    "tags": "tag 标签",
    "notes": "note 备注",
    "rating": "",
    "feedback": "",
}
FIELDS = tuple(_OTHER_NAMES)
FIELD_OF = {field: field for field in FIELDS}
FIELD_OF |= {name: field for field, names in _OTHER_NAMES.items() for name in names.split()}
# Columns that teams keep for themselves, and which can be no demand on an answer.
_BOOKKEEPING = re.compile(
    r"(name|evalname|title|description|comments?|owner|author|reviewer|status|source|ticket|link"
    r"|remarks?|memo|why|reason|rationale|version|team|assignee|url|reviewed|language|lang"
    r"|metadata|priority|no|row|index|unnamed\d*|(last|date)?(date|created|added|updated|modified)"
    r"(at|on|by)?)?"
)
_FLAGS = dict.fromkeys(["true", "yes", "y", "1", "x", "✓", "✔", "on", "是", "wahr", "vrai"], True)
_FLAGS |= dict.fromkeys(["false", "no", "n", "0", "-", "off", "否", "falsch", "faux"], False)
_ROLES = {"human": "user", "ai": "assistant", "model": "assistant", "developer": "system"}
_ROLES |= {role: role for role in ("system", "user", "assistant")}
_STARTS_AS_JSON = re.compile(r"""\[\s*(["“'{]|\]$)|\{\s*(["“']|\}$)""")
_MAY_BE_LIST = re.compile(r"\w ?[;|；] ?\w|^\[[^,\]]*,.*\]$")
_STARTS_AS_TURNS = re.compile(r'\[\s*\{\s*"(role|content|user|assistant|system)"\s*:')


def is_bookkeeping(header: str) -> bool:
    if header.startswith("__"):
        return False
    return header[:1] in "_#" or _BOOKKEEPING.fullmatch(header_key(header)) is not None


def from_cell(value: Any, field: str) -> Any:
    """The JSON inside a cell; any other value as it is."""
    if not isinstance(value, str) or not _STARTS_AS_JSON.match(value):
        return value
    try:
        return read_json(value, field)
    except InputError as error:
        raise ValueError(f'`{field}`: {error.problem} Write it as JSON, with " quotes.') from None


def read_label(value: Any, field: str) -> str:
    if isinstance(value, (list, dict)):
        raise ValueError(f"`{field}` must be one piece of text. Put it in quotes.")
    return " ".join(as_text(value).split())


def read_phrases(value: Any, field: str) -> list[str]:
    """A list, or one phrase to a line. Commas belong to the phrase."""
    if isinstance(value, str) and value.startswith("[") and value.endswith("]"):
        value = from_cell(value, field)
    if isinstance(value, str):
        lines = value.split("\n")
        return lines if len(lines) == 1 else [line.strip() for line in lines if line.strip()]
    items = value if isinstance(value, list) else [value]
    if any(item is None or isinstance(item, (list, dict)) for item in items):
        raise ValueError(f"`{field}` must be text or a list of texts. Put each in quotes.")
    return [as_text(item) for item in items]


def refuse_unclear_list(cell: str, field: str) -> None:
    """Several forbidden phrases that were read as one would never be found."""
    if not _STARTS_AS_JSON.match(cell) and _MAY_BE_LIST.search(cell):
        raise ValueError(
            f"`{field}` {quoted(cell)} may be one phrase or several. "
            'Write a JSON list, such as ["one", "two"], or put each on a line of its own.'
        )


def read_names(value: Any, field: str) -> tuple[str, ...]:
    value = from_cell(value, field)
    names = (
        re.split(r"[,;|\n，；、]", value) if isinstance(value, str) else read_phrases(value, field)
    )
    return tuple(name.strip() for name in names if name.strip())


def read_flag(value: Any, field: str) -> bool:
    flag = _FLAGS.get(str(value).strip().casefold())
    if flag is None:
        raise ValueError(f"`{field}` cannot be {quoted(value)}. Write true or false.")
    return flag


def read_number(value: Any, field: str) -> float:
    text = unicodedata.normalize("NFKC", str(value)).strip().replace(",", ".")
    try:
        number = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise ValueError(f"`{field}` cannot be {quoted(value)}. Write a number.")
    return round(number, 12)


def read_share(value: Any, field: str) -> float:
    number = read_number(value, field)
    if not 0 <= number <= 1:
        raise ValueError(f"`{field}` cannot be {quoted(value)}. Write it from 0 to 1, like 0.7.")
    return number


def read_context(value: Any) -> str:
    return "\n\n".join(map(as_text, value)) if isinstance(value, list) else as_text(value)


def read_vars(value: Any) -> dict[str, Any]:
    value = from_cell(value, "vars")
    if not isinstance(value, dict):
        raise ValueError('`vars` must map names to values. Write it like {"name": "Ada"}.')
    return dict(value)


def read_input(value: Any) -> tuple[Message, ...]:
    if isinstance(value, str) and _STARTS_AS_TURNS.match(value):
        value = from_cell(value, "input")
    if not isinstance(value, list):
        if isinstance(value, dict) and None in value.values() and len(value) == 1:
            raise ValueError("YAML reads the braces in `input` as a mapping. Put it in quotes.")
        return (Message("user", as_text(value)),)
    # Bare texts take turns, the user first.
    turns = tuple(
        read_message(turn) if isinstance(turn, dict) else _bare_turn(turn, at)
        for at, turn in enumerate(value)
    )
    if not turns or turns[-1].role != "user":
        raise ValueError(
            "The turns of `input` must end with the user's. "
            "Put the answer that you expect in `expected`."
        )
    return turns


def _bare_turn(text: Any, position: int) -> Message:
    return Message("assistant" if position % 2 else "user", as_text(text))


def read_message(entry: Any) -> Message:
    if isinstance(entry, dict) and len(entry) == 1 and "role" not in entry:
        entry = dict(zip(("role", "content"), *entry.items(), strict=True))
    if not isinstance(entry, dict) or entry.keys() - {"name"} != {"role", "content"}:
        raise ValueError("A message has a `role` and a `content`, and nothing else. Mend it.")
    role: Any = _ROLES.get(str(entry["role"]).strip().lower())
    if role is None:
        mend = suggest(str(entry["role"]), ("system", "user", "assistant"))
        raise ValueError(f"There is no role {quoted(entry['role'])}. {mend}")
    content = entry["content"]
    if isinstance(content, list) and all(isinstance(p, dict) and "text" in p for p in content):
        content = "\n".join(as_text(part["text"]) for part in content)
    if content is None or isinstance(content, (list, dict)):
        raise ValueError("The `content` of a message must be text. Put it in quotes.")
    return Message(role, as_text(content))


def read_tool_replies(value: Any) -> tuple[ToolReply, ...]:
    value = from_cell(value, "tool_replies")
    if isinstance(value, dict):
        whole = {"tool", "result"} <= value.keys()
        value = [value] if whole else [{"tool": name, "result": r} for name, r in value.items()]
    try:
        return tuple(ToolReply.model_validate(reply) for reply in value)
    except (ValueError, TypeError):
        raise ValueError(
            "`tool_replies` is not understood. Map each tool to its result, or list entries "
            "with `tool`, `result` and optionally `when`."
        ) from None
