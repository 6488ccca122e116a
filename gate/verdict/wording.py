"""Phrases that findings share."""

from collections.abc import Sequence

from gate.wording import count, shorten

_NAMED, _LONGEST_NAME = 3, 60


def quoted(name: str) -> str:
    return f'"{shorten(name, _LONGEST_NAME)}"'


def listed(names: Sequence[str]) -> str:
    shown = [quoted(name) for name in names[:_NAMED]]
    if len(names) > _NAMED:
        shown.append(f"{len(names) - _NAMED:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def cases_named(ids: Sequence[str], noun: str = "case") -> str:
    """Such as `case "a"` or `2 cases ("a" and "b")`."""
    return f"{noun} {listed(ids)}" if len(ids) == 1 else f"{count(len(ids), noun)} ({listed(ids)})"


def scope_name(category: str | None) -> str:
    return "the whole suite" if category is None else f"category {quoted(category)}"


def sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:].rstrip('.')}."
