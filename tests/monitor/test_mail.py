"""E-mail, against a real SMTP server on loopback."""

import email
import email.policy
import ssl
from contextlib import contextmanager

import pytest
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from tests.support.postgres import free_port

PASSWORD = "mail-password-1"
pytestmark = pytest.mark.filterwarnings("ignore:.*(login_data|Requiring AUTH)")


class Mailbox:
    def __init__(self):
        self.messages, self.recipients = [], []

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("gone"):
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.messages.append(
            email.message_from_bytes(envelope.content, policy=email.policy.default)
        )
        self.recipients = envelope.rcpt_tos
        return "250 OK"


@contextmanager
def smtp_server(port, **options):
    controller = Controller(Mailbox(), hostname="127.0.0.1", port=port, **options)
    controller.start()
    try:
        yield controller.handler
    finally:
        controller.stop()


def configure(production, port, **settings):
    usual = {"host": "127.0.0.1", "port": port, "sender": "gate@example.com", "to": "a@example.com"}
    production.configure(alerts={"email": usual | settings})
    production.drift()


@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_mail_goes_out_encrypted_and_only_to_a_trusted_server(production, tmp_path, security):
    authority, port = trustme.CA(), free_port()
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    options = {
        "tls_context" if security == "starttls" else "ssl_context": context,
        "auth_required": True,
        "auth_require_tls": security == "starttls",
        "authenticator": lambda *given: AuthResult(success=given[-1].password == PASSWORD.encode()),
    }
    configure(production, port, security=security, username="gate")
    production.env["GATE_SMTP_PASSWORD"] = PASSWORD
    with smtp_server(port, **options) as mailbox:
        assert "CERTIFICATE_VERIFY_FAILED" in production.monitor(expect=3)
        authority.cert_pem.write_to_path(tmp_path / "ca.pem")
        production.env["SSL_CERT_FILE"] = str(tmp_path / "ca.pem")
        production.monitor(expect=1)
    baseline, alert = mailbox.messages
    assert baseline["Subject"] == "support: the baseline is 90.0, from 10 scores"
    assert alert["Subject"] == "🔴 support: the score is 40 points under its baseline"
    body = alert.get_content()
    assert "Drift: −40 points" in body and "dashboard.html" in body and "Private" not in body


def test_mail_waits_for_a_server_that_is_down_and_is_never_downgraded(production):
    port = free_port()
    configure(production, port)
    assert "Not delivered to email" in production.monitor(expect=3)
    with smtp_server(port) as mailbox:
        assert "STARTTLS" in production.monitor(expect=3)
        configure(production, port, security="none", to=["a@example.com", "gone@example.com"])
        assert "The mail server refused gone@example.com" in production.monitor(expect=3)
    assert (len(mailbox.messages), mailbox.recipients) == (2, ["a@example.com"])
