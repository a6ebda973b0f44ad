"""Turn a pasted job description or review policy into criteria that the user can then edit."""

import re
from collections.abc import Iterator
from typing import Any

from sheaf.agents.passages import fenced
from sheaf.agents.spec import MAX_CRITERIA, MAX_TEXT_CHARACTERS, Criterion
from sheaf.errors import SheafError
from sheaf.expressions.rule import Rule
from sheaf.fields.template import Field, Template
from sheaf.llm.cascade import Cascade, Reading
from sheaf.llm.ledger import Account
from sheaf.llm.loose_json import UnreadableError
from sheaf.llm.prompt import Prompt, Turn, object_of

SYSTEM = (
    "Split the text into single criteria that a document either meets or not. Reply in JSON:"
    ' {"criteria": [{"title": "a few words", "rule": …, "question": …, "required": true/false}]}.'
    " Where the listed fields decide it, give a rule in Python, such as work_years >= 3, and a null"
    " question. Otherwise give a null rule and one narrow question, whose yes means that it is met."
    " Use the text's language. Leave out sex, age, marriage, origin and looks."
)
_OPTIONAL = {"type": ["string", "null"]}
_CRITERION = object_of(
    {
        "title": {"type": "string"},
        "rule": _OPTIONAL,
        "question": _OPTIONAL,
        "required": {"type": "boolean"},
    }
)
# These never become criteria by themselves, whatever the text asks.
_PERSONAL = re.compile(
    r"\b(?:sex|gender|(?:fe)?male|aged?|years old|married|marital|religion|race|ethnic\w*|photo)\b"
    r"|性别|男性|女性|限男|限女|男女|年龄|周?岁|婚|育龄|生育|民族|籍贯|户籍|照片|形象|身高",
    re.IGNORECASE,
)
_POINTS = re.compile(r"[\n;；。]|\.\s+(?=[A-Z])")
_BULLET = re.compile(r"^\s*(?:[-*•·●▪]|[(（]?\d{1,2}[.)）、](?!\d)|[一二三四五六七八九十]、)\s*")
_WISH = re.compile(r"prefer|a plus|nice to have|bonus|desirable|优先|加分", re.IGNORECASE)
_DEMAND = re.compile(
    r"\b(?:must|required?|at least|minimum)\b|必须|须|以上|至少|不得", re.IGNORECASE
)
_REFUSAL = re.compile(
    r"\b(?:no|not|never|without|avoid|reject)\b|不得|不接受|不能|不应|禁止|避免", re.IGNORECASE
)
_YEARS = re.compile(
    r"(\d{1,2}|[一二两三四五六七八九十])\s*(?:[-–~至到]\s*\d+\s*)?(?:\+|or more)?\s*(?:years?|年)"
)
_DEGREES = {
    "高中": "高中|中专|high school",
    "大专": "大专|专科|associate|diploma",
    "本科": r"本科|学士|bachelor|\bB\.?Sc?\b",
    "硕士": r"硕士|研究生|master|\bM\.?Sc\b",
    "博士": r"博士|ph\.?d|doctora",
}
_SALARY = re.compile(
    r"(?:salary|pay|budget|薪).*?(?:\d+\s*k?\s*[-–~至到]\s*)?(\d+)\s*k", re.IGNORECASE
)
# In Chinese, a Latin word names a tool. In English, so does a capital inside a sentence.
_TOOL = re.compile(r"(?<![A-Za-z])[A-Z][A-Za-z0-9+#]*(?:[./ ][A-Z][A-Za-z0-9+#]*|\.js)*")
_EITHER = re.compile(r"\bor\b|或|之一|任一", re.IGNORECASE)


async def drafted(text: str, template: Template | None, cascade: Cascade) -> list[Criterion]:
    if not text.strip() or len(text) > MAX_TEXT_CHARACTERS:
        raise SheafError(
            "criteria.length",
            f"Paste a job description or policy of up to {MAX_TEXT_CHARACTERS} characters.",
            f"请粘贴职位描述或审查规则，最多 {MAX_TEXT_CHARACTERS} 个字符。",
        )
    fields = (
        {field.name: field for field in template.fields if not field.helper} if template else {}
    )
    if not cascade:
        return list(_by_wording(text, fields))[:MAX_CRITERIA]
    from sheaf.agents.claims import described

    asked = "\n".join([fenced(text), "Fields:", *map(described, fields.values())])
    schema = object_of({"criteria": {"type": "array", "items": _CRITERION}})
    prompt = Prompt(SYSTEM, (Turn("user", asked),), schema)
    return (await cascade.ask(prompt, lambda said: _read(said, fields), Account())).value


