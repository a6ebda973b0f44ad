"""CSV, with any of the separators that spreadsheets write."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice

from sheaf.tables.export.text import FORMULA
from sheaf.tables.importing.grid import MAX_FILE_BYTES, Grid, unreadable

SEPARATORS = "\t;,|，"  # Of two that fit equally, the earlier is less likely to be part of a value.
ROWS_TO_SNIFF = 60

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_DECLARED = re.compile(r'"?sep=(.)"?[^\S\r\n]*(?=[\r\n])', re.IGNORECASE)
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')  # How banks keep an account number's zeros.
_END = "\x1eend"


def read_delimited(text: str, name: str, stem: str) -> Grid:
    csv.field_size_limit(MAX_FILE_BYTES)
    text = text.removesuffix("\x1a")
    if text.startswith("```"):  # As copied from a chat.
        text = text.partition("\n")[2].rstrip().removesuffix("```")
    if declared := _DECLARED.match(text):
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = _separator(text)

    def rows() -> Iterator[list[str]]:
        reader = _reader(text, separator)
        line = 1
        for row in reader:
            if row and row[-1].endswith(_END):
                if row != [_END]:
                    raise unreadable(
                        name,
                        f'a quotation mark (") opened on line {line} is never closed. Close it.',
                        f'第 {line} 行的引号（"）没有闭合。请补上引号。',
                    )
                return
            line += 1
            yield [unguarded(cell) if cell[:1] in "'=" else cell for cell in row]

    return Grid(stem, rows, decimal="." if separator in ",，" else None, ragged=True)


def _reader(text: str, separator: str) -> Iterator[list[str]]:
    lines = chain((line[0] for line in _LINE.finditer(text)), [_END])
    return csv.reader(lines, delimiter=separator, skipinitialspace=separator != " ")


def unguarded(cell: str) -> str:
    if kept := _KEPT_AS_TEXT.fullmatch(cell):
        return kept[1]
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell


def _separator(text: str) -> str:
    """The one that gives the largest share of rows of one width, beginning with a header."""

    def fit(separator: str) -> float:
        sample = islice(_reader(text[:1_000_000], separator), ROWS_TO_SNIFF)
        rows = [row for row in sample if row and row != [_END]]
        split = [row for row in rows if len(row) > 1]
        if not split or (split[0] is not rows[0] and not _could_head(split[0], split, rows)):
            return 0
        return Counter(map(len, split)).most_common(1)[0][1] / len(rows)

    best = max(SEPARATORS, key=fit)
    return best if fit(best) else "\x1f"  # One column: no character separates anything.


def _could_head(row: list[str], split: list[list[str]], rows: list[list[str]]) -> bool:
    """Tells a header under a title from the first "1,5" or "Smith, John" of a single column."""
    below = len(rows) - rows.index(row)
    return 1 < len(split) > below / 2 and not all(re.search(r"\d", cell) for cell in row)
