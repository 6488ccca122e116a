"""E-mail over SMTP."""

import smtplib
import ssl
from collections.abc import Mapping
from email.message import EmailMessage
from email.utils import formatdate

from gate.monitor.alerts.channel import SECONDS_TO_ANSWER, NotDelivered, required, subject
from gate.records.monitor import EmailAlerts
from gate.records.monitor_history import Notice
from gate.report.escaping import one_line, printable


class Mail:
    def __init__(self, settings: EmailAlerts, environ: Mapping[str, str]) -> None:
        self._settings, self._environ = settings, environ
        # Addresses that the server turned down while it took the message for others.
        self.refused: set[str] = set()

    def send(self, notice: Notice, reference: str) -> None:
        settings = self._settings
        password = required(self._environ, settings.password_env) if settings.username else ""
        try:
            with self._connect() as server:
                if settings.security == "starttls":
                    server.starttls(context=ssl.create_default_context())
                if settings.username:
                    server.login(settings.username, password)
                self.refused.update(server.send_message(self._message(notice, reference)))
        except UnicodeError:
            raise NotDelivered("the mail server's host, user and password must be ASCII") from None
        except (OSError, ValueError) as error:
            raise NotDelivered(f"the mail server failed: {str(error).rstrip('.'):.200}") from None

    def _connect(self) -> smtplib.SMTP:
        host, port = self._settings.host, self._settings.port
        if self._settings.security == "tls":
            context = ssl.create_default_context()
            return smtplib.SMTP_SSL(host, port, timeout=SECONDS_TO_ANSWER, context=context)
        return smtplib.SMTP(host, port, timeout=SECONDS_TO_ANSWER)

    def _message(self, notice: Notice, reference: str) -> EmailMessage:
        to = self._settings.to
        message = EmailMessage()
        message["From"] = self._settings.sender
        message["To"] = to if isinstance(to, str) else ", ".join(to)
        # "=?" would open an encoded word, which can hold a line break.
        message["Subject"] = subject(notice).replace("=?", "= ?")
        message["Date"] = formatdate(usegmt=True)
        message["Message-ID"] = f"<{reference}@gate.invalid>"
        message["Auto-Submitted"] = "auto-generated"
        facts = "\n".join(one_line(f"{label}: {value}") for label, value in notice.facts)
        blocks = (subject(notice), facts, *notice.commands, *notice.quotes, notice.link)
        message.set_content(printable("\n\n".join(blocks)), cte="quoted-printable")
        return message
