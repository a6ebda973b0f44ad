"""A template: the fields to read from one kind of document, and what is known about them."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    StringConstraints,
    ValidationError,
    model_validator,
)
from pydantic import Field as Setting

from sheaf.errors import Language, SheafError
from sheaf.fields.prose.spec import Prose, Sections
from sheaf.fields.template_errors import TemplateError, explain
from sheaf.fields.vocabulary.concepts import vocabulary
from sheaf.records.schema import Column, Schema
from sheaf.records.value import Kind

MAX_FIELDS = 200
ITEM = "items."  # How a check names a column of the line items.

Type = Literal["string", "identifier", "number", "date", "enum", "yesno", "list"]
Shape = Literal[
    "amount", "number", "percent", "identifier", "company", "person", "party", "place", "address",
    "phone", "email", "tax_id", "account", "currency", "text",
]  # fmt: skip
Trait = Literal["letterhead", "addressee", "signature", "title", "first", "last", "largest", "sum"]

_KINDS: dict[Type, Kind] = {
    "string": Kind.TEXT,
    "identifier": Kind.IDENTIFIER,
    "number": Kind.NUMBER,
    "date": Kind.DATE,
    "enum": Kind.CHOICE,
    "yesno": Kind.YESNO,
    "list": Kind.LIST,
}
_OTHER_TYPE_NAMES = {
    name: type_
    for type_, names in {
        "string": "text str 文本 字符串",
        "identifier": "id 编号",
        "number": "integer int float decimal amount money 数字 数值 金额",
        "date": "日期",
        "enum": "choice select 枚举 选项",
        "yesno": "boolean bool yes/no 是否",
        "list": "array 列表",
    }.items()
    for name in names.split()
}
_CODE_SHAPES = ("identifier", "tax_id", "account", "phone")


def _usual_type(name: object) -> object:
    if isinstance(name, str):
        name = name.strip().lower()
        return _OTHER_TYPE_NAMES.get(name, name)
    return name


def _compiles(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise TemplateError(
            "template.pattern",
            f"The pattern {pattern} is not a regular expression ({error}). Correct or remove it.",
            f"模式 {pattern} 不是有效的正则表达式（{error}）。请更正或删除。",
        ) from error
    return pattern


Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Pattern = Annotated[str, StringConstraints(max_length=2000), AfterValidator(_compiles)]
Words = Annotated[
    tuple[Name, ...],
    BeforeValidator(lambda given: [given] if isinstance(given, str) else given or ()),
    Setting(max_length=1000),
]


class _Part(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", coerce_numbers_to_str=True, populate_by_name=True
    )


class Field(_Part):
    """One column. Only `name` is needed; docs/templates.md explains the rest."""

    name: Name
    type: Annotated[Type, BeforeValidator(_usual_type)] = "string"
    desc: str = Setting("", max_length=2000, validation_alias=AliasChoices("desc", "description"))
    options: Words = ()
    title: dict[Language, str] = {}

    concepts: Words = ()  # Ids in the shared vocabulary, best first.
    labels: Words = ()
    weak_labels: Words = ()  # Taken only when nothing better is on the page.
    avoid: Words = ()
    labels_when: dict[str, Words] = {}  # Preferred if a choice was read so: "direction=in".
    under: Words = ()  # Headings of the part of the page that holds the value.
    shape: Shape | None = None
    pattern: Pattern | None = None
    where: dict[Trait, float] = {}  # How strongly a place on the page suggests this field.
    near: Name | None = None  # It belongs with that field, as a tax number with its company.
    differs_from: Words = ()
    cues: dict[str, Words] = {}  # By option, the words that imply it; earlier options win ties.
    scale: float = Setting(1, gt=0)  # 1000 gives the number in thousands.
    adds_up: bool = False  # Printed in parts, as tax is; or a column whose total row is its sum.
    prose: Prose | None = None

    required: bool = False  # Such documents always state it, so its absence is flagged.
    rare: bool = False  # Most such documents lack it, so only a clear label gives it.
    absent_from: Words = ()  # Titles of the documents that do not state it, though most do.
    helper: bool = False  # It is read for checks or other fields, and gets no column.
    past: bool = False  # A date that cannot lie in the future.
    derive: str | None = Setting(None, max_length=500)  # A sum or product of other fields.
    exact: Words = ()  # Standard names in embedded XML and codes.
    currency: Name | None = None
    links: Name | None = None  # Its value names another row, by that field.

    @model_validator(mode="after")
    def _has_its_options(self) -> Self:
        if self.type == "enum" and not self.options and self.shape != "currency":
            raise TemplateError(
                "template.options",
                f'The field {self.name} is an enum with no choices. List them under "options".',
                f'字段 {self.name} 是枚举，但没有选项。请在 "options" 中列出。',
            )
        return self

    @model_validator(mode="after")
    def _has_known_concepts(self) -> Self:
        for concept in self.concepts:
            if concept not in vocabulary().concepts:
                raise TemplateError(
                    "template.concept",
                    f'The field {self.name} names {concept}, which is no concept. Use "labels".',
                    f'字段 {self.name} 中的 {concept} 不在词表中。请改用 "labels"。',
                )
        return self

    @property
    def kind(self) -> Kind:
        if self.type == "string" and self.options:
            return Kind.CHOICE
        if self.type == "string" and self.shape in _CODE_SHAPES:
            return Kind.IDENTIFIER
        return _KINDS[self.type]

    def called(self, language: Language) -> str:
        return self.title.get(language, self.name)

    def column(self) -> Column:
        return Column(self.name, self.kind, self.title, self.options, self.currency)


class Check(_Part):
    """`sum` and `product`: `of` gives one of `equals`, perhaps with some of `adjust` added or
    taken off. `words`: an amount in words agrees with `of`. `order`: `of` never decreases."""

    check: Literal["sum", "product", "words", "order"]
    of: Words = Setting(min_length=1, max_length=8)
    equals: Words = ()
    adjust: Words = Setting((), max_length=5)
    tolerance: float = Setting(0.02, ge=0)

    @model_validator(mode="after")
    def _has_a_result(self) -> Self:
        if self.check in ("sum", "product") and not self.equals:
            raise TemplateError(
                "template.check",
                f'The {self.check} check of {", ".join(self.of)} needs "equals". Name a field.',
                f'{"、".join(self.of)} 的 {self.check} 校验缺少 "equals"。请指定字段。',
            )
        return self

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.of, *self.equals, *self.adjust)


class Negative(_Part):
    """A document with one of these `titles`, such as a credit note, has negative `fields`."""

    titles: Words
    fields: Words


class Template(_Part):
    name: Name = Setting(
        "template",
        validation_alias=AliasChoices("template_name", "name"),
        serialization_alias="template_name",
    )
    title: dict[Language, str] = {}
    desc: str = Setting("", max_length=2000, validation_alias=AliasChoices("desc", "description"))
    fields: tuple[Field, ...] = Setting(min_length=1, max_length=MAX_FIELDS)
    items: tuple[Field, ...] = Setting((), max_length=MAX_FIELDS)
    checks: tuple[Check, ...] = Setting((), max_length=MAX_FIELDS)
    key: Words = ()
    same: Words = ()
    titles: Words = ()  # What such documents call themselves.
    other_titles: Words = ()  # What documents that should be set aside call themselves.
    negative: Negative | None = None
    sections: Sections = {}

    @classmethod
    def of(cls, data: object, source: str = "The template") -> Self:
        """From parsed JSON. A fault is a `TemplateError` that names `source` and the field."""
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise explain(error, data, source) from error
        except SheafError as error:
            raise TemplateError.of(error.message.about(source)) from error

    def to_json(self) -> str:
        return self.model_dump_json(by_alias=True, exclude_defaults=True, indent=2)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.to_json().encode()).hexdigest()

    @cached_property
    def by_name(self) -> dict[str, Field]:
        """Every field, with the line items' columns under "items.NAME"."""
        return {f.name: f for f in self.fields} | {ITEM + f.name: f for f in self.items}

    def schema(self) -> Schema:  # type: ignore[override]
        return Schema(
            columns=tuple(field.column() for field in self.fields if not field.helper),
            items=tuple(field.column() for field in self.items if not field.helper),
            key=self.key,
            same=self.same,
            links={field.name: field.links for field in self.fields if field.links},
            template=self.name,
        )

    @model_validator(mode="after")
    def _names_are_sound(self) -> Self:
        for group in (self.fields, self.items):
            for name, count in Counter(field.name for field in group).items():
                if count > 1:
                    raise TemplateError(
                        "template.twice",
                        f"Two fields are named {name}. Rename or remove one.",
                        f"有两个字段都叫 {name}。请重命名或删除其中一个。",
                    )
        for place, name, kinds in self._references():
            field = self.by_name.get(name)
            if field is None:
                raise TemplateError(
                    "template.unknown_field",
                    f'"{place}" names {name}, which is not a field. Add it or correct the name.',
                    f'"{place}" 中的 {name} 不是字段。请添加该字段或更正名称。',
                )
            if kinds and field.kind not in kinds:
                raise TemplateError(
                    "template.wrong_type",
                    f'"{place}" cannot compute with {name}, a {field.type}. Change its type.',
                    f'"{place}" 无法用 {field.type} 类型的 {name} 计算。请修改其类型。',
                )
        return self

    @model_validator(mode="after")
    def _sections_exist(self) -> Self:
        for field in self.fields:
            for name in sorted(
                field.prose.section_names - set(self.sections) if field.prose else ()
            ):
                raise TemplateError(
                    "template.unknown_section",
                    f'{field.name} names the section {name}. List its headings under "sections".',
                    f'{field.name} 用到了章节 {name}。请在 "sections" 中列出其标题。',
                )
        return self

    def _references(self) -> Iterator[tuple[str, str, tuple[Kind, ...]]]:
        """Each setting that names a field, the name, and the kinds that the setting needs."""
        number = (Kind.NUMBER,)
        yield from (("key", name, ()) for name in self.key)
        yield from (("same", name, ()) for name in self.same)
        if self.negative:
            yield from (("negative", name, number) for name in self.negative.fields)
        for check in self.checks:
            kinds = number
            if check.check == "order" and (first := self.by_name.get(check.of[0])):
                kinds = (Kind.DATE,) if first.kind is Kind.DATE else number
            yield from (("checks", name, kinds) for name in check.names)
        for prefix, group in (("", self.fields), (ITEM, self.items)):
            for field in group:
                for name in filter(None, (field.near, field.currency, field.links)):
                    yield field.name, name, ()
                yield from ((field.name, name, ()) for name in field.differs_from)
                if field.prose and field.prose.counted_from:
                    yield field.name, field.prose.counted_from, (Kind.DATE,)
                yield from ((field.name, n, ()) for n in (field.prose.needs if field.prose else ()))
                yield from ((field.name, w.partition("=")[0], ()) for w in field.labels_when)
                if field.derive:
                    yield field.name, prefix + field.name, number
                    for name in formula(field.derive)[::2]:
                        if not re.fullmatch(r"\d+(\.\d+)?", name):
                            yield "derive", prefix + name, number


def formula(text: str) -> list[str]:
    """Operands and operators in turn. Operators have spaces around them, as names may hold "-"."""
    return re.split(r"\s+([-+*/])\s+", text.strip())
