"""What a person does with the history: acknowledge, reset, recompute, look up a patch."""

import getpass
from contextlib import suppress

from sqlalchemy import Connection

from gate.errors import InputError
from gate.monitor.store import scores
from gate.monitor.store.alerts import (
    Acknowledgement,
    Alert,
    add_acknowledgement,
    load_alerts,
    save_alert,
)
from gate.monitor.store.suggestions import Suggestion, load_suggestions
from gate.monitor.store.tracks import StoredTrack, load_tracks, save_track
from gate.monitor.tracker import Track
from gate.monitor.watched import Watched
from gate.monitor.workspace import Workspace
from gate.records.monitor_history import Patch
from gate.suite.git import GitError
from gate.wording import count


def current_person(workspace: Workspace) -> str:
    if actor := workspace.environ.get("GITHUB_ACTOR"):
        return actor
    with suppress(GitError):
        return workspace.repository.run("config", "user.name").decode().strip()
    # A container's user may have no name.
    with suppress(KeyError, OSError):
        return getpass.getuser()
    raise InputError("There is no name to record.", mend="Give --by NAME.")


def acknowledge(connection: Connection, id: int, person: str, note: str, now: float) -> Alert:
    alerts = {alert.id: alert for alert in load_alerts(connection)}
    if not (alert := alerts.get(id)):
        still_open = ", ".join(str(alert.id) for alert in alerts.values() if alert.is_open)
        mend = f"The open ones are: {still_open}." if still_open else "None is open."
        raise InputError(f"There is no alert {id}.", mend=mend)
    add_acknowledgement(connection, alert, Acknowledgement(person, now, note, alert.severity))
    if alert.is_open and all(signal.kind == "version" for signal in alert.reading.signals):
        # The new version is level with its own baseline, so it has nothing to recover from.
        alert.close(now, "accepted")
        save_alert(connection, alert)
    return alert


def reset_baseline(connection: Connection, watched: Watched, now: float) -> None:
    """The scores stay in the history; the next ones start a new baseline."""
    for track in _tracks(connection, watched):
        _retire(connection, track, now)


def recompute_baseline(
    connection: Connection, watched: Watched, now: float, since: float | None, last: int | None
) -> StoredTrack:
    """A new baseline from the current prompt version's latest stored scores."""
    old, sizes = _tracks(connection, watched)[-1], watched.watch.baseline
    points = [
        scored.point
        for scored in scores.tracked(connection, watched.name, since or 0, now)
        if (scored.prompt_version, scored.yardstick) == (old.prompt_version, old.yardstick)
    ][-min(last or sizes.sharpen_to, sizes.sharpen_to) :]
    if len(points) < sizes.fix_at:
        raise InputError(
            f"That leaves {count(len(points), 'score')}, and a baseline needs {sizes.fix_at}.",
            mend="Take a longer period, or use `gate monitor reset` to collect new ones.",
        )
    _retire(connection, old, now)
    new = StoredTrack(
        suite=old.suite,
        prompt_version=old.prompt_version,
        yardstick=old.yardstick,
        state=Track(baseline=points, fixed_on=len(points)),
        started_at=now,
        last_score_at=old.last_score_at,
        fixed_at=now,
    )
    save_track(connection, new)
    return new


def _tracks(connection: Connection, watched: Watched) -> list[StoredTrack]:
    """Retired ones too, so that a reset can be followed by a recompute."""
    if tracks := load_tracks(connection, watched.name):
        return tracks
    raise InputError(f"The suite {watched.name} has no baseline.", mend="Run `gate monitor` first.")


def _retire(connection: Connection, track: StoredTrack, now: float) -> None:
    track.retired = True
    save_track(connection, track)
    for alert in load_alerts(connection, track.suite):
        if alert.is_open and alert.track_id == track.id:
            alert.close(now, "reset")
            save_alert(connection, alert)


def find_suggestion(connection: Connection, number: int | None) -> tuple[Suggestion, Patch]:
    for suggestion in reversed(load_suggestions(connection)):
        if suggestion.patch and number in (None, suggestion.id):
            return suggestion, suggestion.patch
    if number:
        raise InputError(
            f"There is no patch {number}.", mend="Leave the number out for the latest."
        )
    raise InputError("No patch has been proposed.", mend="One is asked for when a suite drifts.")