def _read(said: dict[str, Any], fields: dict[str, Field]) -> Reading[list[Criterion]]:
    entries = said["criteria"]
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise UnreadableError('"criteria" must be a list of objects.')
    criteria, complaints = [], []
    for entry in entries[:MAX_CRITERIA]:
        title, rule, question = (str(entry.get(k) or "") for k in ("title", "rule", "question"))
        if _PERSONAL.search(f"{title} {question}"):
            continue
        if rule and (complaint := _unusable(rule, fields)):
            complaints.append(complaint)
            rule, question = "", question or title
        if rule or question:
            how = {"rule": rule} if rule else {"question": _literal(question)}
            required = entry.get("required") is True
            criteria.append(
                Criterion.model_validate({"title": _literal(title), "required": required} | how)
            )
    return criteria, complaints


def _unusable(rule: str, fields: dict[str, Field]) -> str | None:
    try:
        unknown = [name for name in Rule(rule).references if name not in fields]
    except SheafError as error:
        return str(error)
    return f"The rule {rule} names {unknown[0]}, which is not a field." if unknown else None


def _literal(text: str) -> str:
    """Titles and questions are text templates, and these words are not meant as one."""
    return re.sub(r"\{(?=[{%#])", "{ ", text[:2000])


def _by_wording(text: str, fields: dict[str, Field]) -> Iterator[Criterion]:
    """With no model: a rule where the wording is plain, and otherwise a question to edit."""
    lines = [line for line in text.splitlines() if line.strip()]
    listed = [line for line in lines if _BULLET.match(line)]
    for line in listed if len(listed) > 1 else lines:
        for point in _POINTS.split(_BULLET.sub("", line)):
            clauses = re.split(r"([,，])", point)
            if _PERSONAL.search(point):
                point = "".join(c for c in clauses if not _PERSONAL.search(c))
            point = _literal(point.strip(" ,，.\t"))
            if len(point) > 2 and not point.endswith((":", "：")):
                required = bool(_DEMAND.search(point)) and not _WISH.search(point)
                for settings in list(_plain(point, fields)) or [
                    {"title": point, "question": _question(point)}
                ]:
                    yield Criterion.model_validate(settings | {"required": required})


def _plain(point: str, fields: dict[str, Field]) -> Iterator[dict[str, object]]:
    from cn2an import cn2an

    degrees = [level for level, words in _DEGREES.items() if re.search(words, point, re.IGNORECASE)]
    if degrees and "education" in fields:
        levels = list(_DEGREES)
        yield {"title": point, "rule": f"education in {levels[levels.index(degrees[0]) :]}"}
        return
    if (years := _YEARS.search(point)) and "work_years" in fields:
        yield {"title": point, "rule": f"work_years >= {int(cn2an(years[1], 'smart'))}"}
    if (salary := _SALARY.search(point)) and "expected_salary" in fields:
        yield {"title": point, "rule": f"expected_salary <= {salary[1]}"}
        return
    for name, field in fields.items():
        called = [name.replace("_", " "), *field.title.values(), *field.labels]
        words = (word.lower().replace("-", " ") for word in called)
        if field.type == "yesno" and any(word in point.lower().replace("-", " ") for word in words):
            answer = "no" if _REFUSAL.search(point) else "yes"
            yield {"title": point, "rule": f"fields[{name!r}] == {answer!r}"}
    if "skills" in fields and not _REFUSAL.search(point):
        tools = [
            found[0] for found in _TOOL.finditer(point) if found.start() or not point.isascii()
        ]
        for group in [tools] if tools and _EITHER.search(point) else [[tool] for tool in tools]:
            yield {"title": " / ".join(group), "find": group}


def _question(point: str) -> str:
    chinese = any(character >= "\u4e00" for character in point)
    return (
        f"文档是否符合以下要求：{point}？" if chinese else f"Does the document meet this: {point}?"
    )
