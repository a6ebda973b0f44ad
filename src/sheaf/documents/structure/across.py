"""What only shows across pages: running headers and continued tables."""

from collections.abc import Iterable

from sheaf.documents.model import Page
from sheaf.documents.structure.continued import continue_table
from sheaf.documents.structure.running import mark_running
from sheaf.documents.structure.tolerances import DEFAULT, Tolerances


def link_pages(pages: Iterable[Page], tolerances: Tolerances = DEFAULT) -> tuple[Page, ...]:
    linked = mark_running(list(pages), tolerances)
    for index in range(1, len(linked)):
        linked[index - 1], linked[index] = continue_table(linked[index - 1], linked[index])
    return tuple(linked)
