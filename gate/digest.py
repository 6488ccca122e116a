"""Content hashes for cache keys and fingerprints."""

import hashlib
import json

from pydantic_core import to_jsonable_python

_encode = json.JSONEncoder(sort_keys=True, separators=(",", ":"), default=to_jsonable_python).encode


def digest(*parts: object) -> str:
    """128 bits of SHA-256 over records and JSON values, whatever the order of their keys."""
    return hashlib.sha256(_encode(parts).encode()).hexdigest()[:32]
