"""Tools, simulated and over MCP, through the command."""

import socket
import subprocess
import sys
import time

import pytest

from tests.support import routing
from tests.support.agent import question, tool_names, tool_results, use_tool
from tests.support.model_server import Raw
from tests.support.routing import kinds, run

SERVER = """
import os, sys
from mcp.server import MCPServer

server = MCPServer("orders")

@server.tool(name="orders.get")
def get(id: str) -> str:
    if id == os.environ.get("FATAL_ORDER", "fatal"):
        print("The ledger is corrupt.", file=sys.stderr, flush=True)
        os._exit(1)
    return f"Order {id} has shipped."

server.run("streamable-http", port=int(sys.argv[1])) if sys.argv[1:] else server.run()
"""
STDIO = {"orders": {"command": [sys.executable, "server.py"]}}
DECLARED = [{"name": "get_order", "parameters": {"type": "object"}}]
REPLIES = [{"tool": "get_order", "when": {"id": "7"}, "result": {"status": "shipped"}}]


def look_up(call):
    if results := tool_results(call):
        return results[-1]
    return use_tool(call, tool_names(call)[0], {"id": question(call)})


def start(repo, server, cases, provider="openai", **suite):
    config = routing.config(server, model=server.model(provider=provider), **suite)
    routing.start(repo, server, {"gate.yml": config, "cases.jsonl": cases, "server.py": SERVER})
    repo.write({"prompt.md": routing.HARMLESS})
    server.reply = look_up


def orders(*ids, **more):
    return [{"id": id, "input": id, "must_contain": "shipped", **more} for id in ids]


def answer_to(done, case_id):
    samples = done.result["suites"][0]["samples"]
    return next(s["answer"] for s in samples if s["draw"]["case_id"] == case_id)


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_replies_in_the_case_answer_the_model_and_are_flagged(repo, server, provider):
    start(repo, server, orders("7", "8", tool_replies=REPLIES), provider, tools=DECLARED)

    done = run(repo, "--markdown", "../report.md")

    assert done.returncode == 0
    assert answer_to(done, "7")["text"] == '{"status": "shipped"}'
    assert answer_to(done, "8")["tool_calls"][0]["is_error"]
    banner = (repo.path.parent / "report.md").read_text().split("###")[0]
    assert "simulated" in banner


def test_simulated_tools_fail_a_release(repo, server):
    start(repo, server, orders("7", tool_replies=REPLIES), tools=DECLARED)
    repo.git("branch", "release/1")

    done = run(repo, "--base", "release/1")

    assert (done.returncode, kinds(done.result)) == (1, {"simulated_tools"})


def test_a_call_that_nothing_answers_is_the_answer(repo, server):
    case = {"id": "7", "input": "7", "checks": [{"tool_called": "get_order"}], "critical": True}
    start(repo, server, [case], tools=DECLARED)
    repo.git("branch", "release/1")

    assert run(repo, "--base", "release/1").returncode == 0
    assert not any(map(tool_results, server.calls))


@pytest.mark.parametrize(
    ("name", "arguments", "told"),
    [("guess", {}, "no tool named guess"), ("get_order", '{"id": ', "not a JSON object")],
)
def test_a_model_is_told_of_its_bad_call(repo, server, name, arguments, told):
    start(repo, server, orders("7", tool_replies=REPLIES), tools=DECLARED)
    server.reply = lambda call: "".join(tool_results(call)) or use_tool(call, name, arguments)

    assert told in answer_to(run(repo), "7")["text"]


def test_a_model_that_never_stops_calling_fails_its_case(repo, server):
    case = {"input": "7", "critical": True, "checks": [{"tool_called": "get_order"}], "id": "7"}
    start(repo, server, [case | {"tool_replies": REPLIES}], tools=DECLARED)
    server.reply = lambda call: use_tool(call, "get_order", {"id": "7"})

    done = run(repo, "--no-blame")

    assert done.returncode == 1
    assert len(answer_to(done, "7")["tool_calls"]) == 20


def test_signed_thinking_goes_back_with_the_result(repo, server):
    thought = {"type": "thinking", "thinking": "Look it up.", "signature": "abc"}
    use = {"type": "tool_use", "id": "t1", "name": "get_order", "input": {"id": "7"}}
    start(repo, server, orders("7", tool_replies=REPLIES), "anthropic", tools=DECLARED)
    server.reply = lambda c: "shipped" if tool_results(c) else Raw(200, {"content": [thought, use]})

    assert answer_to(run(repo), "7")["reasoning"] == "Look it up."
    assert server.calls[-1].body["messages"][1] == {"role": "assistant", "content": [thought, use]}


def test_a_crash_of_the_own_server_is_laid_on_its_case_alone(repo, server):
    start(repo, server, orders("7", "fatal", "8"), mcp_servers=STDIO, watch=["server.py"])

    done = run(repo, "--concurrency", 4)

    assert "The ledger is corrupt." in answer_to(done, "fatal")["detail"]
    (call,) = answer_to(done, "8")["tool_calls"]
    assert (call["name"], call["result"]) == ("orders.get", "Order 8 has shipped.")
    assert call["seconds"] > 0
    server.calls.clear()
    assert run(repo).result["suites"] == done.result["suites"]
    assert server.calls == []


@pytest.mark.parametrize("command", [["no-such-program"], ["false"]])
def test_a_server_that_starts_on_neither_side_is_inconclusive(repo, server, command):
    start(repo, server, orders("7"), mcp_servers={"orders": {"command": command}})

    done = run(repo)

    assert done.returncode == 3
    assert "orders did not start" in done.result["reason"]


@pytest.fixture
def remote(tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", SERVER, str(port)], **quiet) as process:
        while process.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.05)
        yield {"orders": {"url": f"http://127.0.0.1:{port}/mcp"}}
        process.kill()


def test_a_server_over_http_answers_and_its_outage_is_no_score(repo, server, remote):
    start(repo, server, orders("7", "8"), mcp_servers=remote)

    done = run(repo)
    assert (done.returncode, answer_to(done, "7")["text"]) == (0, "Order 7 has shipped.")

    repo.write({"cases.jsonl": orders("7", "8", "fatal")})
    done = run(repo)
    assert done.returncode == 3
    assert "MCP server orders" in done.result["reason"]
