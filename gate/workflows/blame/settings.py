"""The parts of a change that lie in gate.yml: the model, each parameter, `vars` and `tools`."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from gate.records.target import ModelSpec
from gate.suite.variant import Variant


@dataclass(frozen=True)
class Setting:
    # Below the suite, in gate.yml.
    keys: tuple[str, ...]
    old: str
    new: str
    take_back: Callable[[Variant], Variant]


def changed_settings(base: Variant, candidate: Variant) -> Iterator[Setting]:
    if base.model and candidate.model:
        yield from _model_settings(base.model, candidate.model)
    if base.vars != candidate.vars:
        restore = partial(replace, vars={**candidate.vars, **base.vars})
        yield Setting(("vars",), _shown(base.vars), _shown(candidate.vars), restore)
    if base.tools != candidate.tools:
        yield Setting(("tools",), "the base's", "the change's", partial(replace, tools=base.tools))


def _model_settings(old: ModelSpec, new: ModelSpec) -> Iterator[Setting]:
    if (old.provider, old.name, old.base_url) != (new.provider, new.name, new.base_url):
        yield Setting(("model",), old.name, new.name, partial(_with_model, old))
    for name in sorted({*old.params, *new.params}):
        if old.params.get(name) != new.params.get(name):
            before, after = _shown(old.params.get(name)), _shown(new.params.get(name))
            yield Setting(("model", "params", name), before, after, partial(_with_param, old, name))


def _with_model(old: ModelSpec, variant: Variant) -> Variant:
    params = variant.model.params if variant.model else {}
    return replace(variant, model=old.model_copy(update={"params": params}))


def _with_param(old: ModelSpec, name: str, variant: Variant) -> Variant:
    model = variant.model or old
    params = {key: value for key, value in model.params.items() if key != name}
    params |= {name: old.params[name]} if name in old.params else {}
    return replace(variant, model=model.model_copy(update={"params": params}))


def _shown(value: object) -> str:
    return "unset" if value is None else json.dumps(value, ensure_ascii=False, default=str)
