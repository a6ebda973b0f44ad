"""Text with `{{ name }}` in it.

Plain substitutions are rules, so that sums are exact. Filters and `{% %}` blocks are MiniJinja's.
A value is never read again as a template.
"""

import re
from collections.abc import Callable
from datetime import date
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from sheaf.errors import SheafError
from sheaf.expressions.operations import LONGEST_VALUE
from sheaf.expressions.operations import text as as_text
from sheaf.expressions.rule import Names, Rule

if TYPE_CHECKING:
    from minijinja import Environment

FUEL = 1_000_000  # MiniJinja instructions: a fraction of a second.
_JINJA_GLOBALS = {"range", "dict", "namespace", "loop"}
_PLAIN_NAME = re.compile(r"\{\{-?\s*(?!loop\.)\w[\w.]*(?=\s*-?\}\})")
_SLICE = re.compile(r"\[[^\[\]{}'\":]*:[^\[\]{}'\"]*\]")
_JINJA_ONLY = re.compile(r"\{[%#]|\{\{-|-\}\}")


class TextTemplate:
    def __init__(self, text: str) -> None:
        self.text = text
        self._pieces = _pieces(text)
        self.rule: Rule | None = None  # Set if the text is one substitution and nothing else.
        self.numbers: tuple[str, ...] = ()
        if self._pieces is None:
            found = self._jinja(lambda jinja: _references(jinja, text))
            self.references: tuple[str, ...] = tuple(sorted(found - _JINJA_GLOBALS))
            return
        rules = [piece for piece in self._pieces if isinstance(piece, Rule)]
        self.references = tuple(dict.fromkeys(name for rule in rules for name in rule.references))
        self.numbers = tuple(name for rule in rules for name in rule.numbers)
        if len(self._pieces) == len(rules) == 1:
            self.rule = rules[0]

    def value(self, names: Names) -> Any:
        """As `render`, but a lone `{{ total }}` stays a number, a date or a list."""
        return self.render(names) if self.rule is None else self.rule.evaluate(names)

    def render(self, names: Names, escape: Callable[[str], str] = str) -> str:
        """`escape` is applied to each substituted value. A missing one is empty."""
        if self._pieces is not None:
            texts = [
                piece if isinstance(piece, str) else escape(as_text(piece.evaluate(names)))
                for piece in self._pieces
            ]
            return self._within_limit("".join(texts))
        exact: dict[float, set[str]] = {}
        context = {name: _for_jinja(names.get(name), exact) for name in self.references}

        def finish(value: Any) -> str:
            return escape(as_text(Decimal(f"{value:.15g}") if type(value) is float else value))

        def as_written(value: Any) -> Any:
            spellings = exact.get(value, ()) if type(value) in (int, float) else ()
            return next(iter(spellings)) if len(spellings) == 1 else value

        def render(jinja: "Environment") -> str:
            jinja.finalizer = finish
            jinja.add_filter("as_written", as_written)
            present = {name: value for name, value in context.items() if value is not None}
            return jinja.render_str(_PLAIN_NAME.sub(r"\g<0>|as_written", self.text), **present)

        return self._within_limit(self._jinja(render))

    def _within_limit(self, filled: str) -> str:
        if len(filled) > LONGEST_VALUE:
            raise self._unfillable(f"it would be over {LONGEST_VALUE} characters long")
        return filled

    def _jinja(self, use: Callable[["Environment"], Any]) -> Any:
        from minijinja import Environment, TemplateError

        try:
            return use(
                Environment(fuel=FUEL, undefined_behavior="chainable", keep_trailing_newline=True)
            )
        except TemplateError as error:
            raise self._unfillable(error.detail or error.message) from None

    def _unfillable(self, cause: str) -> SheafError:
        return SheafError(
            "template.text",
            f"The text `{self.text[:200]}` cannot be filled in: {cause}."
            " Write each value as {{ name }}.",
            f"无法填充文本 `{self.text[:200]}`（{cause}）。请把每个值写成 {{{{ 名称 }}}}。",
        )


class Shape:
    """Any JSON whose strings are text templates."""

    def __init__(self, written: Any) -> None:
        self.written = written
        templates: list[TextTemplate] = []
        self._compiled = _compiled(written, templates)
        self.references = tuple(dict.fromkeys(n for t in templates for n in t.references))
        self.numbers = tuple(name for template in templates for name in template.numbers)
        rule = self._compiled.rule if isinstance(self._compiled, TextTemplate) else None
        self.name = rule.name if rule else None  # Set if it is nothing but `{{ name }}`.

    def fill(self, names: Names) -> Any:
        return _filled(self._compiled, names)


def _compiled(written: Any, templates: list[TextTemplate]) -> Any:
    match written:
        case str() if "{{" in written or "{%" in written:
            templates.append(TextTemplate(written))
            return templates[-1]
        case list():
            return [_compiled(entry, templates) for entry in written]
        case dict():
            return {key: _compiled(entry, templates) for key, entry in written.items()}
    return written


def _filled(compiled: Any, names: Names) -> Any:
    match compiled:
        case TextTemplate():
            return compiled.value(names)
        case list():
            return [_filled(entry, names) for entry in compiled]
        case dict():
            return {key: _filled(entry, names) for key, entry in compiled.items()}
    return compiled


def _references(jinja: "Environment", text: str) -> set[str]:
    jinja.add_template("text", text)  # Reports bad syntax, which listing the names does not.
    # MiniJinja lists a slice's bounds but not what is sliced, so ask again with plain subscripts.
    unsliced = jinja.undeclared_variables_in_str(_SLICE.sub("[0]", text))
    return jinja.undeclared_variables_in_template("text") | unsliced


def _pieces(text: str) -> list[str | Rule] | None:
    if _JINJA_ONLY.search(text):
        return None
    first, *rest = text.split("{{")
    pieces: list[str | Rule] = [first]
    for piece in rest:
        expression, closed, after = piece.partition("}}")
        if not closed:
            return None
        try:
            pieces += [Rule(expression), after]
        except SheafError:
            return None
    return [piece for piece in pieces if piece]


def _for_jinja(value: Any, exact: dict[float, set[str]]) -> Any:
    """MiniJinja computes with floats; `exact` brings back "226.00" when one is printed."""
    match value:
        case Decimal():
            exact.setdefault(float(value), set()).add(as_text(value))
            return float(value)
        case int() if not isinstance(value, bool):
            exact.setdefault(value, set()).add(str(value))
        case date():
            return value.isoformat()
        case list() | tuple():
            return [_for_jinja(entry, exact) for entry in value]
        case dict():
            return {key: _for_jinja(entry, exact) for key, entry in value.items()}
    return value
