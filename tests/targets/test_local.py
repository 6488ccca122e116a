"""What needs no PyTorch. testbed/test_local_models.py runs real models."""

import asyncio
import sys

import pytest

from gate.records.answer import Message, Request
from gate.records.target import ModelSpec, ToolSpec
from gate.targets.local import LocalModels

HELLO = (Message("user", "Hello"),)


def outcomes(request, calls=1, **params):
    async def ask():
        models = LocalModels()
        spec = ModelSpec(provider="local", name="some/model", params=params)
        try:
            return await asyncio.gather(*(models.complete(spec, request) for _ in range(calls)))
        finally:
            await models.aclose()

    return asyncio.run(ask())


@pytest.fixture(autouse=True)
def without_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)


def test_every_waiting_call_hears_of_a_missing_extra():
    [fault] = set(outcomes(Request(messages=HELLO), calls=70))

    assert fault.final and "`local` extra" in fault.message


def test_tools_are_refused_rather_than_dropped():
    [fault] = outcomes(Request(messages=HELLO, tools=(ToolSpec(name="search"),)))

    assert fault.final and "cannot call tools" in fault.message


def test_an_unknown_parameter_is_refused_rather_than_ignored():
    [fault] = outcomes(Request(messages=HELLO), temprature=0)

    assert fault.final and "not temprature" in fault.message
