"""Rules such as `work_years >= 3 and "Python" in skills`: a safe part of Python's expressions.

A missing value makes a comparison unknown, and `and`, `or` and `not` follow Kleene's logic.
"""

import ast
import operator
import re
import unicodedata
import warnings
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from typing import Any

from sheaf.errors import SheafError
from sheaf.expressions import operations as ops

Names = Mapping[str, Any]
Compiled = Callable[[Names], Any]

LONGEST_RULE = 10_000
DEEPEST_RULE = 100
MOST_TURNS = 1_000_000  # Of all the `for` clauses in one evaluation.

_CONSTANTS = {"true": True, "false": False, "null": None, "none": None}
_COMPARISONS: dict[type[ast.cmpop], Callable[[Any, Any], bool | None]] = {
    ast.Eq: ops.equal,
    ast.NotEq: lambda left, right: ops.negate(ops.equal(left, right)),
    ast.Lt: ops.ordering(operator.lt),
    ast.LtE: ops.ordering(operator.le),
    ast.Gt: ops.ordering(operator.gt),
    ast.GtE: ops.ordering(operator.ge),
    ast.In: ops.within,
    ast.NotIn: lambda left, right: ops.negate(ops.within(left, right)),
}
_ARITHMETIC: dict[type[ast.operator], Callable[[Any, Any], Any]] = {
    ast.Add: ops.add,
    ast.Sub: ops.subtract,
    ast.Mult: ops.arithmetic(operator.mul),
    ast.Div: ops.arithmetic(operator.truediv),
    ast.FloorDiv: ops.arithmetic(operator.floordiv),
    ast.Mod: ops.arithmetic(operator.mod),
}
# Quoted text, or a sign as a Chinese keyboard or a spreadsheet's user types it.
_TYPED = re.compile(
    r""" "(?:\\.|[^"\\])*" | '(?:\\.|[^'\\])*' | [“‘](?P<quoted>[^”’]*)[”’] | [^"'“‘]+ """, re.X
)
_SIGNS = str.maketrans({"≥": ">=", "≤": "<=", "≠": "!=", "×": "*", "÷": "/", "\n": " "})
_LONE_EQUALS = re.compile(r"(?<![<>=!])=(?!=)")
_turns: ContextVar[int] = ContextVar("turns", default=0)


class Rule:
    def __init__(self, text: str) -> None:
        self.text = text
        compiler = _Compiler()
        try:
            if len(text) > LONGEST_RULE:
                raise SyntaxError(f"it is longer than {LONGEST_RULE} characters")
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(_TYPED.sub(_plain, text).strip(), mode="eval").body
            self._compiled = compiler.compile(tree)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            cause = error.msg if isinstance(error, SyntaxError) else "it is not an expression"
            raise SheafError(
                "rule.invalid",
                f"The rule `{text[:200]}` cannot be read: {cause}."
                ' Write it like `total >= 100 and currency == "CNY"`.',
                f"无法理解规则 `{text[:200]}`（{cause}）。"
                '请参照 `total >= 100 and currency == "CNY"` 书写。',
            ) from None
        self.references = tuple(compiler.references)
        self.numbers = tuple(compiler.numbers)  # Names that only make sense as numbers.
        self.name = _name(tree)  # Set if the rule is nothing but one name.

    def evaluate(self, names: Names) -> Any:
        _turns.set(0)
        try:
            return self._compiled(names)
        except (TypeError, ValueError, ArithmeticError) as error:
            cause = "a number is out of range" if isinstance(error, ArithmeticError) else error
            raise SheafError(
                "rule.failed",
                f"`{self.text[:200]}` could not be worked out: {cause}."
                " Correct the value or the rule.",
                f"无法计算 `{self.text[:200]}`（{cause}）。请更正数据或规则。",
            ) from None

    def test(self, names: Names) -> bool | None:
        return ops.truth(self.evaluate(names))


def _plain(match: re.Match[str]) -> str:
    if match["quoted"] is not None:
        return repr(match["quoted"])
    if match[0][0] in "\"'":
        return match[0]
    return _LONE_EQUALS.sub("==", unicodedata.normalize("NFKC", match[0]).translate(_SIGNS))


def _name(node: ast.expr) -> str | None:
    match node:
        case ast.Name(name) if name not in _CONSTANTS:
            return name
        case ast.Subscript(ast.Name("fields"), ast.Constant(str(name))):
            return name
        case ast.Attribute(ast.Name("fields"), name):
            return name
    return None


def _is_null(node: ast.expr) -> bool:
    match node:
        case ast.Constant(None) | ast.Name("null" | "none"):
            return True
    return False


