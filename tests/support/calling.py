"""The model caller on its own, for tests that need no suite."""

import asyncio

from gate.masking import Masker
from gate.records.answer import Message, Request
from gate.records.target import ModelSpec
from gate.run.caller import open_caller
from gate.run.settings import CallSettings


def ask_all(model, questions, environ=None, label="first", **settings):
    """The answers or faults of questions that are asked at once."""
    spec, environ = ModelSpec(**model), environ or {}

    def request(text):
        return Request(messages=(Message("system", "Be brief."), Message("user", str(text))))

    async def main():
        async with open_caller(CallSettings(**settings), environ, Masker(environ)) as caller:
            calls = (caller.call(spec, request(q), label=label, account="a") for q in questions)
            return await asyncio.gather(*calls)

    return asyncio.run(main())


def ask(model, question="Hello", **more):
    return ask_all(model, [question], **more)[0]


def in_turn(*replies):
    """Gives these replies one after another, and then the last one for ever."""
    waiting = list(replies)
    return lambda call: waiting.pop(0) if len(waiting) > 1 else waiting[0]
