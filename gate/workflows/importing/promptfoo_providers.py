"""promptfoo's providers as models. A key is never copied, only the name of its variable."""

import json
import re
from dataclasses import dataclass
from typing import Any

from gate.errors import InputError
from gate.suite.secret_patterns import find_secret
from gate.suite.tools import read_tools
from gate.workflows.importing.draft import Draft, slug
from gate.workflows.importing.origin import NotCarried, Origin, as_mapping, is_reference, is_script

# No provider knows it, so a suite is inconclusive until the user names a model.
UNNAMED_MODEL = {"provider": "openai", "name": "REPLACE_ME"}
COMPATIBLE = {
    "aimlapi": ("https://api.aimlapi.com/v1", "AIML_API_KEY"),
    "cerebras": ("https://api.cerebras.ai/v1", "CEREBRAS_API_KEY"),
    "deepseek": ("https://api.deepseek.com/v1", "DEEPSEEK_API_KEY"),
    "fireworks": ("https://api.fireworks.ai/inference/v1", "FIREWORKS_API_KEY"),
    "github": ("https://models.github.ai/inference", "GITHUB_TOKEN"),
    "google": ("https://generativelanguage.googleapis.com/v1beta/openai", "GOOGLE_API_KEY"),
    "groq": ("https://api.groq.com/openai/v1", "GROQ_API_KEY"),
    "hyperbolic": ("https://api.hyperbolic.xyz/v1", "HYPERBOLIC_API_KEY"),
    "litellm": ("http://localhost:4000", "LITELLM_API_KEY"),
    "mistral": ("https://api.mistral.ai/v1", "MISTRAL_API_KEY"),
    "ollama": ("http://localhost:11434/v1", None),
    "openrouter": ("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
    "perplexity": ("https://api.perplexity.ai", "PERPLEXITY_API_KEY"),
    "togetherai": ("https://api.together.xyz/v1", "TOGETHER_API_KEY"),
    "xai": ("https://api.x.ai/v1", "XAI_API_KEY"),
}
_TEXT_APIS = ("chat", "messages", "completion", "responses", "embedding", "embeddings")
_OTHER_APIS = ("image", "audio", "video", "realtime", "live", "assistant", "agents", "moderation")
_PARAMS = {
    *("temperature", "top_p", "top_k", "max_tokens", "max_completion_tokens", "seed", "stop"),
    *("frequency_penalty", "presence_penalty", "response_format", "reasoning_effort"),
    *("tool_choice", "parallel_tool_calls", "thinking", "stop_sequences", "verbosity"),
}
_RENAMED = {
    "max_output_tokens": "max_tokens",
    "maxOutputTokens": "max_tokens",
    "num_predict": "max_tokens",
    "topP": "top_p",
    "stopSequences": "stop",
}
# promptfoo sends these neither a temperature nor a token limit unless told to.
_REASONING = re.compile(r"(.*/)?(o\d|gpt-5)")


@dataclass(frozen=True)
class ImportedProvider:
    name: str
    model: dict[str, Any]
    tools: list[dict[str, Any]]
    transform: Any = None


def provider_entries(raw: Any, origin: Origin, draft: Draft) -> list[dict[str, Any]]:
    """Each as a mapping with an `id`, whichever way it was written."""
    entries: list[dict[str, Any]] = []
    for entry in raw if isinstance(raw, list) else [raw] if raw else []:
        with draft.carrying("provider", str(entry)[:60] if isinstance(entry, str) else "a file"):
            loaded = origin.load(entry) if is_reference(entry) and not is_script(entry) else entry
            entries += map(as_entry, loaded if isinstance(loaded, list) else [loaded])
    return entries


def as_entry(raw: Any) -> dict[str, Any]:
    if not isinstance(raw, dict):
        return {"id": str(raw)}
    if "id" not in raw and len(raw) == 1:
        [(name, fields)] = raw.items()
        return {**(fields if isinstance(fields, dict) else {}), "id": name}
    return {**raw, "id": str(raw.get("id"))}


def shown_name(entry: dict[str, Any]) -> str:
    """A URL may hold a key."""
    return re.sub(r"(?s)^((?:webhook:)?(?:http|ws)s?)://.*", r"\1", entry["id"])[:80]


def convert_provider(
    entry: dict[str, Any], more: dict[str, Any], origin: Origin, draft: Draft, *, answers: bool
) -> ImportedProvider:
    """`more` is the prompt's own config. What cannot be carried is listed."""
    shown = shown_name(entry)
    config = as_mapping(entry.get("config"), "config") | as_mapping(more, "config")
    name = slug(str(entry.get("label") or shown.rpartition(":")[2]), "model")
    tools: list[dict[str, Any]] = []
    for key in ("tools", "functions"):
        with draft.carrying("setting", f"{shown} config.{key}"):
            tools += _tools(origin.load_within(config.pop(key, [])))
    try:
        model = _model(entry["id"], config, draft)
    except NotCarried as why:
        draft.lose("provider", shown, f"{why}; name a model in place of REPLACE_ME")
        return ImportedProvider(name, dict(UNNAMED_MODEL), tools, entry.get("transform"))
    for key in sorted(entry.keys() - {"id", "label", "config", "prompts", "transform"}):
        draft.lose("setting", f"{shown} {key}", "it has no equal here")
    params: dict[str, Any] = {}
    if answers and not _REASONING.match(model["name"]) and "thinking" not in config:
        params = {"temperature": 0, "max_tokens": 1024} if _has_defaults(entry["id"]) else {}
    nested = config.pop("generationConfig", None)
    for key, value in {**config, **(nested if isinstance(nested, dict) else {})}.items():
        with draft.carrying("setting", f"{shown} config.{key}"):
            params |= _params(key, origin, value)
    if "max_completion_tokens" in params:
        params.pop("max_tokens", None)
    if not tools:
        params.pop("tool_choice", None)
    model |= {"params": params} if params else {}
    return ImportedProvider(name, model, tools, entry.get("transform"))


def _has_defaults(identifier: str) -> bool:
    return identifier.partition(":")[0] not in ("google", "ollama")


def _model(identifier: str, config: dict[str, Any], draft: Draft) -> dict[str, Any]:
    """Takes the keys that it uses out of `config`."""
    family, _, name = identifier.partition(":")
    api, _, rest = name.partition(":")
    family = "azure" if family == "azureopenai" else family
    if family not in ("openai", "anthropic", "azure", *COMPATIBLE) or api in _OTHER_APIS:
        raise NotCarried("it is no chat API of the OpenAI or Anthropic kind")
    name = (rest if api in _TEXT_APIS else name) or config.pop("model", "")
    if not name:
        raise NotCarried("it names no model")
    if api in ("responses", "completion"):
        draft.differs(f"{identifier} is asked through the chat API.")
    url, variable = COMPATIBLE.get(family, (None, None))
    host = config.pop("apiHost", None)
    url = config.pop("apiBaseUrl", None) or (f"https://{host}/v1" if host else url)
    if family == "azure":
        if not url:
            raise NotCarried("its endpoint is not in the config")
        if config.pop("apiVersion", None):
            draft.differs(f"{identifier} is asked through the v1 API, which takes no apiVersion.")
        url, variable = f"{url.rstrip('/').removesuffix('/v1')}/openai/v1", "AZURE_API_KEY"
    if url and (not isinstance(url, str) or re.search(r"[{@?]", url) or find_secret(url)):
        raise NotCarried("its URL holds a template, a query or a password")
    variable = _key_variable(config, identifier, draft) or variable
    if url and not variable and family in ("openai", "anthropic") and url.startswith("https"):
        variable = f"{family.upper()}_API_KEY"
    provider = "anthropic" if family == "anthropic" else "openai"
    model = {"provider": provider, "name": str(name), "base_url": url, "api_key_env": variable}
    return {key: value for key, value in model.items() if value}


def _key_variable(config: dict[str, Any], identifier: str, draft: Draft) -> str | None:
    variable, key = config.pop("apiKeyEnvar", None), config.pop("apiKey", None)
    if found := re.fullmatch(r"\{\{\s*env\.(\w+)\s*\}\}", str(key)):
        return found[1]
    if key:
        why = "keys are never copied; put it in a variable and name that in `api_key_env`"
        draft.lose("setting", f"{identifier} config.apiKey", why)
    return variable if isinstance(variable, str) else None


def _params(key: str, origin: Origin, value: Any) -> dict[str, Any]:
    name = _RENAMED.get(key, key)
    if key == "showThinking":
        return {}
    if name not in _PARAMS and key != "passthrough":
        raise NotCarried("it has no equal here")
    value = origin.load_within(value)
    if "{{" in str(value):
        raise NotCarried("it holds a template")
    return value if key == "passthrough" and isinstance(value, dict) else {name: value}


def _tools(raw: Any) -> list[dict[str, Any]]:
    listed = []
    for entry in raw if isinstance(raw, list) else [raw]:
        listed += entry if isinstance(entry, list) else [entry]
    try:
        tools = read_tools(json.dumps(listed).encode(), "tools.json")
    except InputError as error:
        raise NotCarried("only function tools are carried") from error
    if "{{" in str(listed):
        raise NotCarried("it holds a template")
    return [tool.model_dump() for tool in tools]
