"""Which party a clause is against, where its wording leaves no doubt."""

import re

from sheaf.documents.model import Document
from sheaf.fields.pagetext import letters
from sheaf.records.names import find_companies

OPENING_CHARACTERS = 6000  # A contract names its parties at its start.
NAME_CHARACTERS = 250  # From a party's name, past its address, to what it is called from then on.

# 甲方（买方）：名称, and: Name, a company … (the "Supplier").
_ROLE_FIRST = re.compile(
    r"^(?P<role>[\u4e00-\u9fff]{1,4}[方人]|Party [A-D])\s*(?:[（(](?P<also>\w{1,6}[方人])[）)])?"
    r"\s*[:：]\s*(?P<name>[^\n]+)",
    re.MULTILINE,
)
_ROLE_AFTER = re.compile(
    r"[（(][^()（）“\"‘]{0,50}[“\"‘]\s*([^”\"’]{2,30}?)\s*[”\"’][^()（）]{0,40}[）)]"
    r"|\((?:the\s+)?([A-Z][a-z]+)\)(?=[.,;\n]| and)|[（(]以下简称[:：]?(\w{2,8})[）)]"
)
_NOT_A_PARTY = re.compile(r"agreement|contract|date|part(y|ies)$|term|合同|协议", re.IGNORECASE)
_BOTH = re.compile(
    r"\b(?:n?either|each|both|any|no) (?:of the )?part|双方|各方|任何?一方", re.IGNORECASE
)
_RIGHT = (
    r"\s*(?:may\b(?! not| only)|(?:(?:shall|will) (?:have|be)|has|is) (?:the right|entitled)"
    r"|有权|可以?)"
)
# Not "shall be paid" or 应获得, which are duties of the other party.
_DUTY = (
    r"\s*(?:(?:shall|will|must)\b(?! (?:not )?(?:be|have|receive)\b)|may not|agrees|undertakes"
    r"|应(?!当?(?:获|得|收|享))|不得|须|承诺|(?:逾期|违反|违约|未能?按|延迟))"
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
            role = " ".join(next(filter(None, found.groups())).split())
            if not _NOT_A_PARTY.search(role):
                before = opening[max(start, found.start() - NAME_CHARACTERS) : found.start()]
                # The role belongs to the last company that is named before it.
                names = [company.start for company in find_companies(before)]
                parties.append((before[max(names, default=0) :], [role]))
            start = found.end()
        by_role = [roles for _, roles in parties if wanted in map(letters, roles)]
        by_name = [roles for name, roles in parties if wanted and wanted in letters(name)]
        matches = by_role or by_name
        # A name that fits two parties, such as a group's, tells us nothing.
        one_party = all(set(roles) & set(matches[0]) for roles in matches)
        self._ours = {role for roles in matches for role in roles} if one_party else set()
        self._theirs = {r for _, roles in parties if not self._ours & set(roles) for r in roles}

    @property
    def known(self) -> bool:
        return bool(self._ours)

    def favours_us(self, clause: str) -> bool:
        """It gives us a right or them a duty, and does nothing the other way round."""
        clause = " ".join(clause.split())
        ours, theirs = self._ours, self._theirs
        good = _has(ours, _RIGHT, clause) or _has(theirs, _DUTY, clause)
        bad = _has(ours, _DUTY, clause) or _has(theirs, _RIGHT, clause) or _BOTH.search(clause)
        return self.known and good and not bad


def _has(roles: set[str], what: str, clause: str) -> bool:
    return any(re.search(rf"(?<![a-z]){re.escape(role)}{what}", clause, re.I) for role in roles)
