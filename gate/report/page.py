"""Wrap a body in one HTML file that works offline and can load nothing."""

import base64
import hashlib
from importlib.resources import files

from markupsafe import Markup

from gate.report.environment import html_environment


def render_page(title: str, body: str, *, styles: str = "", script: str = "") -> str:
    """`body`, `styles` and `script` are trusted. The policy forbids `style` attributes."""
    styles = asset("page.css") + styles
    policy = [
        "default-src 'none'",
        f"style-src {_hash(styles)}",
        *([f"script-src {_hash(script)}"] if script else []),
        "base-uri 'none'",
        "form-action 'none'",
    ]
    template = html_environment().get_template("page.html.j2")
    return template.render(
        title=title,
        policy="; ".join(policy),
        styles=Markup(styles),
        body=Markup(body),
        script=Markup(script),
    )


def asset(name: str, package: str = "gate.report") -> str:
    return (files(package) / "templates" / name).read_text(encoding="utf-8")


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
