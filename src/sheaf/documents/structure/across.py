"""What only shows across pages: running headers and continued tables."""

from collections.abc import Iterable

from sheaf.documents.model import Page


def link_pages(pages: Iterable[Page]) -> tuple[Page, ...]:
    return tuple(pages)
