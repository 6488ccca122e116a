"""Scripted tool-calling models, in either API's shape."""

import json
from itertools import count

from tests.support.model_server import Raw

_IDS = count()


def use_tool(call, name, arguments):
    call_id = f"call-{next(_IDS)}"
    if call.path.endswith("/messages"):
        use = {"type": "tool_use", "id": call_id, "name": name, "input": arguments}
        return Raw(200, {"content": [use], "stop_reason": "tool_use"})
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    use = {"id": call_id, "type": "function", "function": {"name": name, "arguments": text}}
    message = {"role": "assistant", "content": None, "tool_calls": [use]}
    return Raw(200, {"choices": [{"message": message, "finish_reason": "tool_calls"}]})


def question(call):
    return next(turn["content"] for turn in call.body["messages"] if turn["role"] == "user")


def tool_results(call):
    turns = call.body["messages"]
    if not call.path.endswith("/messages"):
        return [turn["content"] for turn in turns if turn["role"] == "tool"]
    blocks = [b for turn in turns if isinstance(turn["content"], list) for b in turn["content"]]
    return [block["content"] for block in blocks if block["type"] == "tool_result"]


def tool_names(call):
    return [tool.get("function", tool)["name"] for tool in call.body.get("tools", ())]
