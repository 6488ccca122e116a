"""Keep the keys of this process out of everything it stores or shows."""

import json
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from pydantic import BaseModel

_Record = TypeVar("_Record", bound="BaseModel")

MASK = "[masked secret]"
_SECRET_NAME = re.compile(
    r"(API|ACCESS|SECRET|PRIVATE)[_-]?KEY$|(TOKEN|SECRET|PASSWORD|WEBHOOK(_URL)?)$", re.I
)
# Masking a stand-in such as "ollama" or "password" would rewrite ordinary words in answers.
_ORDINARY_WORD = re.compile(r".{0,7}|[A-Za-z][a-z]{0,14}")


class Masker:
    def __init__(self, environ: Mapping[str, str]) -> None:
        self._secrets: list[str] = []
        for name, value in environ.items():
            if _SECRET_NAME.search(name):
                self.add(value)

    def add(self, secret: str) -> None:
        secret = secret.strip()
        if secret not in self._secrets and not _ORDINARY_WORD.fullmatch(secret):
            spellings = {secret, json.dumps(secret, ensure_ascii=False)[1:-1], *self._secrets}
            self._secrets = sorted(spellings, key=len, reverse=True)

    def mask(self, text: str) -> str:
        """Works on plain text and on serialized JSON alike."""
        for secret in self._secrets:
            text = text.replace(secret, MASK)
        return text

    def mask_record(self, record: _Record) -> _Record:
        if not self._secrets:
            return record
        stored = record.model_dump_json()
        if not any(secret in stored for secret in self._secrets):
            return record
        return record.model_validate(self._mask_strings(json.loads(stored)))

    def _mask_strings(self, value: object) -> object:
        if isinstance(value, dict):
            return {self.mask(key): self._mask_strings(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self._mask_strings(item) for item in value]
        return self.mask(value) if isinstance(value, str) else value
