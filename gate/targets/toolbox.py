"""The tools that one side's model may call, and who answers each call."""

import asyncio
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from importlib.util import find_spec
from typing import TYPE_CHECKING

from gate.masking import Masker
from gate.records.answer import Answer, Fault, ToolCall
from gate.records.case import Case
from gate.records.target import ToolSpec
from gate.suite.skills import READ_FILE
from gate.suite.variant import Variant
from gate.targets.checkout import Checkout
from gate.targets.program_reply import as_plain

if TYPE_CHECKING:
    from gate.targets.mcp_server import McpServer

MOST_RESULT_CHARACTERS = 200_000


@dataclass(frozen=True, slots=True)
class ToolResult:
    text: str
    is_error: bool = False
    simulated: bool = False


class Stop(Exception):
    """The tools cannot go on: the side's own server crashed, or another's is down."""

    def __init__(self, outcome: Answer | Fault) -> None:
        self.outcome = outcome

    def with_log(self, log: str) -> "Stop":
        if isinstance(self.outcome, Fault) or not log:
            return self
        return Stop(replace(self.outcome, detail=f"{self.outcome.detail}\n{log}"))


class Toolbox:
    def __init__(
        self,
        variant: Variant,
        checkout: Checkout | None,
        environ: Mapping[str, str],
        masker: Masker,
    ) -> None:
        self._variant, self._checkout = variant, checkout
        self._environ, self._masker = environ, masker
        self._servers: list[McpServer] = []
        # By the name that the model is told: the tool as its server names it.
        self._served: dict[str, tuple[ToolSpec, McpServer]] = {}
        self._starting: asyncio.Task[Answer | Fault | None] | None = None

    async def served_tools(self) -> tuple[ToolSpec, ...]:
        """Starts the MCP servers, which a run that is all cached never needs."""
        self._starting = self._starting or asyncio.create_task(self._start())
        if failed := await asyncio.shield(self._starting):
            raise Stop(failed)
        return tuple(t.model_copy(update={"name": name}) for name, (t, _) in self._served.items())

    def own_name(self, name: str) -> str:
        return self._served[name][0].name if name in self._served else name

    async def aclose(self) -> None:
        if self._starting:
            self._starting.cancel()
        await asyncio.gather(*(server.aclose() for server in self._servers))

    def is_left_open(self, call: ToolCall, case: Case) -> bool:
        """A declared tool that nothing answers: the call itself is what the case tests."""
        declared = any(tool.name == call.name for tool in self._variant.tools)
        return declared and not any(reply.tool == call.name for reply in case.tool_replies)

    async def run(self, call: ToolCall, case: Case) -> ToolCall:
        started = time.monotonic()
        result = await self._result(call, case)
        text = self._masker.mask(result.text)
        if len(text) > MOST_RESULT_CHARACTERS:
            text = f"{text[:MOST_RESULT_CHARACTERS]}\n[The rest was cut off.]"
        return replace(
            call,
            result=text,
            is_error=result.is_error,
            simulated=result.simulated,
            seconds=0 if result.simulated else time.monotonic() - started,
        )

    async def _result(self, call: ToolCall, case: Case) -> ToolResult:
        name, arguments, skill = self.own_name(call.name), call.arguments, self._variant.skill
        if not isinstance(arguments, dict):
            return ToolResult("The arguments are not a JSON object.", is_error=True)
        if replies := [reply for reply in case.tool_replies if reply.tool == name]:
            for reply in replies:
                if all(k in arguments and arguments[k] == v for k, v in reply.when.items()):
                    return ToolResult(as_plain(reply.result), simulated=True)
            return ToolResult("Nothing was found for these arguments.", True, simulated=True)
        if call.name in self._served:
            return await self._served[call.name][1].call(name, arguments)
        if skill and name == READ_FILE.name:
            text = skill.read(str(arguments.get("path")))
            return ToolResult("The skill has no such file." if text is None else text, text is None)
        return ToolResult(f"There is no tool named {name}.", is_error=True)

    async def _start(self) -> Answer | Fault | None:
        if not self._variant.mcp_servers:
            return None
        if not find_spec("mcp"):
            message = "`mcp_servers` needs the MCP SDK. Install the gate with its `mcp` extra."
            return Fault(kind="rejected", message=message, final=True)
        from gate.targets.mcp_server import McpServer

        self._servers = [
            McpServer(name, spec, self._checkout, self._environ, self._masker)
            for name, spec in self._variant.mcp_servers.items()
        ]
        try:
            listed = [(tool, server) for server in self._servers for tool in await server.tools()]
        except Stop as stop:
            failed = stop.outcome
            return replace(failed, final=True) if isinstance(failed, Fault) else failed
        for tool, server in listed:
            # MCP allows names that the model APIs refuse.
            name = re.sub(r"[^a-zA-Z0-9_-]", "_", tool.name)[:64]
            if name in self._served or any(own.name == name for own in self._variant.tools):
                message = f"Two tools are named {name}, one of the MCP server {server.name}."
                return Fault(kind="rejected", message=f"{message} Rename one.", final=True)
            self._served[name] = tool, server
        return None
