"""Create the catalog."""

from alembic import op
from sqlalchemy import JSON, BigInteger, Column, DateTime, Float, Text
from sqlalchemy.types import TypeEngine

revision = "0001"
down_revision = None


def _create(name: str, key: dict[str, type[TypeEngine]], **others: type[TypeEngine]) -> None:
    op.create_table(
        f"topictide_{name}",
        *(Column(column, kind, primary_key=True) for column, kind in key.items()),
        *(Column(column, kind, nullable=False) for column, kind in others.items()),
    )


def upgrade() -> None:
    _create("facts", {"name": Text}, value=JSON)
    _create("slots", {"slot": DateTime}, tweets=BigInteger, digest=Text)
    _create("sources", {"name": Text, "digest": Text}, records=BigInteger, ingested=DateTime)
    _create("runs", {"run": Text}, settings=JSON, details=JSON, seconds=Float, finished=DateTime)
    _create("run_slots", {"run": Text, "slot": DateTime}, digest=Text, recipe=Text, topics=BigInteger)
    _create("labels", {"id": Text}, kind=Text, text=Text, anchors=JSON, made=DateTime)
    _create("events", {"time": DateTime, "text": Text})
    _create("erasures", {"digest": Text})
