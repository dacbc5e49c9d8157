"""Mark a workspace of format 1 as one whose graph has yet to be upgraded."""

from alembic import op
from sqlalchemy import JSON, column, table, text

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    # A catalog that is being created has no id yet.
    if op.get_bind().scalar(text("SELECT count(*) FROM topictide_facts WHERE name = 'id'")):
        facts = table("topictide_facts", column("name"), column("value", JSON))
        op.bulk_insert(facts, [{"name": "upgrade", "value": {"next": "slots"}}])
