"""Pages drawn as text: a character is 6 points wide, a Chinese one 12, and a line 14 high.

A line that starts with "!" is large and bold, and a line of "---" starts a new page.
"""

import json
import re
from datetime import date
from functools import cache
from importlib.resources import files
from textwrap import dedent

from sheaf.documents.model import Document, RawPage, Word
from sheaf.documents.structure.across import link_pages
from sheaf.documents.structure.page import structure
from sheaf.fields.checks import apply_checks
from sheaf.fields.reader.read import read_fields
from sheaf.fields.template import Template

TODAY = date(2027, 1, 2)


def _across(text):
    return 6 * sum(2 if character >= "\u2e80" else 1 for character in text)


def _page(number, text, kind, faint):
    words = []
    for row, line in enumerate(text.split("\n")):
        large = line.startswith("!")
        line, top = " " + line[1:] if large else line, 40 + 14 * row
        for word in re.finditer(r"\S+", line):
            x0 = 20 + _across(line[: word.start()])
            sure = 0.4 if word[0] in faint else 0.99 if kind == "scan" else 1.0
            box = (x0, top, x0 + _across(word[0]) + 2, top + 11)
            words.append(Word(word[0], *box, 15 if large else 10, large, sure))
    return structure(RawPage(number, 620, 842, kind, tuple(words)))


def drawn(text, *, kind="text", faint=()):
    parts = enumerate(dedent(text).strip("\n").split("\n---\n"), 1)
    return Document("pdf", link_pages([_page(n, part, kind, faint) for n, part in parts]))


@cache
def built_in(name):
    text = files("sheaf").joinpath("templates", f"{name}.json").read_text(encoding="utf-8")
    return Template.of(json.loads(text))


def read(text, template="invoice", *, known=None, **options):
    if isinstance(template, str):
        template = built_in(template)
    elif not isinstance(template, Template):
        template = Template.of(template if isinstance(template, dict) else {"fields": template})
    document = drawn(text, **options) if isinstance(text, str) else text
    return apply_checks(read_fields(document, template, today=TODAY, known=known), template)


def data(record, *names):
    values = [record.fields[name].data for name in names]
    return values[0] if len(values) == 1 else values


def items(record):
    return [[value.data for value in item.values()] for item in record.items]
