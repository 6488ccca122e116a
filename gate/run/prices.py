"""What tokens cost. An unknown price is None, never zero."""

import functools
from urllib.parse import urlsplit

from gate.records.target import ModelSpec
from gate.targets.endpoints import is_private_host

_LONG_ANSWER_TOKENS = 16_000


def price_of(
    model: ModelSpec,
    input_tokens: int,
    output_tokens: int,
    *,
    cache_read_tokens: int = 0,
    cache_write_tokens: int = 0,
) -> float | None:
    """US dollars. `input_tokens` includes those read from and written to the provider's cache."""
    if model.price:
        return (input_tokens * model.price.input + output_tokens * model.price.output) / 1e6
    if model.provider == "local":
        return 0.0
    if not _is_listed(model.provider, model.base_url, model.name):
        return None
    tokens = (input_tokens, output_tokens, cache_read_tokens, cache_write_tokens)
    return _list_price(model.provider, model.base_url, model.name, tokens)


def most_cost(model: ModelSpec, request_bytes: int) -> float | None:
    """A generous price for one call: a token for each byte, and the longest answer allowed."""
    limit = model.params.get("max_tokens") or model.params.get("max_completion_tokens")
    return price_of(model, request_bytes, limit if isinstance(limit, int) else _LONG_ANSWER_TOKENS)


@functools.cache
def _is_listed(provider: str, base_url: str | None, name: str) -> bool:
    # No list knows a private server, so the list's import is spared.
    if base_url and is_private_host(urlsplit(base_url).hostname or ""):
        return False
    return _list_price(provider, base_url, name, (1, 1, 0, 0)) is not None


def _list_price(
    provider: str, base_url: str | None, name: str, tokens: tuple[int, int, int, int]
) -> float | None:
    from genai_prices import Usage, calc_price

    usage = Usage(
        input_tokens=tokens[0],
        output_tokens=tokens[1],
        cache_read_tokens=tokens[2],
        cache_write_tokens=tokens[3],
    )
    try:
        if base_url:
            return float(calc_price(usage, name, provider_api_url=base_url).total_price)
        return float(calc_price(usage, name, provider_id=provider).total_price)
    except (LookupError, ValueError):
        return None
