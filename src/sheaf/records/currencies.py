"""Currencies by symbol, code and name."""

import re
from typing import NamedTuple

from sheaf.records.numerals import narrow

# The first spelling is the ISO code. Codes that are also English words (ALL, TRY, PEN) are left
# out or named otherwise. A bare $ or ¥ goes to its commonest user; `symbol` lets a caller doubt it.
_SPELLINGS = (
    "CNY|RMB|CN¥|RMB¥|¥|人民币|人民幣|元|圆|圓|yuan|renminbi",
    "USD|US$|U.S.$|US $|$|美元|美金|us dollars|u.s. dollars|united states dollars|dollars|dollar",
    "EUR|€|欧元|歐元|euros|euro",
    "GBP|£|英镑|英鎊|pounds sterling|sterling",
    "JPY|JP¥|円|日元|日圆|yen",
    "HKD|HK$|港币|港元|港幣|hong kong dollars",
    "TWD|NTD|NT$|新台币|新臺幣|新台幣",
    "SGD|S$|SG$|新加坡元|singapore dollars",
    "AUD|A$|AU$|澳元|australian dollars",
    "CAD|C$|CA$|CDN$|加元|canadian dollars",
    "NZD|NZ$|新西兰元|new zealand dollars",
    "CHF|SFr.|瑞士法郎|swiss francs",
    "INR|₹|Rs.|Rs|卢比|rupees",
    "MYR|RM|林吉特|ringgit malaysia|ringgit",
    "KRW|₩|韩元",
    "THB|฿|泰铢|baht",
    "IDR|Rp|rupiah",
    "PHP|₱",
    "VND|₫|越南盾",
    "RUB|₽|卢布",
    "BRL|R$",
    "MXN|MX$",
    "PLN|zł",
    "CZK|Kč",
    "ILS|₪",
    "NGN|₦",
    "UAH|₴",
    "TRY|₺",
    *["SEK", "NOK", "DKK", "HUF", "RON", "BGN", "ZAR", "AED", "SAR", "QAR", "EGP", "KES", "PKR"],
    *["ARS", "CLP", "COP", "MOP", "BDT", "LKR", "ISK"],
)
CODES = {s.lower(): row[:3] for row in _SPELLINGS for s in row.split("|")}
_ENGLISH_WORDS = {"TRY", "COP", "MOP", "RON", "RUB", "PHP", "CAD"}  # Money only beside a figure.


def _source(spelling: str) -> str:
    return re.escape(spelling) + ("(?![A-Za-z])" if spelling[-1].isalpha() else "")


_ALL = sorted((s for row in _SPELLINGS for s in row.split("|")), key=len, reverse=True)
_SIGNS = "|".join(re.escape(s) for s in _ALL if not "A" <= s[0].upper() <= "Z")
_CODES = "|".join(_source(s) for s in _ALL if "A" <= s[0] <= "Z")
_NAMES = "|".join(_source(s) for s in _ALL if "a" <= s[0] <= "z")
CURRENCY = f"(?:(?<![A-Za-z])(?:{_CODES}|(?i:{_NAMES}))|{_SIGNS})"
_CURRENCY = re.compile(CURRENCY)
_FIGURE_BEFORE = re.compile(r"(?:[\d(:/万千]|单位|币种) ?$")


class CurrencyMatch(NamedTuple):
    start: int
    end: int
    code: str
    symbol: str


def find_currencies(text: str) -> list[CurrencyMatch]:
    text = narrow(text)
    return [
        CurrencyMatch(match.start(), match.end(), CODES[match[0].lower()], match[0])
        for match in _CURRENCY.finditer(text)
        if _means_money(text, match)
    ]


def _means_money(text: str, match: re.Match[str]) -> bool:
    """元 is also in 单元 and in names, and PHP is also a skill."""
    if match[0] not in _ENGLISH_WORDS and match[0] not in "元圆圓":
        return True
    before, after = text[max(0, match.start() - 3) : match.start()], text[match.end() :][:2]
    if match[0] in "元圆圓":
        return bool(_FIGURE_BEFORE.search(before)) or after[:1] in ("整", "正")
    return after.strip()[:1].isdecimal() or before.strip()[-1:].isdecimal() or len(text) <= 16
