"""Queue notices for the configured channels, and send what is queued."""

from collections.abc import Iterator, Mapping

from sqlalchemy import Connection

from gate.masking import Masker
from gate.monitor.alerts.channel import Channel, NotDelivered
from gate.monitor.alerts.issue import Issues
from gate.monitor.alerts.mail import Mail
from gate.monitor.alerts.webhook import Webhook
from gate.monitor.store import outbox
from gate.monitor.store.database import Store
from gate.records.monitor import AlertRules
from gate.records.monitor_history import Notice


class Dispatcher:
    def __init__(
        self, rules: AlertRules, store: Store, environ: Mapping[str, str], masker: Masker, link: str
    ) -> None:
        self._store, self._masker, self._link = store, masker, link
        self._channels: dict[str, Channel] = {}
        self._mail = rules.email and Mail(rules.email, environ)
        self._failed: dict[str, NotDelivered] = {}
        # What this run queued, for the terminal.
        self.notices: list[Notice] = []
        if rules.github:
            self._channels["github"] = Issues(rules.github, environ, store.name)
        if rules.webhook:
            self._channels["webhook"] = Webhook(rules.webhook, environ)
        if self._mail:
            self._channels["email"] = self._mail

    def queue(self, connection: Connection, notice: Notice) -> None:
        notice = self._masker.mask_record(notice.model_copy(update={"link": self._link}))
        # A baseline is good news, and no reason to open an issue.
        names = [name for name in self._channels if name != "github" or notice.alert_id]
        outbox.post(connection, notice, names)
        self.notices.append(notice)

    def deliver(self) -> None:
        """A channel that failed is left alone, with its notices queued, until the next run."""
        for name, channel in self._channels.items():
            try:
                while name not in self._failed and self._send_next(name, channel):
                    pass
            except NotDelivered as error:
                self._failed[name] = error

    def failures(self) -> Iterator[str]:
        for name, error in self._failed.items():
            yield f"Not delivered to {name}: {error}. The next run tries again."
        if self._mail and self._mail.refused:
            yield f"The mail server refused {', '.join(sorted(self._mail.refused))}."

    def _send_next(self, name: str, channel: Channel) -> bool:
        with self._store.writing() as connection:
            leased = outbox.lease_next(connection, name)
        if leased is None:
            return False
        (id, notice), delivered = leased, False
        try:
            channel.send(notice, f"{self._store.name}-{id}")
            delivered = True
        finally:
            with self._store.writing() as connection:
                outbox.settle(connection, id, delivered=delivered)
        return True
