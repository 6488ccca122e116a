"""OpenTelemetry GenAI spans in OTLP JSON, to the fields of a JSONL execution."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from gate.monitor.logs.transcript import decoded, read_reply

_ANSWERING = (None, "chat", "generate_content", "text_completion", "invoke_agent")
_SUITE_HINTS = ("gen_ai.prompt.name", "gen_ai.agent.name", "service.name")
_VERSION_HINTS = ("gate.prompt_version", "gen_ai.prompt.version", "gen_ai.agent.version")
_ERROR_STATUS = (2, "STATUS_CODE_ERROR")
# Before the conventions had `gen_ai.input.messages`, OpenLLMetry numbered each message's fields.
_NUMBERED = re.compile(r"gen_ai\.(prompt|completion)\.(\d{1,6})\.(role|content|finish_reason)")
_CALLING = ("tool_call", "tool_calls", "tool_use")


def read_spans(request: dict[str, Any], suites: Sequence[str]) -> Iterator[dict[str, Any] | str]:
    """Each GenAI span's fields, or why it was passed over. Other spans are not mentioned."""
    if "resourceSpans" not in request:
        raise ValueError("OTLP JSON has keys in lowerCamelCase. Write resourceSpans, and so on.")
    try:
        for group in request["resourceSpans"] or ():
            resource = _attributes(group.get("resource") or {})
            for scope in group.get("scopeSpans") or ():
                for span in scope.get("spans") or ():
                    own = _attributes(span)
                    for event in span.get("events") or ():
                        own = _attributes(event) | own
                    operation = own.get("gen_ai.operation.name")
                    if operation in _ANSWERING and any(k.startswith("gen_ai.") for k in own):
                        yield _fields(span, resource | own, suites)
    except (AttributeError, KeyError, TypeError):
        raise ValueError("This is not laid out as OTLP JSON traces are.") from None


def _fields(
    span: dict[str, Any], attributes: dict[str, Any], suites: Sequence[str]
) -> dict[str, Any] | str:
    if (span.get("status") or {}).get("code") in _ERROR_STATUS or "error.type" in attributes:
        return "the call ended in an error"
    hinted = (attributes[hint] for hint in _SUITE_HINTS if attributes.get(hint) in suites)
    suite = attributes.get("gate.suite") or next(hinted, None)
    if suite is None and len(suites) > 1:
        return "the span names no suite (set gate.suite)"
    asked = _messages(attributes, "gen_ai.input.messages", "prompt")
    answered = _messages(attributes, "gen_ai.output.messages", "completion")
    if asked is None or answered is None:
        return "the span has no messages (turn on content capture)"
    if any(isinstance(raw, str) and raw.startswith('[{"') for raw in (asked, answered)):
        return "the span's messages were cut short (raise the attribute length limit)"
    reasons = attributes.get("gen_ai.response.finish_reasons")
    reason = reasons[0] if isinstance(reasons, list) and reasons else reasons
    if isinstance(answered, list) and answered and isinstance(answered[0], dict):
        reason = answered[0].get("finish_reason") or reason
    is_whole_run = attributes.get("gen_ai.operation.name") == "invoke_agent"
    if not is_whole_run and (reason in _CALLING or read_reply(answered).tool_calls):
        return "the span is a step of a tool loop"
    if (system := attributes.get("gen_ai.system_instructions")) and isinstance(asked, list):
        asked = [{"role": "system", "parts": decoded(system)}, *asked]
    start, end = span.get("startTimeUnixNano"), span.get("endTimeUnixNano")
    return {
        # An agent's span and its last model call hold one answer: by the trace's id they are one.
        "id": str(span.get("traceId") or "").lower(),
        "suite": suite,
        "time": end or start,
        "input": asked,
        "output": answered,
        "finish_reason": reason,
        "seconds": (int(end) - int(start)) / 1e9 if start and end else None,
        "prompt_version": next((attributes[h] for h in _VERSION_HINTS if h in attributes), None),
        "context": attributes.get("gate.context"),
    }


def _messages(attributes: dict[str, Any], name: str, older_name: str) -> Any:
    if (whole := attributes.get(name, attributes.get(f"gen_ai.{older_name}"))) is not None:
        return decoded(whole)
    role = "user" if older_name == "prompt" else "assistant"
    numbered: dict[int, dict[str, Any]] = defaultdict(lambda: {"role": role, "content": None})
    for key, value in attributes.items():
        if (found := _NUMBERED.fullmatch(key)) and found[1] == older_name:
            numbered[int(found[2])][found[3]] = value
    return [numbered[index] for index in sorted(numbered)] or None


def _attributes(holder: dict[str, Any], name: str = "attributes") -> dict[str, Any]:
    return {pair["key"]: _value(pair.get("value") or {}) for pair in holder.get(name) or ()}


def _value(wrapped: dict[str, Any]) -> Any:
    if "arrayValue" in wrapped:
        return [_value(item) for item in wrapped["arrayValue"].get("values") or ()]
    if "kvlistValue" in wrapped:
        return _attributes(wrapped["kvlistValue"], "values")
    if "intValue" in wrapped:
        return int(wrapped["intValue"])
    return next(iter(wrapped.values()), None)
