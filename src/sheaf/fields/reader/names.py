"""Where in a piece of text the name of a company or a person could stand."""

import re
from functools import lru_cache

from sheaf.fields.reader import words
from sheaf.fields.reader.labels import is_role
from sheaf.fields.reader.parts import parts_of, width
from sheaf.fields.vocabulary.matcher import is_label
from sheaf.records import names

LONGEST_NAME = 90
SENTENCE = 60  # Characters.
A_COMPANY = 0.7  # The likeness of a name with a legal form or a trade's word in it.

_LEAD = re.compile(
    rf"(?:{words.SALUTATION.pattern})|(?:herrn?|frau|de heer|mevrouw|firma|m/s\.?|messrs\.?) |/s/ ?"
    r"|(?:your )?(?:receipt|invoice|bill) from "
    r"|(?:copyright )?© ?(?:\d{4} )?|[-*= ]+",
    re.IGNORECASE,
)
_TAIL = re.compile(
    # A registration number, an aside, an address, a form of address, a job title.
    r" ?[(（]?(?i:\b(?:co\.? ?)?(?:no|reg)\.?:? ?)?\b[A-Z]{0,2}\d{5,}(?:-?[A-Z]\b|[)）]).*$"
    r"|(?<=[\u3400-\u9fff)）])(?: +[\d(（]|[(（](?:以下|下称|简称)|[，。]).*$"
    r"|(?<=^[\u3400-\u9fff]{2})[(（]\w+[)）]$|(?<=^[\u3400-\u9fff]{3})[(（]\w+[)）]$"
    r"|(?<=[\u3400-\u9fff]{2}) +[(（]?已?(?:同意|通过|批准|审批|签收|确认).*$"
    r"|(?<=\w{3})(?:, | - )[^,]*\d.*$"
    r"|(?<=[\u3400-\u9fff]{2}) ?(?:先生|女士|同志|同学|小姐)(?:/女士)?$"
    r"|(?<=[a-z]), (?:[A-Z][a-z]+ ){0,2}(?:Manager|Officer|Partner|President|Counsel|C[EFO]O"
    r"|Director|Agent|Coordinator|[Dd]esk)$|(?<=[a-z]), (?:Head|Director|VP) of .*$"
    r"| \((?:the |hereinafter |[\"“]).*$"
)
_LEGAL_FORMS = re.compile(
    r"(?:\S+ )??(?:\W*\b(?:co|m|sdn|bhd|ltd|limited|inc|llc|llp|gmbh|kg|plc|pty|pte|pvt|corp"
    r"|corporation|company|[bn]\.?v|s\.?[al]|a\.g)\b)+\W*",
    re.IGNORECASE,
)
_OWN_WORDS = re.compile(r"(?:[^\W\d][\w'&.()-]*(?: |$)){0,3}")
_PLACE = re.compile(r"(?: ?\([A-Z][\w ]{0,12}\)| [A-ZÄÖÜ][^\W\d]*\.?| bhd| ltd){0,4}\.?")

_NO_NAME = re.compile(
    r"[壹贰叁肆伍陆柒捌玖拾佰仟][元圆万]|\d[.,]\d\d|\d{4}|[#=<>]"
    r"|\b[a-z]{3,}[.!?]$|(?: [a-z]+){4}|[，。]"
    r"|^\w{2,5}(?<![油务电气])站$"  # A ticket names two stations, and neither sold it.
    r"|(?i:damen und herren|sir or madam|sirs?$|^add?ress?e?\b|(?:details|information)$"
    r"|^herrn?$|^frau$|\b(?:no|nr)\.?$"
    r"|^summary$|^certificate of|statement$|\w (?:to|by|for|from|of)$)|^Total [a-z]"
)
_MISREAD = re.compile(
    r"(?<= )(?:[058][A-Z]{2,}|5/B|[A-Z]+[058][A-Z]+|[A-Z]0\.)(?= |$)|^[A-Z]{2,}[058][A-Z]+"
)
_LETTERS_FOR_DIGITS = str.maketrans("058", "OSB")
_FRENCH_TAIL = re.compile(r"(?: (?:de la|des?|du|et) [A-ZÀ-Ý][\w'-]+){1,2}")
_FULL_STOP = re.compile(r"(?<=[a-z]{3})(?<!Prof)\.(?= |$)")
_OUR_OWN = ("我公司", "本公司", "贵公司", "该公司", "你公司", "我厂", "我院")
_VERB = re.compile(
    r"(?:兹[受有由向收]到?|[送转提移]交|[发运送寄]往|交付给?|委托|收到|感谢)(?=\w{6})"
)
_PARTNER = re.compile(r"\b[A-Z][a-z]+ & $")
_A_REGION = re.compile(r", Co\. [A-Z][a-z]+(?:$|,)|.. SA \d{4}$")
_BEFORE_A_PERSON = re.compile(
    r"证明|兹有|委托|授予|授权|聘请|患者|员工|学生|学员|同意|本人|(?:[人员]|[程医律老]师|师傅|经理|主管|医生|代表|顾问|助理|联系)[为是]?|[由向]"
)
_AFTER_A_PERSON = re.compile(
    r"[（(，,。、于系在因自为]|同志|先生|女士|同学|负责|联系|现场|进行|签|到|前往|已|借|担任|$"
)
_SPEAKS_OF = re.compile(r"，|^(?:兹证明|兹有|本人)")
_TITLED = re.compile(r"同志|先生|女士|同学|[（(，,][男女][，,)）]")
_SPEAKS = re.compile(
    r"(?i)\b(?:to|for|by|from|of|at|with|is|an|von|aan|par|de la part|thank\w*|welcome)\b"
)

company_likeness = lru_cache(maxsize=4096)(names.company_likeness)


