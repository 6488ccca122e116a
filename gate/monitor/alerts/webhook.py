"""A Slack-compatible incoming webhook."""

import html
from collections.abc import Mapping

import httpx

from gate.monitor.alerts.channel import SECONDS_TO_ANSWER, NotDelivered, required, subject
from gate.records.monitor import WebhookAlerts
from gate.records.monitor_history import Notice
from gate.report.escaping import one_line, printable, unlinked

_COLOURS = {"critical": "#d1242f", "warning": "#e8a317", None: "#59636e"}


class Webhook:
    def __init__(self, settings: WebhookAlerts, environ: Mapping[str, str]) -> None:
        self._settings, self._environ = settings, environ

    def send(self, notice: Notice, reference: str) -> None:
        url = required(self._environ, self._settings.url_env)
        try:
            reply = httpx.post(url, json=_payload(notice), timeout=SECONDS_TO_ANSWER)
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            # Only the kind of error: its text may repeat the URL, which is the secret.
            raise NotDelivered(f"the webhook did not answer ({type(error).__name__})") from None
        if not reply.is_success:
            raise NotDelivered(f"the webhook answered {reply.status_code}")


def _payload(notice: Notice) -> dict[str, object]:
    lines = [
        *(f"{_inert(label)}: {_inert(value)}" for label, value in notice.facts),
        *(f"`{command}`" for command in notice.commands),
        *(f"```\n{_inside_fence(quote)}\n```" for quote in notice.quotes),
        html.escape(one_line(notice.link), quote=False),
    ]
    title = _inert(subject(notice))
    attachment = {
        "color": _COLOURS[notice.severity],
        "fallback": title,
        "text": "\n".join(lines),
        "mrkdwn_in": ["text"],
    }
    return {
        "text": title,
        "attachments": [attachment],
        "unfurl_links": False,
        "unfurl_media": False,
    }


def _inert(text: str) -> str:
    # Slack makes mentions and links of <...>; Mattermost and Discord of @name and [text](url).
    return html.escape(unlinked(text), quote=False).replace("](", "]\u2060(").replace("`", "'")


def _inside_fence(text: str) -> str:
    return "\n".join(map(_inert, printable(text).splitlines()))
