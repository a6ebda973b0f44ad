"""The verdict on one criterion, and how finding words gives one."""

import re
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from sheaf.documents.model import Document
from sheaf.errors import Message
from sheaf.fields.pagetext import PageText
from sheaf.records.value import Evidence

Answer = Literal["yes", "no", "unknown"]

NO_DOCUMENT = Message("judge.no_document", "there is no document to look in", "没有可查找的文档")
NOT_MENTIONED = Message("judge.not_mentioned", "not mentioned", "未提及")


class Verdict(Struct, frozen=True):
    answer: Answer
    reason: Message
    evidence: Evidence | None = None  # Its text is the quote.
    doubt: Message | None = None  # It rests on a value that is flagged, or on a model that failed.
    others: tuple[Evidence, ...] = ()  # More places that bear on it.


def found_in(document: Document | None, words: Sequence[str]) -> Verdict:
    """Whole words, in any case: "Java" is not in "JavaScript", nor "C" in "C++"."""
    if document is None:
        return Verdict("unknown", NO_DOCUMENT)
    pattern = re.compile("|".join(map(_whole, filter(str.strip, words))) or "$^", re.IGNORECASE)
    for page in document.pages:
        text = PageText(page)
        if match := pattern.search(text.text):
            first, last = text.line_at(match.start()), text.line_at(match.end() - 1)
            evidence = text.evidence(text.starts[first], text.starts[last + 1] - 1, "reader")
            word = " ".join(match[0].split())
            return Verdict(
                "yes", Message("judge.found", f"mentions {word}", f"提到 {word}"), evidence
            )
    return Verdict("no", NOT_MENTIONED)


def _whole(word: str) -> str:
    word = word.strip()
    # Chinese may wrap between any two characters, and OCR drops the spaces between words.
    inner = "".join(
        r"\s*" if c.isspace() else re.escape(c) + (r"\s*" if c >= "\u2e80" else "") for c in word
    ).removesuffix(r"\s*")
    before = r"(?<![A-Za-z])" if word[0].isascii() and word[0].isalnum() else ""
    after = r"(?![A-Za-z+#])" if word[-1].isascii() else ""
    return f"{before}{inner}{after}"
