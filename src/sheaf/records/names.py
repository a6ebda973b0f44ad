"""Names of companies, schools, places and people, known by their shape."""

import re
from functools import cache
from importlib.resources import files
from typing import Literal, NamedTuple

from sheaf.records.numerals import narrow

NameKind = Literal["company", "school", "person", "place"]


class NameMatch(NamedTuple):
    start: int
    end: int
    kind: NameKind
    value: str


LONGEST_NAME = 90

_NOT_NAME = re.compile(
    r"\b[A-Za-z-]+(?= ?:)|(?i:\b(?:r[eé]sum[eé]|curriculum vitae|cv|personal information)\b)"
)
_SHORT_FORMS = {"limited": "ltd", "incorporated": "inc", "corporation": "corp", "company": "co"}
_HAN = "\u4e00-\u9fff"
_CAPITAL = "A-ZÀ-ÖØ-Þ" + "".join(filter(str.isupper, map(chr, range(0x100, 0x180))))
_WORD = (
    rf"(?:[{_CAPITAL}]|\d+[{_CAPITAL}]|[a-z]{{1,2}}-?[A-Z]|[a-z]+\.com|[ei]-[a-z])"
    r"[\w&'.+!-]{0,30}"
)
# <name> stands for any word of that list in names.txt.
_SOURCES = {
    "latin_form": r"(?<![A-Za-z])(?=[A-Z&adegilmps])(?:<latin_forms>)(?![A-Za-z])",
    "latin_more": r"\.?(?:[ ,]{0,2}(?:& ?)?\(?(?:<latin_forms>)(?![A-Za-z])\)?\.?){0,3}"
    r"(?:(?<![.)])(?<!Inc)(?<!Ltd)(?<!LLC)(?: [A-Z][a-z]+){0,3} (?:Trust|Fund|Bank)\b"
    r"(?!:|(?: [\w]+){0,3},? (?:<latin_forms>)(?![A-Za-z])))?"
    r"(?:(?:(?<=ship)|(?<=rust)|(?<=Fund)) [IVX]{1,4}\b(?:, L\.?P\.?)?)?"
    r"(?:(?<![.)])(?<!Inc)(?<!Ltd)(?<!LLC)"
    r" (?:of|OF)(?: (?!AND|THE\b)[A-Z][A-Za-z]+){1,3}(?=,| \(|$)"
    r"(?:, (?i:incorporated|inc|llc|ltd)\b\.?)?)?",
    "paired_trades": r"(?i:\b(?:<paired_trades>) and (?:<paired_trades>)\b)",
    "small_head": r"(?:(?<=\band )|(?<=between ))(?!its |the )[a-z-]{3,20}(?: [a-z]{2,20})?, $",
    "latin_head": (
        rf"(?<![\w'.-])(?:\d{{1,4}} |\d{{6,8}} )?{_WORD}"
        rf"(?:,? (?:(?:&|\+|of|de|du|van|der|den|la|y|und|et|the) ){{0,2}}"
        rf"(?:{_WORD}|\d{{1,4}}|\([\w .]{{1,24}}\))){{0,7}}"
        r"(?: &| and)?(?:[, ]{0,2}| , )$"
    ),
    "latin_goes_on": rf"[a-zA-Z](?: (?!AND )(?:{_WORD}|\([A-Z][\w .]{{1,24}}\))){{1,3}},? ",
    "and_company": r'Company(?: \((?:the )?"|, an? )',
    "chinese_company": (
        rf"[{_HAN}A-Za-z0-9](?:[{_HAN}A-Za-z0-9·&]|\([{_HAN}]{{2,6}}\)){{1,30}}?"
        rf"(?:<chinese_forms>)(?:(?:股份|有限|责任|控股|集团)*公司)?(?:\((?:有限|特殊普通|普通)合伙\))?"
        rf"(?:[{_HAN}]{{1,8}}?(?:分公司|分行|支行|分店|营业部|分厂))?"
    ),
    "chinese_lead": r"^.*(?:<chinese_leads>)(?=.{5})|^(?:<chinese_openers>)+(?=.{5})",
    "chinese_school": (
        rf"[{_HAN}Xx×]{{2,16}}?(?:大学|学院|专科学校|学校|中学|高中|研究院|研究所|科学院"
        r"|[一二三四五六七八九附]中(?!学)|中专|技校)"
        r"(?:\((?:北京|华东|武汉|深圳|威海|广州|珠海|保定|徐州|苏州)\)"
        rf"|大学|附属(?:高级)?中学|[{_HAN}]{{2,4}}分校|(?<=科学院)[{_HAN}]{{2,10}}研究[所院])?"
    ),
    "not_a_school": rf"[{_HAN}]{{0,6}}?(?:医院|出版社|学报)| (?i:hospital|press|medical cent)",
    "school_lead": r"^.*(?:<school_leads>)(?=.{4})|^[年月日今于在从自和与及]+(?=.{4})",
    "latin_school": (
        r"(?<![\w'.])"
        rf"(?:(?!(?:<degree_words>|<subjects>)\b)[{_CAPITAL}][\w'.&-]{{0,24}} (?:& )?){{0,5}}"
        r"(?i:universi(?:tät|té|teit|tà|dad)(?: (?-i:[A-Z])[\w-]+){0,2}|university|college"
        r"|institute?|polytechnic|academy|school"
        r"|conservatory|(?:hochschule|[ée]cole|politecnico)(?: (?-i:[A-Z])\w+){0,3})\b"
        rf"(?: (?:University|College|Institute)\b)?"
        rf"(?: (?i:of|for|del?|du|di|van|at)(?: the)?"
        r"(?: (?:and |& |of |at |de )?(?!(?:<degree_words>)\b)"
        rf"[{_CAPITAL}][^\W\d][\w'-]{{0,24}}){{1,5}}| (?:London|Dublin|Cork|Berlin|München))?"
        r"(?:(?<=of California)(?:,| -) (?:<campuses>))?"
    ),
    "place": rf"(?<![A-Za-z])(?=[A-Z])(?i:<places>)(?![A-Za-z])|(?=[{_HAN}])(?:<chinese_places>)",
    "chinese_person": (
        rf"(?<![{_HAN}])[{_HAN}](?: {{1,3}}[{_HAN}]){{1,2}}(?![{_HAN}])"
        rf"|(?<![{_HAN}])(?:<surnames>) {{1,3}}(?![男女])[{_HAN}]{{1,2}}(?![{_HAN}:])"
        rf"|(?<![{_HAN}])[{_HAN}]{{2,3}}?"
        rf"(?=的?(?:个人|求职)?[简履]历|[男女]\d*(?![{_HAN}])|同[志学]|性别|年龄|电话|民族)"
        rf"|(?<=我叫|我是|本人|姓名)[{_HAN}]{{2,3}}(?![{_HAN}])"
        rf"|(?!我叫|我是|本人|姓名)(?<![{_HAN}])[{_HAN}·]{{2,}}"
    ),
    "latin_person": (
        rf"(?:(?i:mr|mrs|ms|miss|dr|prof)\.? )?[{_CAPITAL}][^\W\d_]*(?:['.-][^\W\d_]*)*"
        r'(?: [("][A-Z][a-z]+[)"])?'
        rf"(?: (?:(?:van|von|de|der|den|del|da|di|la|le|bin|binti|al) )*"
        rf"[{_CAPITAL}][^\W\d_]*(?:['.-][^\W\d_]*)*){{1,3}}(?:,? (?:Jr|Sr|II|III|IV)\.?)?"
    ),
}


