"""What a template may say about a value in running text. docs/templates-prose.md explains it."""

import re
from collections.abc import Iterator
from typing import Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, StringConstraints, model_validator
from pydantic import Field as Setting

from sheaf.fields.prose.patterns import Pattern, compile_pattern
from sheaf.fields.template_errors import TemplateError

Text = Annotated[str, StringConstraints(min_length=1, max_length=2000)]
Texts = Annotated[
    tuple[Text, ...],
    BeforeValidator(lambda given: [given] if isinstance(given, str) else given),
    Setting(max_length=500),
]
Sections = dict[str, Texts]
"""The headings that open each named part of a document."""

TOP = "top"  # The section before the first heading.
HEADING = "heading"  # The headings themselves.
UNKNOWN = "unknown"  # Under a heading that looks like the others but is not listed.


class _Part(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", coerce_numbers_to_str=True, populate_by_name=True
    )


class Rule(_Part):
    """It finds values, unless it has `boost` or `divide`: then it adjusts what others found."""

    pattern: Texts = Setting(min_length=1)
    weight: float = Setting(0.8, gt=0, le=1)
    boost: float | None = Setting(None, ge=-1, le=1)
    divide: float | None = Setting(None, gt=0)
    gives: str | None = None  # The answer, in place of the slot's value.
    absent: bool = False  # The sentence says that there is no value, as 面议 does.
    value: Text | None = Setting(None, alias="is")  # The value as printed must match this.
    also: Texts = ()  # The sentence must hold each of these,
    unless: Texts = ()  # and none of these.
    sections: Texts = Setting((), alias="in")
    not_in: Texts = ()
    first: int | None = Setting(None, gt=0)  # Only in the first so many characters.
    large: bool = False  # Only in large type.

    @property
    def adjusts(self) -> bool:
        return self.boost is not None or self.divide is not None


def _as_rules(given: object) -> object:
    rules = [given] if isinstance(given, str | dict) else given
    if not isinstance(rules, list | tuple):
        return rules
    return [{"pattern": rule} if isinstance(rule, str) else rule for rule in rules]


class Prose(_Part):
    rules: Annotated[tuple[Rule, ...], BeforeValidator(_as_rules)] = Setting(
        min_length=1, max_length=200
    )
    words: dict[str, Text] = {}  # Parts of patterns, used as <name>.
    mentions: Texts = ()  # Only sentences with one of these words are read, which is quicker.
    unless: Texts = ()  # A sentence that holds one of these says nothing about the field.
    order: Texts = ()  # Choices from lowest to highest: the highest that is found wins.
    spellings: dict[str, Texts] = {}  # By the value to give, other ways to write it.
    between: tuple[float, float] | None = None  # The range of a number, or of a list's length.
    counted_from: str | None = None  # The date field at which a {term} starts.
    goes_with: str | None = None  # Prefer the value in the same entry as that field's value.
    beside: str | None = None  # Read only the sentences that state that field's value.
    together: bool = False  # One sentence usually names every member of the list.
    ties: Literal["first", "latest"] = "first"  # Of equally good values.
    counts: Literal["years", "months"] = "years"  # The unit of {periods}.

    def compiled(self, source: str) -> Pattern:
        return compile_pattern(source, tuple(self.words.items()))

    @property
    def needs(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.counted_from, self.goes_with, self.beside)))

    @property
    def section_names(self) -> set[str]:
        named = {name for rule in self.rules for name in (*rule.sections, *rule.not_in)}
        return named - {TOP, HEADING, UNKNOWN}

    @model_validator(mode="after")
    def _patterns_compile(self) -> Self:
        for source in self._sources():
            try:
                self.compiled(source)
            except re.error as error:
                raise TemplateError(
                    "template.pattern",
                    f"The pattern {source} cannot be used: {error.msg}. Correct or remove it.",
                    f"模式 {source} 无法使用（{error.msg}）。请更正或删除。",
                ) from error
        return self

    def _sources(self) -> Iterator[str]:
        yield from self.unless
        for rule in self.rules:
            yield from (*rule.pattern, *rule.also, *rule.unless, rule.value or "")
