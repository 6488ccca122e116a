"""Patches that a model proposed, and how they did when tested."""

from dataclasses import dataclass

from sqlalchemy import Connection

from gate.monitor.store.database import fields_of, save_row
from gate.monitor.store.schema import suggestions
from gate.records.monitor_history import BakeOff, Patch


@dataclass(kw_only=True)
class Suggestion:
    id: int = 0
    suite: str
    alert_id: int
    proposed_at: float
    # Of the prompt that the patch applies to.
    prompt_digest: str
    patch: Patch | None = None
    tested_at: float | None = None
    bake_off: BakeOff | None = None
    # The gate's Markdown report of the test.
    report: str | None = None


def load_suggestions(connection: Connection, suite: str | None = None) -> list[Suggestion]:
    query = suggestions.select().order_by(suggestions.c.id)
    found = []
    for row in connection.execute(query.where(suggestions.c.suite == suite) if suite else query):
        patch = row.patch and Patch.model_validate_json(row.patch)
        bake_off = row.bake_off and BakeOff.model_validate_json(row.bake_off)
        found.append(Suggestion(**fields_of(row, patch=patch, bake_off=bake_off)))
    return found


def save_suggestion(connection: Connection, suggestion: Suggestion) -> None:
    values = vars(suggestion) | {
        "patch": suggestion.patch and suggestion.patch.model_dump_json(),
        "bake_off": suggestion.bake_off and suggestion.bake_off.model_dump_json(),
    }
    suggestion.id = save_row(connection, suggestions, values)


def delete_suggestion(connection: Connection, suggestion: Suggestion) -> None:
    connection.execute(suggestions.delete().where(suggestions.c.id == suggestion.id))
