"""The catalog's tables, as the latest revision in `migrations` leaves them."""

from datetime import UTC, datetime

from sqlalchemy import (
    JSON,
    BigInteger,
    Column,
    DateTime,
    Dialect,
    Float,
    MetaData,
    Table,
    Text,
    TypeDecorator,
)

REVISION = "0002"
VERSION_TABLE = "topictide_revision"


class UtcTime(TypeDecorator[datetime]):
    """A UTC time. SQLite keeps no zone, so neither database is given one."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


METADATA = MetaData()

FACTS = Table(
    "topictide_facts",
    METADATA,
    Column("name", Text, primary_key=True),
    Column("value", JSON, nullable=False),
)

SLOTS = Table(
    "topictide_slots",
    METADATA,
    Column("slot", UtcTime, primary_key=True),
    Column("tweets", BigInteger, nullable=False),
    Column("digest", Text, nullable=False),
)

SOURCES = Table(
    "topictide_sources",
    METADATA,
    Column("name", Text, primary_key=True),
    Column("digest", Text, primary_key=True),
    Column("records", BigInteger, nullable=False),
    Column("ingested", UtcTime, nullable=False),
)

RUNS = Table(
    "topictide_runs",
    METADATA,
    Column("run", Text, primary_key=True),
    Column("settings", JSON, nullable=False),
    Column("details", JSON, nullable=False),
    Column("seconds", Float, nullable=False),
    Column("finished", UtcTime, nullable=False),
)

RUN_SLOTS = Table(
    "topictide_run_slots",
    METADATA,
    Column("run", Text, primary_key=True),
    Column("slot", UtcTime, primary_key=True),
    Column("digest", Text, nullable=False),  # of the slot's tweets when they were analysed
    Column("recipe", Text, nullable=False),  # of the settings that they were analysed with
    Column("topics", BigInteger, nullable=False),
)

LABELS = Table(
    "topictide_labels",
    METADATA,
    Column("id", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("anchors", JSON, nullable=False),
    Column("made", UtcTime, nullable=False),
)

EVENTS = Table(
    "topictide_events",
    METADATA,
    Column("time", UtcTime, primary_key=True),
    Column("text", Text, primary_key=True),
)

ERASURES = Table(
    "topictide_erasures",
    METADATA,
    Column("digest", Text, primary_key=True),
)
