"""What a piece of text looks like: a figure, a list marker, a caption, a label."""

import re

_WIDE = "\u2e80-\u9fff\uf900-\ufaff"
_NUMERAL = "[一二三四五六七八九十百零〇]+"
_BULLETS = "•●○◦▪■□◆◇►▶➢➤✓✔·‣⁃∙\ue000-\uf8ff"

FIGURE = re.compile(
    r"[-–−+±<>≤≥~(\[$€£¥￥ ]*(?:[A-Z]{2,3}\$? )?[.,]?\d[\d.,'’ %‰$€£()\[\]/:–−+±-]*"
    r"(?:[*†‡§¶]+|[a-z元]|万元?| ?[A-Z]{3}| CR)?"
)
NIL = re.compile(r"[-–—−†‡#*.…/]{1,3}|\(?[nN]\.?/?[aA]\.?\)?")
YEAR = re.compile(r"(?:19|20)\d\d(?:[-–/]\d{2,4})?\D?")
GROUPED = re.compile(r"[-(]?\d{1,3}(?:(?:,\d{3})+(?:\.\d+)?|\.\d+)[%)]?")
DATE_OR_CODE = re.compile(r"\d+([-./])\d+\1\d+|\d{6,}(?:-\d+)?")
SPREAD_TOTAL = re.compile(r"[合小总共][计計]")
CURRENCY = re.compile(r"[$€£¥￥]")
SUFFIX = re.compile(r"[%€]|\*{1,3}")
BULLET = re.compile(f"[{_BULLETS}]")
MARKER = re.compile(
    rf"[{_BULLETS}*–—-]|[(（]?(?:\d{{1,2}}|[a-zA-Z]|[ivxIVX]{{1,5}}|{_NUMERAL})[.)）、．]"
    r"|\d{1,2}(?:\.\d{1,2})+\.?|\[\d{1,3}\]|[①-⑳]"
)
LIST_ITEM = re.compile(
    rf"[{_BULLETS}①-⑳]|[*–-] |\(?(?:\d{{1,2}}|[a-z]|[ivx]{{1,5}})[.)] (?!\w{{1,3}}\.)|\([A-Z]\) "
    rf"|[(（](?:\d{{1,2}}|{_NUMERAL})[)）]|\d{{1,2}}[、．）]|\d{{1,2}}\.[{_WIDE}]"
)
SECTION = re.compile(
    rf"第(?:{_NUMERAL}| ?\d+ ?)[章节条部]|{_NUMERAL}、|\d{{1,2}}(?:\.\d{{1,2}})+\.? \D"
)
CAPTION = re.compile(
    r"(?i:table|tab\.|tabelle|tableau|exhibit|figure|fig\.|chart|graph)\s*[A-Z]{0,3}[-.]?[\dIVX]+"
    rf"(?![a-z]{{2}})|[附续]?[表图] ?(?:\d|{_NUMERAL})"
)
TABLE_CAPTION = re.compile(r"(?i:tab)|[附续]?表")
FIGURE_CAPTION = re.compile(r"(?i:fig|chart|graph)|图")
NOTE = re.compile(
    r"(?i:(?:other |data )?(?:sources?|notes?|abbreviations?))\s*[:.]|(?:注|资料来源)\d?[:：]"
)
CONTINUED = re.compile(
    r"(?i)\bcont(?:inued|'d|\.)|\b(?:carried|brought) (?:forward|over)|续|[接承][上前下]页"
)
LABEL = re.compile(r"[^\d:：]{2,}[:：]")
# One character of a label that was spread out, with what may cling to it.
SPREAD_END = re.compile(rf"(?:^|[、/ ])[{_WIDE}]$")
SPREAD_START = re.compile(rf"[{_WIDE}](?:$|[、/:：（( ])")
_OPEN_END = re.compile(r"(?:[,，、/&(（]|\w[-–]|\b(?:and|or|of|the|for|in|to|with|by|on|from))$")


def is_wide(character: str) -> bool:
    return character >= "\u2e80"


def runs_on(before: str, after: str) -> bool:
    """Whether the wording alone shows that `after` is the rest of `before`."""
    if after[0].islower() and not LIST_ITEM.match(after):
        return True
    return before.count("(") > before.count(")") or _OPEN_END.search(before[-6:]) is not None
