"""Run the revisions on the connection that `Catalog.upgrade` hands over."""

from alembic import context

from graphstore.catalog.tables import METADATA, VERSION_TABLE

context.configure(
    connection=context.config.attributes["connection"], target_metadata=METADATA, version_table=VERSION_TABLE
)
context.run_migrations()