@cache
def _words() -> dict[str, list[str]]:
    text = files("sheaf.records").joinpath("names.txt").read_text(encoding="utf-8")
    lists: dict[str, list[str]] = {}
    for section in re.sub(r"(?m)^#.*\n", "", text).split("\n[")[1:]:
        name, _, body = section.partition("]\n")
        lists[name] = [word for word in re.split(r"[|\n]", body) if word]
    return lists


@cache
def _set(name: str) -> frozenset[str]:
    return frozenset(_words()[name])


@cache
def _pattern(name: str) -> re.Pattern[str]:
    return re.compile(re.sub(r"<([a-z_]+)>", lambda slot: _any_of(slot[1]), _SOURCES[name]))


def _any_of(name: str) -> str:
    words = sorted(_words()[name], key=len, reverse=True)
    if name != "latin_forms":
        return "|".join(map(re.escape, words))
    spellings = dict.fromkeys(form for word in words for form in (word, word.upper()))
    return "|".join(
        re.escape(form).replace(r"\.", r"\." if form.lower() == "a.s." else r"\.? ?")  # Not "as".
        for form in spellings
    )


def find_companies(text: str) -> list[NameMatch]:
    """Names that end in a legal form or a word such as 商行 or Holdings."""
    plain = narrow(text)
    spans = _latin_companies(plain)
    if not text.isascii():
        spans += _trimmed("chinese_company", "chinese_lead", plain)
    return [
        NameMatch(a, b, "company", text[a:b])
        for a, b in sorted(spans)
        if b - a >= 4 and text[a:b] not in _set("not_companies")
    ]


