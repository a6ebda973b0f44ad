"""A record: one business document, or one row of input, on its way to a table."""

import re
from enum import StrEnum

from msgspec import Struct

from sheaf.errors import Message
from sheaf.records.value import Data, Value

Fields = dict[str, Value]


def data_by_name(fields: Fields) -> dict[str, Data]:
    return {name: value.data for name, value in fields.items()}


class Status(StrEnum):
    DONE = "done"
    REVIEW = "review"
    DUPLICATE = "duplicate"
    SKIPPED = "skipped"
    FAILED = "failed"


class Source(Struct, frozen=True, omit_defaults=True):
    """The file behind a record. `file_id` and `pages` identify its row from run to run."""

    file: str  # As shown to people: relative to the folder that was given, with "/".
    file_id: int = 0  # The library's id, which outlives changes to the content.
    content: str = ""  # SHA-256 of the original; empty if the file could not be opened.
    member: str | None = None  # Its name inside an archive or e-mail.
    pages: tuple[int, int] | None = None  # First and last, when the file holds many documents.
    revision: int = 0  # Rises when a person corrects the document's text.

    @property
    def part(self) -> str | None:
        pages = None
        if self.pages is not None:
            first, last = self.pages
            pages = f"page {first}" if first == last else f"pages {first}-{last}"
        return ", ".join(filter(None, (self.member, pages))) or None

    @staticmethod
    def parse_part(part: str | None) -> tuple[str | None, tuple[int, int] | None]:
        """The member and pages that `part` names."""
        found = re.search(r"(?:^|, )pages? (\d{1,9})(?:-(\d{1,9}))?$", part or "")
        if found is None:
            return part, None
        return found.string[: found.start()] or None, (int(found[1]), int(found[2] or found[1]))


class Record(Struct, frozen=True, omit_defaults=True):
    fields: Fields = {}
    items: tuple[Fields, ...] = ()
    source: Source | None = None
    verdict: Status | None = None  # Set by a step; otherwise the flags decide the status.
    reason: Message | None = None

    @property
    def review(self) -> list[str]:
        """The names of the flagged fields, and "items" if any line item is flagged."""
        names = [name for name, value in self.fields.items() if value.flag is not None]
        if any(value.flag is not None for item in self.items for value in item.values()):
            names.append("items")
        return names

    @property
    def status(self) -> Status:
        return self.verdict or (Status.REVIEW if self.review else Status.DONE)
