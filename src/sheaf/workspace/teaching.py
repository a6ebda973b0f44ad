"""Learn from corrections, and read again the rows that were waiting on them."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from datetime import date
from typing import TYPE_CHECKING

from sheaf.errors import SheafError
from sheaf.fields.learning.examples import MOST_EXAMPLES
from sheaf.records.record import Source
from sheaf.records.value import Data, Value

if TYPE_CHECKING:
    from sheaf.fields.template import Template
    from sheaf.tables.history import Correction
    from sheaf.workspace.workspace import Workspace


class Teacher:
    def __init__(self, workspace: "Workspace") -> None:
        self._workspace = workspace
        self._services = workspace.services
        self._thread = ThreadPoolExecutor(1, "sheaf-reread")
        self._rereading: dict[tuple[int, str], Future[None]] = {}

    def learn(
        self, template: "Template", source: Source, values: Mapping[str, Value | Data]
    ) -> list[str]:
        document = self._workspace.documents.document(source)
        return self._services.layouts.teach(template, document, values, source)

    def corrected(self, corrections: "Sequence[Correction]") -> None:
        """An edit or a confirmation teaches at once, and undoing it unteaches."""
        rows: dict[tuple[int, str, Source], dict[str, Value]] = {}
        for c in corrections:
            if c.template and c.source and c.source.content and not c.item:
                rows.setdefault((c.table, c.template, c.source), {})[c.column] = c.value
        tables: dict[int, Template] = {}
        for turn, ((table, name, source), values) in enumerate(rows.items()):
            # The edit stands even if its template is gone or its file cannot be read.
            with suppress(SheafError):
                tables[table] = template = self._services.templates.get(name)
                if undone := [column for column, value in values.items() if not value.edited]:
                    document = self._workspace.documents.document(source)
                    self._services.layouts.unteach(template, document, undone)
                given = {column: value for column, value in values.items() if value.edited}
                if given and turn < MOST_EXAMPLES:  # Of a large paste, a rule would keep no more.
                    self.learn(template, source, given)
        for table, template in tables.items():
            self.reread(table, template)

    def reread(self, table: int, template: "Template") -> None:
        """In the background, so that the next key press need not wait."""
        if earlier := self._rereading.get((table, template.name)):
            earlier.cancel()
        self._rereading[table, template.name] = self._thread.submit(self._reread, table, template)

    def _reread(self, table: int, template: "Template") -> None:
        from sheaf.fields.ladder import climb
        from sheaf.fields.learning.layout import recognise

        services = self._services
        layouts = services.layouts.snapshot(template)
        for row, source in services.tables.waiting(table):
            document = services.library.document(source)
            if document is None or recognise(layouts.layouts, document) is None:
                continue
            read = self._workspace.runs.pool.submit(
                climb, document, template, layouts, date.today()
            )
            fields = read.result().fields
            if services.layouts.snapshot(template).digest != layouts.digest:
                return self.reread(table, template)
            # What a model or a check has settled is not given up for a doubt.
            sure = {name: value for name, value in fields.items() if value.flag is None}
            services.tables.fill(row, sure, "learning", layouts.digest[:12], only_doubted=True)
        return None

    def settle(self) -> None:
        """Wait until the waiting rows have been read again."""
        while self._rereading:
            _, rereading = self._rereading.popitem()
            if not rereading.cancelled():
                with suppress(SheafError):
                    rereading.result()

    def close(self) -> None:
        self.settle()
        self._thread.shutdown()