def find_schools(text: str) -> list[NameMatch]:
    plain = narrow(text)
    spans = [m.span() for m in _pattern("latin_school").finditer(plain) if " " in m[0]]
    if not text.isascii():
        spans += _trimmed("chinese_school", "school_lead", plain)
    return [
        NameMatch(a, b, "school", text[a:b])
        for a, b in sorted(spans)
        if text[a:b].lower() not in _set("not_schools")
        and not _pattern("not_a_school").match(plain, b)
    ]


def find_places(text: str) -> list[NameMatch]:
    """Countries, and the states and provinces that have laws of their own."""
    return [
        NameMatch(
            *match.span(),
            "place",
            match[0].title() if match[0].isupper() and len(match[0]) > 6 else match[0],
        )
        for match in _pattern("place").finditer(narrow(text))
    ]


def find_people(text: str, least: float = 0.5) -> list[NameMatch]:
    """Stretches between punctuation, or runs of capitalised words, that could name a person."""
    plain = narrow(text)
    # A label or a title that runs on from a name is no part of it.
    runs = [*_pattern("latin_person").finditer(_NOT_NAME.sub(lambda m: ";" * len(m[0]), plain))]
    if not plain.isascii():
        runs += _pattern("chinese_person").finditer(plain)
    return sorted(
        NameMatch(
            *run.span(), "person", run[0] if run[0][0] < "\u2e80" else run[0].replace(" ", "")
        )
        for run in runs
        if person_likeness(run[0]) >= least
    )


def person_likeness(text: str) -> float:
    """From 0 to 1, for the whole text as a person's name."""
    text = narrow(text).strip()
    if han := re.fullmatch(
        rf"([{_HAN}·]{{2,12}}?)(先生|女士|小姐|老师|经理|医生|师傅)?", text.replace(" ", "")
    ):
        name = han[1]
        if "·" in name:
            return 0.8
        if (
            name in _set("not_people")
            or name[-2:] in _set("not_people")
            or name[-1] in _set("not_name_ends")
        ):
            return 0.1
        if name[:2] in _set("surnames") and len(name) <= 4:
            return 0.95
        if name[0] in _set("surnames"):
            return {2: 0.8, 3: 0.9, 4: 0.4}.get(len(name), 0.0)
        return 0.3 if len(name) <= 3 else 0.0
    if not _pattern("latin_person").fullmatch(text) or _pattern("latin_form").search(text, 3):
        return 0.0
    words = re.findall(r"[^\W\d_]+", text.lower())
    common = [word for word in words if {word, word.removesuffix("s")} & _set("not_people")]
    if common and not (common == words[-1:] and words[-1] in _set("also_surnames")):
        return 0.1
    titled = words[0] in ("mr", "mrs", "ms", "miss", "dr", "prof") or any(
        len(w) == 1 for w in words
    )
    if titled or words[0] in _set("given_names"):
        return 0.9
    return 0.45 if common else 0.6  # "Deshawn Price", but also "List Price".


