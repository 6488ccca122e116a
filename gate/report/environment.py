"""Jinja2 environments in which every value is escaped unless a filter has made it safe."""

from collections.abc import Callable
from functools import cache

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from gate import wording
from gate.report import escaping, figures

_FIGURES = (
    wording.count,
    figures.duration,
    figures.interval,
    figures.listing,
    figures.moment,
    figures.money,
    wording.percent,
    wording.points,
    figures.signed,
    wording.shorten,
)


@cache
def markdown_environment(*packages: str) -> Environment:
    """Finds templates in the `templates` folder of each of `packages`, then in this package's."""
    environment = _environment(packages, escaping.markdown_text)
    for name, escape in (
        ("code", escaping.code_span),
        ("code_cell", escaping.code_cell),
        ("fence", escaping.fence),
        ("sentence", escaping.markdown_sentence),
        ("summary", escaping.summary_text),
    ):
        environment.filters[name] = _as_safe(escape)
    return environment


@cache
def html_environment(*packages: str) -> Environment:
    """Finds templates as `markdown_environment` does."""
    environment = _environment(packages, _html_text)
    environment.filters["sentence"] = _as_safe(
        lambda text: escaping.QUOTED_NAME.sub(r"<code>\1</code>", _html_text(text))
    )
    return environment


def _html_text(text: str) -> str:
    return str(Markup.escape(escaping.printable(text)))


def _environment(packages: tuple[str, ...], escape: Callable[[str], str]) -> Environment:
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package) for package in (*packages, "gate.report")]),
        autoescape=True,
        finalize=lambda value: value if isinstance(value, Markup) else Markup(escape(str(value))),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    environment.filters.update({figure.__name__: figure for figure in _FIGURES})
    return environment


def _as_safe(escape: Callable[..., str]) -> Callable[..., Markup]:
    return lambda *arguments: Markup(escape(*arguments))
