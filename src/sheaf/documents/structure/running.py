"""Running headers and footers: marked, never dropped."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from sheaf.documents.model import Block, BlockKind, Page
from sheaf.documents.structure.tolerances import Tolerances

NEARBY_PAGES = (-2, -1, 1, 2)  # Left and right pages often have different headers.
SAME_PLACE = 0.012  # Share of the page's height.
MOST_LINES = 4

_COUNTER = re.compile(r"(?<![\d.,])\d{1,4}(?![\d.,]\d)")
_PAGE_NUMBER = re.compile(
    r"(?i)[-–— ]*(?:(?:page|seite|第) ?)?(?:\d{1,3}|[ivx]{1,5})(?: ?页)?"
    r"(?:[ ,，]*(?:/|of|von|共)+ ?\d{1,4}(?: ?页)?)?[-–— ]*"
)


def same_but_for_page(text: str, other: str, pages_apart: int) -> bool:
    """Whether `other` is `text` again, with any page number moved on."""
    if text == other:
        return True
    if _COUNTER.sub("", text).split() != _COUNTER.sub("", other).split():
        return False
    pairs = zip(_COUNTER.findall(text), _COUNTER.findall(other), strict=False)
    return all(int(after) - int(before) in (0, pages_apart) for before, after in pairs)


def mark_running(pages: Sequence[Page], tolerances: Tolerances) -> list[Page]:
    margins = [_in_margins(page, tolerances) for page in pages]
    marked = []
    for index, page in enumerate(pages):
        steps = [step for step in NEARBY_PAGES if 0 <= index + step < len(pages)]
        running = {
            place: kind
            for place, kind, y, text in margins[index]
            if _is_page_number(page, place, text)
            or any(
                abs(other_y - y) < SAME_PLACE and same_but_for_page(text, other, step)
                for step in steps
                for _, _, other_y, other in margins[index + step]
            )
        }
        marked.append(_marked(page, running) if running else page)
    return marked


def _marked(page: Page, running: dict[int, BlockKind]) -> Page:
    """A running header that is set in boxes is no table."""
    blocks, tables = [], []
    for place, block in enumerate(page.blocks):
        if place in running:
            block = replace(block, kind=running[place], level=0, table=None)
        elif block.table is not None:
            tables.append(page.tables[block.table])
            block = replace(block, table=len(tables) - 1)
        blocks.append(block)
    return replace(page, blocks=tuple(blocks), tables=tuple(tables))


def _in_margins(page: Page, tolerances: Tolerances) -> list[tuple[int, BlockKind, float, str]]:
    found: list[tuple[int, BlockKind, float, str]] = []
    for place, block in enumerate(page.blocks if page.kind != "flow" else ()):
        y = (block.box.top + block.box.bottom) / 2 / page.height
        if min(y, 1 - y) < tolerances.margin and _may_run(page, block):
            found.append((place, "header" if y < 0.5 else "footer", y, page.block_text(block)))
    return found


def _may_run(page: Page, block: Block) -> bool:
    if block.table is None:
        return block.stop - block.start <= MOST_LINES
    cells = page.tables[block.table].cells
    return all(cell.row == 0 for cell in cells) and len(cells) < MOST_LINES


def _is_page_number(page: Page, place: int, text: str) -> bool:
    box = page.blocks[place].box
    last = all(other.box.top < box.bottom for other in page.blocks)
    first = all(other.box.bottom > box.top for other in page.blocks)
    return (first or last) and _PAGE_NUMBER.fullmatch(text) is not None