def company_likeness(text: str) -> float:
    """From 0 to 1, for the whole text as an organisation's name."""
    text = text.strip()
    if found := find_companies(text):
        return 1.0 if found[0].end - found[0].start >= 0.8 * len(text) else 0.7
    if len(text) > 60 or sum(map(str.isdecimal, text)) > 4:
        return 0.0
    words = re.findall(r"[^\W\d_]+", text.lower())
    if len(words) > 1 and any(word in _set("trade_words") for word in words):
        return 0.7
    if len(text) >= 4 and text.endswith(tuple(_words()["chinese_trades"])):
        return 0.7
    return 0.3 if text[:1].isupper() else 0.0


def is_full_name(name: str) -> bool:
    """It ends in a legal form, so a longer name is another company's."""
    return bool(
        re.search(r"(?i:\b(?:inc|corp|co|ltd|llc|lp|plc|gmbh)|limited|corporation|公司)\W*$", name)
    )


def company_key(name: str) -> str:
    """What spellings of one name share: "ACME Corporation" and "Acme Corp." are one company."""
    words = re.findall(r"[^\W_]+|(?<=\d)\.(?=\d)", narrow(name).lower())
    return "".join(_SHORT_FORMS.get(word, word) for word in words) or name


def _latin_companies(text: str) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    # The "and" of "Oil and Gas" parts no two names.
    text = _pattern("paired_trades").sub(lambda pair: pair[0].replace(" ", "_"), text)
    for form in _pattern("latin_form").finditer(text):
        floor = spans[-1][1] if spans else 0
        if form.start() < floor:
            continue
        if spans and _pattern("latin_goes_on").fullmatch(text, floor - 1, form.start()):
            start: int | None = spans.pop()[0]  # As in "Acme Group Technologies Ltd".
        else:
            start = _latin_start(text, max(floor, form.start() - LONGEST_NAME), form.start())
        more = _pattern("latin_more").match(text, form.start() + len(form[0].rstrip()))
        if start is not None and more:
            spans.append((start, more.start() + len(more[0].rstrip())))
    return spans


def _latin_start(text: str, floor: int, form: int) -> int | None:
    """Where the capitalised words before a legal form begin."""
    head = _pattern("latin_head").search(text, floor, form)
    if head is None:
        small = _pattern("small_head").search(text, floor, form)
        return small.start() if small and text.startswith(("Inc", "inc", "LLC"), form) else None
    start = head.start()
    for word in re.finditer(r"\S+ ", head[0]):
        rest = head[0][word.end() :]
        ends_sentence = re.fullmatch(r"[A-Za-z]{5,}\. ", word[0]) and rest
        ends_name = word[0].endswith(", ") and rest and "&" not in rest  # But "Ash, Bell & Co".
        if word[0] == "and " and not rest and _pattern("and_company").match(text, form):
            break  # As in "Ash Bell and Company, an Ohio corporation".
        describes = word[0] == "A " and word.start()  # As in "Acme A Texas Corporation".
        if (
            ends_sentence
            or ends_name
            or describes
            or word[0].strip(" ,.").lower() in _set("not_in_companies")
        ):
            start = head.start() + word.end()
    name = text[start:form].strip().lower()
    generic = name in _set("not_companies") or _pattern("place").fullmatch(text[start:form].strip())
    return start if name and not (generic and text[form] in "Cc") and name != "the" else None


def _trimmed(name: str, lead: str, text: str) -> list[tuple[int, int]]:
    """Chinese has no spaces, so a match takes in the words before the name: cut those off."""
    spans = []
    for match in _pattern(name).finditer(text):
        before = _pattern(lead).match(match[0])
        spans.append((match.start() + (before.end() if before else 0), match.end()))
    return spans
