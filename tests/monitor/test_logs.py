"""Logs as applications and OpenTelemetry write them."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gate.monitor.intake import key_of
from gate.monitor.logs import files
from gate.monitor.logs.executions import read_executions
from gate.monitor.logs.files import Cursor, find_logs, open_log
from gate.records.answer import Message, ToolCall
from gate.records.monitor_history import Execution

LINE = {"id": "a", "timestamp": "2026-03-01T10:00:00Z", "input": "Hi", "output": "Hello"}


def read(value, suites=("support",)):
    return list(read_executions(value, suites))


def values(path, cursor=None):
    with open_log(path, path.name) as log:
        log.resume(cursor or Cursor())
        return list(log.values()), log.cursor


@pytest.mark.parametrize(
    "line",
    [
        {"Request ID": "a", "createdAt": 1772359200000, "Question": "Hi", "ANSWER": "Hello"},
        LINE | {"suite": " Support", "level": "info", "error": None},
        LINE | {"input": [{"role": "user", "content": [{"type": "text", "text": "Hi"}]}]},
        LINE | {"input": {"model": "m", "messages": [{"role": "human", "content": "Hi"}]}},
        LINE | {"output": {"choices": [{"message": {"role": "assistant", "content": "Hello"}}]}},
        LINE | {"output": {"role": "assistant", "content": [{"type": "text", "text": "Hello"}]}},
        LINE
        | {"output": [{"type": "thinking", "thinking": "Hm"}, {"type": "text", "text": "Hello"}]},
        LINE
        | {
            "output": {
                "object": "response",
                "output": [
                    {"type": "message", "content": [{"type": "output_text", "text": "Hello"}]}
                ],
            }
        },
    ],
)
def test_other_spellings_give_the_same_execution(line):
    assert read(line) == read(LINE)
    assert read(LINE)[0].answer.text == "Hello"


def test_structured_output_is_the_text_and_a_failed_call_is_no_answer():
    assert read(LINE | {"output": {"topic": "退款"}})[0].answer.text == '{"topic": "退款"}'
    assert read(LINE | {"output": None})[0].answer.text == ""
    assert read(LINE | {"output": None, "error": "timeout"}) == ["the call ended in an error"]


def test_an_empty_question_is_passed_over_unless_the_template_has_more():
    assert read(LINE | {"input": " "}) == ["the user sent no text"]
    assert read(LINE | {"input": "", "vars": {"review": "Good"}})[0].vars == {"review": "Good"}


def attributes(plain):
    def wrap(value):
        if isinstance(value, dict):
            return {"kvlistValue": {"values": attributes(value)}}
        if isinstance(value, list):
            return {"arrayValue": {"values": [wrap(item) for item in value]}}
        return {"intValue": str(value)} if isinstance(value, int) else {"stringValue": value}

    return [{"key": key, "value": wrap(value)} for key, value in plain.items()]


def traces(*spans, service="support"):
    times = {"startTimeUnixNano": "1772359198500000000", "endTimeUnixNano": "1772359200000000000"}
    listed = [{"traceId": "5B8E" * 8, "attributes": attributes(span), **times} for span in spans]
    resource = {"attributes": attributes({"service.name": service})}
    return {"resourceSpans": [{"resource": resource, "scopeSpans": [{"spans": listed}]}]}


def said(role, text):
    return {"role": role, "parts": [{"type": "text", "content": text}]}


def chat(asked, answered, encode=json.dumps, **more):
    messages = {
        "gen_ai.input.messages": encode(asked),
        "gen_ai.output.messages": encode([answered]),
    }
    return {"gen_ai.operation.name": "chat", **messages, **more}


@pytest.mark.parametrize("encode", [json.dumps, list])
def test_a_tool_loop_in_spans_is_one_execution(encode):
    question = said("user", "Where is order 7?")
    call = {"type": "tool_call", "id": "t", "name": "lookup", "arguments": {"n": 7}}
    calling = {"role": "assistant", "parts": [call]}
    result = {
        "role": "tool",
        "parts": [{"type": "tool_call_response", "id": "t", "response": "sent"}],
    }
    more = {
        "gen_ai.system_instructions": encode([{"type": "text", "content": "Be kind"}]),
        "gen_ai.prompt.version": 3,
    }
    final = chat([question, calling, result], said("assistant", "Sent."), encode, **more)
    whole = chat([question], said("assistant", "Sent.")) | {"gen_ai.operation.name": "invoke_agent"}
    others = ({"http.route": "/"}, {"gen_ai.operation.name": "embeddings"})
    step, found, agent = read(
        traces(chat([question], calling, encode), *others, final, whole), ("other", "support")
    )
    assert step == "the span is a step of a tool loop"
    assert found.messages == (Message("system", "Be kind"), Message("user", "Where is order 7?"))
    assert found.answer.tool_calls == (
        ToolCall(id="t", name="lookup", arguments={"n": 7}, result="sent"),
    )
    assert (found.suite, found.id, found.prompt_version) == ("support", "5b8e" * 8, "3")
    assert (found.time, found.answer.seconds) == (1772359200, 1.5)
    assert key_of(agent) == key_of(found)


def test_older_numbered_attributes_are_read():
    span = {f"gen_ai.prompt.{n}.content": f"turn {n}" for n in (10, 2)}
    (found,) = read(traces(span | {"gen_ai.completion.0.content": "Hello"}))
    assert ([m.content for m in found.messages], found.answer.text) == (
        ["turn 2", "turn 10"],
        "Hello",
    )


def test_spans_that_cannot_be_scored_say_why_and_cost_no_other():
    good = chat([said("user", "Hi")], said("assistant", "Hello"))
    cut = good | {"gen_ai.output.messages": good["gen_ai.output.messages"][:-9]}
    spans = (good | {"error.type": "500"}, {"gen_ai.operation.name": "chat"}, cut)
    *reasons, typo, found = read(traces(*spans, good | {"gate.suite": "suport"}, good))
    for reason, cause in zip(reasons, ("an error", "content capture", "cut short"), strict=True):
        assert cause in reason
    assert "no suite 'suport'" in str(typo) and found.answer.text == "Hello"
    assert "set gate.suite" in read(traces(good, service="shop"), ("a", "b"))[0]


WORDS = """input output role content parts type text choices message tool_calls function timestamp
cost resourceSpans scopeSpans spans attributes key value status vars suite context"""
KEYS = st.sampled_from(WORDS.split())
LEAVES = st.none() | st.booleans() | st.integers() | st.floats() | KEYS | st.text(max_size=5)
JSON = st.recursive(
    LEAVES, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner), max_leaves=12
)


@given(JSON, JSON, st.dictionaries(KEYS, JSON, max_size=3))
def test_no_json_crashes_the_reader(asked, answered, more):
    for value in (
        asked,
        {"input": asked, "output": answered, **more},
        traces(chat(asked, answered)),
    ):
        assert all(isinstance(found, Execution | str | ValueError) for found in read(value))


@pytest.mark.parametrize(
    "text",
    [
        '\ufeff{"a": 1}\r\n\r\n{"a": 2}',
        '{"a": 1}{"a": 2}\n',
        '[{"a": 1}, {"a": 2}]',
        '[{"a": 1},\n {"a": 2}]',
        '[\n  {"a": 1},\n  {"a": 2}\n]\n',
        '\n{\n  "a": 1\n}\n{\n  "a": 2\n}\n',
        '{"a": 1}\n\0\0\0{"a": 2}\n',
    ],
)
def test_layouts_of_json_give_the_same_values_once(tmp_path, text):
    (path := tmp_path / "log.json").write_bytes(text.encode())
    found, cursor = values(path)
    assert [value for _, value in found] == [{"a": 1}, {"a": 2}]
    assert values(path, cursor)[0] == []


@given(st.lists(st.integers(0, 120), max_size=6))
def test_wherever_the_writer_pauses_each_line_is_read_once(tmp_path_factory, pauses):
    path = tmp_path_factory.getbasetemp() / "growing.jsonl"
    whole = "".join(f'{{"n": {n}, "t": "é好"}}\n' for n in range(5)).encode()
    seen, cursor = [], None
    for size in (*sorted(pauses), len(whole)):
        path.write_bytes(whole[:size])
        found, cursor = values(path, cursor)
        seen += found
    assert seen == [(n + 1, {"n": n, "t": "é好"}) for n in range(5)]


def test_damaged_lines_are_named_and_passed(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MOST_BYTES", 200_000)
    lines = [b"{}", b"INFO started", b'"\xff"', b"[" * 100_000, b"1" * 500_000, b"{}", b""]
    (path := tmp_path / "log.jsonl").write_bytes(b"\n".join(lines))
    causes = ("{}", "not JSON", "not UTF-8", "too deeply", "over 64 MB", "{}")
    for number, ((line, value), cause) in enumerate(zip(values(path)[0], causes, strict=True), 1):
        assert line == number and cause in str(value)


def test_rotated_copies_are_found_beside_a_log(tmp_path):
    copies = ["app.jsonl.1", "app.jsonl.2.gz", "app.jsonl-20260301", "app-2026-03-01T10-00.jsonl"]
    for name in (*copies, "app.jsonl.lock", "app-2.jsonl"):
        (tmp_path / name).touch()
    found, unmatched = find_logs(["app.jsonl", "other/*.jsonl"], tmp_path)
    assert ({path.name for path in found}, unmatched) == (set(copies), ["other/*.jsonl"])
