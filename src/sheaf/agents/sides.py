"""Which party a clause speaks of, where its wording leaves no doubt."""

import re
from typing import Literal

from sheaf.documents.model import Document
from sheaf.fields.pagetext import letters

OPENING_CHARACTERS = 6000  # A contract names its parties at its start.
NAME_CHARACTERS = 250  # From a party's name, past its address, to what it is called from then on.

# 甲方（买方）：名称, and: Name, a company … (the "Supplier").
_ROLE_FIRST = re.compile(
    r"^(?P<role>[\u4e00-\u9fff]{1,4}[方人]|Party [A-D])\s*(?:[（(](?P<also>[^）)\n]{1,12})[）)])?"
    r"\s*[:：]\s*(?P<name>[^\n]+)",
    re.MULTILINE,
)
_ROLE_AFTER = re.compile(
    r"[（(][^()（）“\"]{0,50}[“\"]\s*(?P<role>[^”\"\n]{2,30}?)\s*[”\"][^()（）]{0,40}[）)]"
)
_NOT_A_PARTY = re.compile(r"agreement|contract|date|part(y|ies)$|term|合同|协议", re.IGNORECASE)
_BOTH = re.compile(
    r"\b(?:n?either|each|both|any|no) (?:of the )?part|双方|各方|任何?一方", re.IGNORECASE
)
_ACTS = (
    r"\s*(?:(?:shall|will|may|must|agrees|undertakes|has the right)\b|应|不得|有权|可以?|须|承诺)"
)


class Sides:
    """Our side is given by name or by role. Each party also goes by what the contract calls it."""

    def __init__(self, document: Document, ours: str) -> None:
        opening, wanted = document.text[:OPENING_CHARACTERS], letters(ours)
        parties = [
            (found["name"], [role for role in (found["role"], found["also"]) if role])
            for found in _ROLE_FIRST.finditer(opening)
        ]
        start = 0
        for found in _ROLE_AFTER.finditer(opening):
            if not _NOT_A_PARTY.search(found["role"]):
                before = opening[max(start, found.start() - NAME_CHARACTERS) : found.start()]
                parties.append((before, [found["role"]]))
            start = found.end()
        by_role = [roles for _, roles in parties if wanted in map(letters, roles)]
        by_name = [roles for name, roles in parties if wanted and wanted in letters(name)]
        matches = by_role or by_name
        # A name that fits two parties, such as a group's, tells us nothing.
        self._ours = set(matches[0]) if len({roles[0] for roles in matches}) == 1 else set()
        self._theirs = {r for _, roles in parties if not self._ours & set(roles) for r in roles}

    @property
    def known(self) -> bool:
        return bool(self._ours)

    def subject(self, clause: str) -> Literal["us", "them"] | None:
        clause = " ".join(clause.split())
        if not self._ours or _BOTH.search(clause):
            return None
        us, them = _acts(self._ours, clause), _acts(self._theirs, clause)
        return None if us == them else "us" if us else "them"


def _acts(roles: set[str], clause: str) -> bool:
    return any(re.search(re.escape(role) + _ACTS, clause, re.IGNORECASE) for role in roles)
