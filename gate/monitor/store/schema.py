"""The tables. Times are seconds since 1970; a day is a count of UTC days since then."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
)

VERSION = 1
metadata = MetaData()

about = Table(
    "gate_about",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("version", Integer, nullable=False),
    # Random: tells this store's alerts from another's in one issue tracker.
    Column("name", Text, nullable=False),
)

cursors = Table(
    "gate_cursors",
    metadata,
    Column("log", Text, primary_key=True),
    Column("bytes", BigInteger, nullable=False),
    Column("lines", BigInteger, nullable=False),
    Column("digest", Text, nullable=False),
)

# When a run last found anything new of each suite in the logs.
traffic = Table(
    "gate_traffic",
    metadata,
    Column("suite", Text, primary_key=True),
    Column("seen_at", Double, nullable=False),
)

# One for each prompt version and way of scoring; a reset retires it and starts another.
tracks = Table(
    "gate_tracks",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("suite", Text, nullable=False),
    Column("prompt_version", Text, nullable=False),
    Column("yardstick", Text, nullable=False),
    Column("retired", Boolean, nullable=False, default=False),
    Column("state", Text, nullable=False),
    Column("started_at", Double, nullable=False),
    Column("last_score_at", Double, nullable=False),
    Column("fixed_at", Double),
    Column("version_change", Text),
)

executions = Table(
    "gate_executions",
    metadata,
    Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    # A hash: identifies the execution, and is its lot in the draw for the day's judgements.
    Column("key", Text, nullable=False, unique=True),
    Column("name", Text, nullable=False, index=True),
    Column("suite", Text, nullable=False),
    Column("prompt_version", Text, nullable=False),
    Column("time", Double, nullable=False),
    Column("day", Integer, nullable=False),
    Column("execution", Text, nullable=False),
    # sampled -> chosen -> scored -> tracked, or chosen -> unscorable
    Column("stage", Text, nullable=False, default="sampled"),
    Column("leased_until", Double, nullable=False, default=0),
    Column("tries", Integer, nullable=False, default=0),
    Column("strikes", Integer, nullable=False, default=0),
    Column("yardstick", Text),
    Column("score", Double),
    Column("criteria", Text),
    Column("evidence", Text),
    Column("track_id", ForeignKey(tracks.c.id)),
    Column("rolling", Double),
    Column("severity", Text),
    Index("gate_executions_by_stage", "suite", "stage", "day"),
    Index("gate_executions_by_time", "suite", "time"),
)

alerts = Table(
    "gate_alerts",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("suite", Text, nullable=False),
    Column("track_id", ForeignKey(tracks.c.id), nullable=False),
    Column("opened_at", Double, nullable=False),
    Column("severity", Text, nullable=False),
    Column("reading", Text, nullable=False),
    Column("has_news", Boolean, nullable=False),
    Column("told_at", Double),
    Column("told_severity", Text),
    Column("told_closing", Boolean, nullable=False, default=False),
    Column("closed_at", Double),
    Column("closed_because", Text),
)

acknowledgements = Table(
    "gate_acknowledgements",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("alert_id", ForeignKey(alerts.c.id), nullable=False),
    Column("severity", Text, nullable=False),
    Column("person", Text, nullable=False),
    Column("time", Double, nullable=False),
    Column("note", Text, nullable=False),
)

outbox = Table(
    "gate_outbox",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("channel", Text, nullable=False),
    Column("notice", Text, nullable=False),
    Column("leased_until", Double, nullable=False, default=0),
    Column("delivered", Boolean, nullable=False, default=False),
)

suggestions = Table(
    "gate_suggestions",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("suite", Text, nullable=False),
    Column("alert_id", ForeignKey(alerts.c.id), nullable=False),
    Column("proposed_at", Double, nullable=False),
    Column("prompt_digest", Text, nullable=False),
    # Null while the model is being asked, and where its reply was of no use.
    Column("patch", Text),
    Column("tested_at", Double),
    Column("bake_off", Text),
    Column("report", Text),
)
