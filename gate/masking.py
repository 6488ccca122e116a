"""Keep the keys of this process out of everything it stores or shows."""

import json
import re
from collections.abc import Mapping

MASK = "[masked secret]"
_SECRET_NAME = re.compile(r"(^|[_-])(API_?KEY|KEY|TOKEN|SECRET|PASSWORD|WEBHOOK(_URL)?)$", re.I)
# Shorter values, such as the "ollama" that local servers take as a key, are ordinary words.
_SHORTEST_SECRET = 8


class Masker:
    def __init__(self, environ: Mapping[str, str]) -> None:
        self._secrets: list[str] = []
        for name, value in environ.items():
            if _SECRET_NAME.search(name):
                self.add(value)

    def add(self, secret: str) -> None:
        secret = secret.strip()
        if len(secret) >= _SHORTEST_SECRET and secret not in self._secrets:
            spellings = {secret, json.dumps(secret, ensure_ascii=False)[1:-1], *self._secrets}
            self._secrets = sorted(spellings, key=len, reverse=True)

    def mask(self, text: str) -> str:
        """Works on plain text and on serialized JSON alike."""
        for secret in self._secrets:
            text = text.replace(secret, MASK)
        return text