def name_likeness(text: str, shape: str) -> float:
    if shape == "person":
        return names.person_likeness(text)
    company = company_likeness(text)
    if shape == "company" or company >= A_COMPANY:
        return company
    return max(company, 0.6 * names.person_likeness(text))


@lru_cache(maxsize=4096)
def name_spans(text: str) -> tuple[tuple[int, int], ...]:
    """The companies in it; or all of it, less what people write around a name."""
    if len(text) < 2 or not words.LETTER.search(text):
        return ()
    bare = _TAIL.sub("", words.SEAL.sub("", text) if text[-1] in ")）" else text).rstrip(" ,-*=")
    start, end = lead.end() if (lead := _LEAD.match(bare)) else 0, len(bare)
    companies = names.find_companies(text) if len(text) > 3 else []
    if end < 4 < len(text) and names.person_likeness(bare) >= 0.8 and text[end] in "(（":
        return ((0, end),) if text[-1] in ")）" else tuple((c.start, c.end) for c in companies)
    companies = [c._replace(start=_start_of(text, c.start)) for c in companies]
    companies = [c for c in companies if not _A_REGION.match(text, max(0, c.end - 5))]
    people = _people_in(text) if width(text) > SENTENCE or _SPEAKS_OF.search(text) else ()
    companies = [c for c in companies if not text.endswith(_OUR_OWN, 0, c.end)]
    if people and (len(companies) != 1 or companies[0].end - companies[0].start < len(text) / 2):
        apart = [p for p in people if not any(c.start < p[1] and p[0] < c.end for c in companies)]
        return tuple(sorted([*apart, *((c.start, c.end) for c in companies)]))
    if len(companies) == 2 and companies[1].start - companies[0].end < 2 and text.isascii():
        companies = [companies[0]._replace(end=companies[1].end)]
    if not companies:
        fits = start < end - 1 and width(bare) <= LONGEST_NAME and not words.NOTHING.fullmatch(bare)
        fits = (
            fits
            and text.startswith(bare)
            and not _NO_NAME.search(bare[start:])
            and not words.DEPARTMENT.search(bare)
        )
        return ((start, end),) if fits and not is_label(bare[start:]) else ()
    first = companies[0]
    before, after = text[start : first.start], text[first.end : end]
    # "bei Spiel GmbH" and "Kunden AG Mitte" are longer than their shape shows.
    own = _OWN_WORDS.fullmatch(before) and _PLACE.fullmatch(after) and before.isascii()
    if (
        own
        and len(companies) == 1
        and not is_role(before)
        and not is_label(after)
        and not _SPEAKS.search(before)
    ):
        return ((min(start, first.start), max(end, first.end)),)
    return tuple((c.start, _end_of(text, c.start, c.end)) for c in companies)


def _start_of(text: str, start: int) -> int:
    if verb := _VERB.match(text, start):
        return verb.end()
    partner = _PARTNER.search(text, max(0, start - 30), start)
    return partner.start() if partner else start


def _end_of(text: str, start: int, end: int) -> int:
    """A name that starts with its legal form goes on past its small words."""
    if text.endswith(", as", start, end):  # The English word, not the Norwegian legal form.
        return end - len(", as")
    more = _FRENCH_TAIL.match(text, end) if text.startswith(("SA", "SCI", "EURL"), start) else None
    return more.end() if more else end


def is_mere_lead(text: str) -> bool:
    return bool(_LEAD.fullmatch(text))


def _people_in(text: str) -> tuple[tuple[int, int], ...]:
    """In a sentence."""
    if not words.HAN.search(text):
        people = names.find_people(_FULL_STOP.sub(";", text))
        return tuple((p.start, p.end) for p in people if p.start)
    spans = []
    for match in _BEFORE_A_PERSON.finditer(text):
        sizes = (n for n in (3, 2) if _AFTER_A_PERSON.match(text, match.end() + n))
        spans += [(match.end(), match.end() + size) for size in sizes][-1:]
    for match in _TITLED.finditer(text):
        spans += [(match.start() - size, match.start()) for size in (3, 2) if match.start() >= size]
    likely = {
        end: (start, end)
        for start, end in reversed(spans)
        if names.person_likeness(text[start:end]) >= 0.8
    }
    return tuple(sorted(likely.values()))


def mended_name(name: str) -> str:
    """OCR puts digits for letters: "SDN 8HD", "C0."."""
    return _MISREAD.sub(lambda word: word[0].translate(_LETTERS_FOR_DIGITS), name)


def rest_of_name(first: str, second: str) -> int:
    """How much of the next line is needed to make the first a company's whole name."""
    rest = _TAIL.sub("", second)
    if (
        not rest
        or len(rest) > 45
        or words.DIGIT.search(rest)
        or company_likeness(first) > A_COMPANY
    ):
        return 0
    if words.HAN.search(rest):
        goes_on = len(rest) <= 6 and rest.endswith(("司", "厂", "中心", "店")) and len(first) > 7
    elif parts_of(second)[0].colon or words.DIGIT.search(first[3:]):
        goes_on = False
    else:
        joined = first.endswith(("&", " and", " of")) or rest.startswith("&")
        repeats = rest.split()[0].casefold() in first.casefold().split()
        goes_on = joined or (
            bool(_LEGAL_FORMS.fullmatch(rest)) and not repeats and _lacks_a_name(rest)
        )
    return len(rest) if goes_on else 0


def _lacks_a_name(rest: str) -> bool:
    """ "Services Ltd" cannot stand alone, but "Acme Ltd" can."""
    head = rest.split()[0]
    return (
        bool(_LEGAL_FORMS.fullmatch(f"x {head}")) or company_likeness(f"Acme {head}") >= A_COMPANY
    )
