"""What a person types, pastes or clicks, as a value of a column's kind."""

import re
from collections.abc import Callable

from msgspec.structs import replace

from sheaf.errors import Message, SheafError
from sheaf.records.schema import Column
from sheaf.records.value import Data, Kind, Value
from sheaf.tables.sheet import PLAIN_NUMBER, text_of

MAX_TEXT = 1_000_000
MISFIT = "cell.misfit"

_YES = {"yes", "y", "true", "1", "是", "有", "对", "√", "✓"}
_NO = {"no", "n", "false", "0", "否", "无", "不是", "×"}


def parse(entry: Data, column: Column, *, from_page: bool = False) -> Data:
    """Text from a page may have its label or unit around the value."""
    text = text_of(entry)
    if len(text) > MAX_TEXT:
        raise SheafError(
            "cell.too_long",
            f"A cell holds at most {MAX_TEXT:,} characters. Shorten the text.",
            f"单元格最多容纳 {MAX_TEXT:,} 个字符。请缩短文字。",
        )
    if not text.strip():
        return None
    if column.kind is Kind.ANY or (column.kind is Kind.LIST and isinstance(entry, list)):
        return entry
    if column.kind is Kind.TEXT:
        return text
    return _PARSERS[column.kind](text.strip(), column, from_page)


def converted(value: Value, column: Column) -> Value:
    """As the column's kind. What does not fit stays as it was, flagged."""
    flag = None if value.flag and value.flag.code == MISFIT else value.flag
    try:
        kind = value.kind if column.kind is Kind.ANY else column.kind
        return replace(value, data=parse(value.data, column), kind=kind, flag=flag)
    except SheafError as error:
        return replace(value, flag=flag or replace(error.message, code=MISFIT))


def _misfit(text: str, column: Column, wanted: Message) -> SheafError:
    return SheafError(
        MISFIT,
        f"“{text[:80]}” does not fit {column.title('en')}: {wanted.en}.",
        f"“{text[:80]}”不适合“{column.title('zh')}”列：{wanted.zh}。",
    )


def _number(text: str, column: Column, from_page: bool) -> Data:
    from sheaf.records.amounts import find_amounts, parse_number

    if PLAIN_NUMBER.fullmatch(text):
        return text
    match = parse_number(text)
    if match is None and from_page and len(found := find_amounts(text)) == 1:
        match = found[0]
    if match is None:
        raise _misfit(
            text, column, Message("", "type a number, as in 1234.50", "请输入数字，如 1234.50")
        )
    return format(match.value, "f")


def _date(text: str, column: Column, from_page: bool) -> Data:
    from sheaf.records.dates import find_dates, parse_date

    match = parse_date(text)
    if match is None and from_page and len(found := find_dates(text)) == 1:
        match = found[0]
    if match is None:
        raise _misfit(
            text, column, Message("", "type a date, as in 2026-03-04", "请输入日期，如 2026-03-04")
        )
    if match.other is not None and match.other != match.value:
        first, second = match.value, match.other
        raise _misfit(
            text,
            column,
            Message(
                "",
                f"type {first} or {second}, as it can mean either",
                f"请输入 {first} 或 {second}",
            ),
        )
    return match.value.isoformat()


def _choice(text: str, column: Column, from_page: bool) -> Data:
    if not column.options:
        return text
    for option in column.options:
        if option.casefold() == text.casefold():
            return option
    options = ", ".join(column.options)
    raise _misfit(text, column, Message("", f"choose one of {options}", f"请从 {options} 中选择"))


def _yesno(text: str, column: Column, from_page: bool) -> Data:
    if text.casefold() in _YES | _NO:
        return "yes" if text.casefold() in _YES else "no"
    raise _misfit(text, column, Message("", "type yes or no", "请输入“是”或“否”"))


def _list(text: str, column: Column, from_page: bool) -> Data:
    # Not at a Western comma, which stands inside names such as "Acme, Inc."
    return [part.strip() for part in re.split(r"[;；\n、，]", text) if part.strip()]


_PARSERS: dict[Kind, Callable[[str, Column, bool], Data]] = {
    Kind.IDENTIFIER: lambda text, column, from_page: text,
    Kind.NUMBER: _number,
    Kind.DATE: _date,
    Kind.CHOICE: _choice,
    Kind.YESNO: _yesno,
    Kind.LIST: _list,
}
