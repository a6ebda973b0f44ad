"""A workspace's tables."""

from collections.abc import Sequence

from sheaf.records.record import Record
from sheaf.records.schema import Schema
from sheaf.storage.database import Database
from sheaf.tables import rows, writing
from sheaf.tables.catalog import Catalog
from sheaf.tables.change import changing


class Tables:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.catalog = Catalog(database)

    def write(
        self, name: str, schema: Schema, arrivals: Sequence[writing.Arrival], run: str
    ) -> list[Record]:
        """Store a run's records in one transaction, and return them as the table has them."""
        with changing(self.database, run) as change:
            return writing.write(change, name, schema, arrivals, run)

    def forget(self, content: str) -> None:
        """Erase the rows and history that hold this content's values."""
        with changing(self.database) as change:
            change.erase(rows.select(change.connection, "content = ?", content))
            change.connection.execute("DELETE FROM table_changes WHERE content = ?", (content,))
