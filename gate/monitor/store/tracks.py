"""Each prompt version's baseline and window."""

from dataclasses import dataclass

from pydantic import TypeAdapter
from sqlalchemy import Connection

from gate.monitor.store.database import fields_of, save_row
from gate.monitor.store.schema import tracks
from gate.monitor.tracker import Track
from gate.records.monitor_history import VersionChange

_TRACK = TypeAdapter(Track)


@dataclass(kw_only=True)
class StoredTrack:
    id: int = 0
    suite: str
    prompt_version: str
    # A digest of the judge, criteria and checks: scores compare only under the same one.
    yardstick: str
    state: Track
    started_at: float
    last_score_at: float
    fixed_at: float | None = None
    version_change: VersionChange | None = None
    retired: bool = False


def load_tracks(connection: Connection, suite: str) -> list[StoredTrack]:
    """The one with the latest score comes last."""
    query = tracks.select().where(tracks.c.suite == suite)
    found = []
    for row in connection.execute(query.order_by(tracks.c.last_score_at, tracks.c.id)):
        change = row.version_change and VersionChange.model_validate_json(row.version_change)
        state = _TRACK.validate_json(row.state)
        found.append(StoredTrack(**fields_of(row, state=state, version_change=change)))
    return found


def save_track(connection: Connection, track: StoredTrack) -> None:
    values = vars(track) | {
        "state": _TRACK.dump_json(track.state).decode(),
        "version_change": track.version_change and track.version_change.model_dump_json(),
    }
    track.id = save_row(connection, tracks, values)
