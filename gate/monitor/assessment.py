"""Take a suite's new scores to its baselines and alerts, inside one write transaction."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from gate.monitor.drift import severity_of, versions_differ
from gate.monitor.series import column, mean
from gate.monitor.store import queue, scores
from gate.monitor.store.alerts import Alert, load_alerts, save_alert
from gate.monitor.store.tracks import StoredTrack, load_tracks, save_track
from gate.monitor.times import DAY, HOUR
from gate.monitor.tracker import Track, Tracker
from gate.records.monitor import Watch
from gate.records.monitor_history import SEVERITY_RANK, Reading, Signal, VersionChange


@dataclass(frozen=True)
class BaselineFixed:
    # As it was at that moment.
    track: StoredTrack


@dataclass(frozen=True)
class AlertDue:
    alert: Alert
    track: StoredTrack
    is_reminder: bool


@dataclass(frozen=True)
class AlertClosed:
    alert: Alert
    track: StoredTrack


Event = BaselineFixed | AlertDue | AlertClosed


class Assessment:
    def __init__(
        self, connection: Connection, suite: str, watch: Watch, cooldown_hours: float, now: float
    ) -> None:
        self._connection, self._suite, self._watch = connection, suite, watch
        self._cooldown, self._now = cooldown_hours * HOUR, now
        self._tracks = load_tracks(connection, suite)
        self._alerts = load_alerts(connection, suite)
        self._following: dict[tuple[str, str], tuple[StoredTrack, Tracker]] = {}
        self._events: list[Event] = []

    def run(self) -> list[Event]:
        """What people must now be told."""
        unchanged = {alert.id: dict(vars(alert)) for alert in self._alerts}
        # Scores count in order of time. Otherwise, while the judge is down, the window would fill
        # with the zeros of failed rules, which need no judge.
        until = queue.first_awaited_time(self._connection, self._suite)
        for scored in scores.untracked(self._connection, self._suite, until):
            self._follow(scored)
        for track, _ in self._following.values():
            save_track(self._connection, track)
        tracks = {track.id: track for track in self._tracks}
        latest = max((track.last_score_at for track in self._tracks), default=0)
        for alert in self._alerts:
            track = tracks[alert.track_id]
            if alert.is_open and track.last_score_at < latest - DAY:
                alert.close(latest, "replaced")
            self._events += self._tell(alert, track)
            if vars(alert) != unchanged.get(alert.id):
                save_alert(self._connection, alert)
        return self._events

    def _follow(self, scored: scores.Scored) -> None:
        track, tracker = self._tracker_for(scored)
        point, was_drifting = scored.point, tracker.drifting
        reading = tracker.add(point)
        track.last_score_at = max(track.last_score_at, point.time)
        scores.mark_tracked(self._connection, scored.id, track.id, reading)
        if track.fixed_at is None and track.state.fixed_on:
            track.fixed_at = point.time
            self._compare_versions(track)
            as_fixed = Track(baseline=list(track.state.baseline), fixed_on=track.state.fixed_on)
            self._events.append(BaselineFixed(replace(track, state=as_fixed)))
        elif reading and reading.signals:
            self._raise(track, reading)
        elif was_drifting and not tracker.drifting:
            alert = self._latest_alert(track)
            if alert and alert.is_open:
                alert.close(point.time, "recovered")

    def _tracker_for(self, scored: scores.Scored) -> tuple[StoredTrack, Tracker]:
        key = (scored.prompt_version, scored.yardstick)
        if key not in self._following:
            known = (t for t in self._tracks if (t.prompt_version, t.yardstick) == key)
            track = next((t for t in known if not t.retired), None) or self._start_track(scored)
            self._following[key] = track, Tracker(track.state, self._watch)
        return self._following[key]

    def _start_track(self, scored: scores.Scored) -> StoredTrack:
        track = StoredTrack(
            suite=self._suite,
            prompt_version=scored.prompt_version,
            yardstick=scored.yardstick,
            state=Track(),
            started_at=scored.point.time,
            last_score_at=scored.point.time,
        )
        save_track(self._connection, track)
        self._tracks.append(track)
        return track

    def _compare_versions(self, track: StoredTrack) -> None:
        earlier = [
            other
            for other in self._tracks
            if other.id < track.id and other.yardstick == track.yardstick and other.fixed_at
        ]
        if not earlier or any(other.prompt_version == track.prompt_version for other in earlier):
            return
        previous = max(earlier, key=lambda other: (other.last_score_at, other.id))
        old, new = column(previous.state.baseline, None), column(track.state.baseline, None)
        change = track.version_change = VersionChange(
            previous_version=previous.prompt_version,
            previous_mean=mean(old),
            mean=mean(new),
            beyond_noise=versions_differ(old, new, self._watch.drift),
        )
        severity = severity_of(change.previous_mean - change.mean, self._watch.drift)
        if severity and change.beyond_noise:
            signal = Signal(kind="version", severity=severity, baseline=mean(old), recent=mean(new))
            reading = Reading(
                time=track.last_score_at,
                scores=len(new),
                rolling=signal.recent,
                baseline=signal.baseline,
                signals=(signal,),
            )
            self._raise(track, reading)

    def _raise(self, track: StoredTrack, reading: Reading) -> None:
        severity = reading.severity or "warning"
        alert = self._latest_alert(track)
        if alert is None or not (alert.is_open or self._is_cooling_down(alert)):
            alert = Alert(
                suite=self._suite,
                track_id=track.id,
                opened_at=reading.time,
                severity=severity,
                reading=reading,
            )
            save_alert(self._connection, alert)
            self._alerts.append(alert)
        alert.closed_at = alert.closed_because = None
        alert.severity = max(alert.severity, severity, key=SEVERITY_RANK.__getitem__)
        # A peak that nobody has heard of yet is not overwritten by a milder reading.
        if alert.severity in (severity, alert.told_severity):
            alert.reading = reading
        alert.has_news = True

    def _latest_alert(self, track: StoredTrack) -> Alert | None:
        return next((a for a in reversed(self._alerts) if a.track_id == track.id), None)

    def _is_cooling_down(self, alert: Alert) -> bool:
        return alert.told_at is None or self._now - alert.told_at < self._cooldown

    def _tell(self, alert: Alert, track: StoredTrack) -> Iterator[Event]:
        has_risen = alert.severity != alert.told_severity
        # People who last heard of a recovery must hear of the relapse, whatever they acknowledged.
        is_known = alert.acknowledged and not alert.told_closing
        may_remind = alert.is_open and not is_known and not self._is_cooling_down(alert)
        if has_risen or (alert.has_news and may_remind):
            alert.told_at, alert.told_severity = self._now, alert.severity
            alert.has_news = alert.told_closing = False
            yield AlertDue(alert, track, is_reminder=not has_risen)
        if not alert.is_open and not alert.told_closing:
            alert.told_closing = True
            yield AlertClosed(alert, track)
