"""The distances that decide structure. An em is the size of the text at hand."""

from msgspec import Struct


class Tolerances(Struct, frozen=True, kw_only=True):
    # Points. Pieces of one rule stray by about a stroke's width.
    rule_snap: float = 1.6
    # Points. Rules this close meet: dashes, and corners that were drawn short.
    rule_reach: float = 3.0
    # Ems. No text fits between rules this close, so they are one double border.
    thinnest_cell: float = 0.55
    # Ems. A space is about 0.3; so twice that may be a gutter.
    word_gap: float = 0.6
    # Ems. Once the tables are known, a line runs on over gaps up to this.
    line_gap: float = 1.0
    # Ems. Justified lines stretch their spaces this far.
    stretched_gap: float = 2.5
    # Ems. Chinese labels are spread to a common width, as in 名　　称.
    spread_gap: float = 4.5
    # Ems between the middles of text on one row. Text centred beside two lines is 0.6 off.
    row_drift: float = 0.42
    # Ems. Edges or centres this close are aligned.
    alignment: float = 0.35
    # Ems of blank paper that end a table which no frame holds together.
    table_gap: float = 2.8
    # Ems. The narrowest gutter between columns of running text.
    column_gap: float = 0.9
    # Ems of extra leading that start a paragraph.
    paragraph_gap: float = 0.3
    # Times the size of the page's body text.
    heading_size: float = 1.14
    # Share of the page's height, at top and bottom, where running headers sit.
    margin: float = 0.12


DEFAULT = Tolerances()