class _Compiler:
    """Turns a syntax tree into closures, and refuses whatever it does not know."""

    def __init__(self) -> None:
        self.references: dict[str, None] = {}
        self.numbers: dict[str, None] = {}
        self._bound: list[str] = []
        self._depth = 0

    def compile(self, node: ast.expr) -> Compiled:
        self._depth += 1
        if self._depth > DEEPEST_RULE:
            raise SyntaxError("it is nested too deeply")
        compiled = self._compile(node)
        self._depth -= 1
        return compiled

    def _compile(self, node: ast.expr) -> Compiled:
        if (name := _name(node)) is not None:
            if name not in self._bound:
                self.references[name] = None
            return lambda names: names.get(name)
        match node:
            case ast.Constant(str() | int() | float() | None as value):
                constant = ops.bounded(ops.number(value)) if isinstance(value, float) else value
                return lambda names: constant
            case ast.Name(word):
                return lambda names: _CONSTANTS[word]
            case ast.Set([ast.Set([inner])]):  # `{{ name }}` is the value, never text to run.
                return self.compile(inner)
            case ast.List(entries) | ast.Tuple(entries):
                parts = [self.compile(entry) for entry in entries]
                return lambda names: [part(names) for part in parts]
            case ast.BoolOp(sign, operands):
                return _either([self.compile(part) for part in operands], isinstance(sign, ast.Or))
            case ast.UnaryOp(ast.Not(), operand):
                return self._call(ops.negate, [operand])
            case ast.UnaryOp(ast.USub(), operand):
                return self._call(lambda value: -ops.number(value), [operand])
            case ast.BinOp(left, sign, right) if type(sign) in _ARITHMETIC:
                if not isinstance(sign, ast.Add | ast.Sub):
                    self._expect_numbers(left, right)
                return self._call(_ARITHMETIC[type(sign)], [left, right])
            case ast.Compare(left, signs, rights):
                pairs = zip([left, *rights], signs, rights, strict=False)
                return _either([self._compare(*pair) for pair in pairs], False)
            case ast.IfExp(test, body, otherwise):
                return _choice(self.compile(test), self.compile(body), self.compile(otherwise))
            case ast.Subscript(whole, key):
                return self._call(ops.member, [whole, key])
            case ast.Attribute(whole, part):
                return self._call(ops.member, [whole, ast.Constant(part)])
            case ast.Call(ast.Name(function), arguments, []) if function in ops.FUNCTIONS:
                return self._call(ops.FUNCTIONS[function], arguments)
            case ast.Call(ast.Attribute(first, function), rest, []) if function in ops.FUNCTIONS:
                return self._call(ops.FUNCTIONS[function], [first, *rest])
            case ast.ListComp(entry, [clause]) | ast.GeneratorExp(entry, [clause]):
                return self._each(entry, clause)
        raise SyntaxError(f"`{ast.unparse(node)[:60]}` is not allowed in a rule")

    def _expect_numbers(self, *nodes: ast.expr) -> None:
        for name in map(_name, nodes):
            if name is not None and name not in self._bound:
                self.numbers[name] = None

    def _call(self, function: Callable[..., Any], arguments: list[ast.expr]) -> Compiled:
        parts = [self.compile(argument) for argument in arguments]

        def call(names: Names) -> Any:
            values = [part(names) for part in parts]
            return None if None in values else function(*values)

        return call

    def _compare(self, left: ast.expr, sign: ast.cmpop, right: ast.expr) -> Compiled:
        if _is_null(right) and isinstance(sign, ast.Is | ast.IsNot | ast.Eq | ast.NotEq):
            value, wanted = self.compile(left), isinstance(sign, ast.Is | ast.Eq)
            return lambda names: (value(names) is None) is wanted
        if type(sign) not in _COMPARISONS:
            raise SyntaxError("`is` goes only with None; compare other values with ==")
        if isinstance(sign, ast.Lt | ast.LtE | ast.Gt | ast.GtE):
            for side, other in ((left, right), (right, left)):
                if isinstance(other, ast.Constant) and isinstance(other.value, int | float):
                    self._expect_numbers(side)
        return self._call(_COMPARISONS[type(sign)], [left, right])

    def _each(self, entry: ast.expr, clause: ast.comprehension) -> Compiled:
        if not isinstance(clause.target, ast.Name):
            raise SyntaxError("`for` takes one name")
        name, source = clause.target.id, self.compile(clause.iter)
        self._bound.append(name)
        result, tests = self.compile(entry), [self.compile(test) for test in clause.ifs]
        self._bound.pop()

        def each(names: Names) -> list[Any] | None:
            if (values := source(names)) is None:
                return None
            _turns.set(_turns.get() + len(values))
            if _turns.get() > MOST_TURNS:
                raise ValueError(f"it takes more than {MOST_TURNS} turns")
            scopes = (_Scope(name, value, names) for value in values)
            return [result(s) for s in scopes if all(ops.truth(test(s)) for test in tests)]

        return each


class _Scope(dict[str, Any]):
    def __init__(self, name: str, value: Any, outer: Names) -> None:
        self[name] = value
        self._outer = outer

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self else self._outer.get(name, default)


def _either(parts: list[Compiled], decisive: bool) -> Compiled:
    """`or` if True is decisive, `and` if False is. `name or "none"` gives a fallback value."""

    def either(names: Names) -> Any:
        unknown, value = False, None
        for part in parts:
            value = part(names)
            answer = ops.truth(value)
            if answer is decisive:
                return value
            unknown |= answer is None
        is_fallback = decisive and not isinstance(value, bool)
        return None if unknown and not is_fallback else value

    return parts[0] if len(parts) == 1 else either


def _choice(test: Compiled, body: Compiled, otherwise: Compiled) -> Compiled:
    def choice(names: Names) -> Any:
        answer = ops.truth(test(names))
        return None if answer is None else (body if answer else otherwise)(names)

    return choice
