"""Finish a record: derive values, run the template's checks, and flag what fails or is missing."""

import operator
import re
from collections.abc import Iterable
from decimal import Decimal
from itertools import pairwise

from msgspec.structs import replace

from sheaf.errors import Message
from sheaf.fields.arithmetic import CENT, holds, outcome
from sheaf.fields.template import ITEM, Check, Field, Template, formula
from sheaf.records.identifiers import check_iban, check_tax_id
from sheaf.records.record import Fields, Record
from sheaf.records.value import Evidence, Value

CHINESE_TAX_ID = 18  # Characters.

_OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
# Doubts about which characters or which figure to take, which a sum that holds settles.
_SETTLED_BY_SUMS = ("reader.ocr_unclear", "reader.ambiguous_number")


def apply_checks(record: Record, template: Template) -> Record:
    """Also drops the helper fields. Applying it twice changes nothing."""
    if record.verdict is not None and not record.fields:
        return record
    sheet = _Checked(template, dict(record.fields), [dict(item) for item in record.items])
    for values, group in (
        (sheet.fields, template.fields),
        *((i, template.items) for i in sheet.items),
    ):
        for field in group:
            if field.derive:
                _derive(field, values)
            if field.name in values:
                values[field.name] = _alone(field, values[field.name])
    sheet.run()
    return replace(
        record,
        fields=_shown(sheet.fields, template.fields),
        items=tuple(_shown(item, template.items) for item in sheet.items),
    )


def _shown(values: Fields, group: Iterable[Field]) -> Fields:
    helpers = {field.name for field in group if field.helper}
    return {name: value for name, value in values.items() if name not in helpers}


def _number(values: Fields, name: str) -> Decimal | None:
    value = values.get(name.removeprefix(ITEM))
    number = None if value is None else value.typed
    return number if isinstance(number, Decimal) else None


def _flagged(value: Value, flag: Message) -> Value:
    return value if value.edited else replace(value, flag=flag, checked=False)


def _derive(field: Field, values: Fields) -> None:
    """From left to right, and only where the page does not state the value."""
    current = values.get(field.name, Value(None))
    if current.data is not None or current.edited or field.derive is None:
        return
    steps = formula(field.derive)
    sources = tuple(name for name in steps[::2] if name in values)
    result = None
    for sign, name in zip(("+", *steps[1::2]), steps[::2], strict=True):
        number = Decimal(name) if re.fullmatch(r"\d+(\.\d+)?", name) else _number(values, name)
        if number is None or (sign == "/" and not number):
            return
        result = number if result is None else _OPERATORS[sign](result, number)
    assert result is not None
    result = round(result, 6).normalize() if int(result.as_tuple().exponent) < -6 else result
    shown = " ".join(str(values[s].data) if s in sources else s for s in steps)
    flag = next(filter(None, (values[name].flag for name in sources)), None)
    evidence = Evidence(shown, "derived", sources=sources)
    values[field.name] = Value(format(result, "f"), field.kind, evidence, flag)


def _alone(field: Field, value: Value) -> Value:
    """The checks that need no other field."""
    if value.data is None and field.required and value.flag is None and not value.checked:
        return _flagged(
            value,
            Message(
                "check.missing",
                f"{field.called('en')} was not found, though such documents state it. "
                "Type it in or confirm the blank.",
                f"未找到{field.called('zh')}，而此类文件通常都有。请填写或确认留空。",
            ),
        )
    if not isinstance(value.data, str) or field.shape not in ("tax_id", "account"):
        return value
    valid = digits_hold(value.data, field.shape)
    if valid and value.flag and "ocr" in value.flag.code:
        return replace(value, flag=None)
    # Other countries' tax numbers have exceptions to their rules; the reader tests those on scans.
    binding = field.shape == "account" or len(value.data) == CHINESE_TAX_ID
    return (
        _flagged(value, wrong_digit("check.digit", value.data))
        if valid is False and binding
        else value
    )


def digits_hold(code: str, shape: str | None) -> bool | None:
    """None if the code has no check digit that we know."""
    if shape == "tax_id":
        return check_tax_id(code)
    return check_iban(code) if shape == "account" else None


def wrong_digit(code: str, data: str) -> Message:
    return Message(
        code,
        f"The check digit of {data} does not fit. Compare it with the page.",
        f"{data} 的校验位不符。请对照页面核对。",
    )


class _Checked:
    def __init__(self, template: Template, fields: Fields, items: list[Fields]) -> None:
        self.template, self.fields, self.items = template, fields, items

    def run(self) -> None:
        """The sum of the items comes last, as it blames what the other checks left in doubt."""
        for check in sorted(self.template.checks, key=_adds_items):
            if check.check == "order":
                self._order(check)
            elif check.check == "words":
                continue  # The reader compares the words, which a record does not hold.
            elif _adds_items(check):
                self._item_sum(check)
            else:
                for values in self.items if check.equals[0].startswith(ITEM) else (self.fields,):
                    self._equation(check, values)

    def _called(self, names: Iterable[str], joint: str) -> tuple[str, str]:
        fields = [self.template.by_name[name] for name in names]
        return joint.join(f.called("en") for f in fields), joint.join(
            f.called("zh") for f in fields
        )

    def _adjustments(self, check: Check, values: Fields) -> list[Decimal]:
        return [number for name in check.adjust if (number := _number(values, name))]

    def _can_judge(self, check: Check, values: Fields, names: Iterable[str]) -> bool:
        """Once the helpers are gone, only a value that changed since can be blamed."""
        if all(name.removeprefix(ITEM) in values for name in check.adjust):
            return True
        members = (values[name.removeprefix(ITEM)] for name in names)
        return any(
            v.edited or v.evidence is None or v.evidence.method != "reader"
            for v in members
            if not v.checked
        )

    def _equation(self, check: Check, values: Fields) -> None:
        target = next((n for n in check.equals if _number(values, n) is not None), check.equals[0])
        names = (*check.of, target)
        numbers = [n for name in names if (n := _number(values, name)) is not None]
        if len(numbers) < len(names):
            return
        *terms, result = numbers
        members = [name.removeprefix(ITEM) for name in names]
        if any((e := values[name].evidence) and e.sources for name in members):
            return  # A derived value agrees with its sources by construction.
        if holds(check, terms, result, self._adjustments(check, values)):
            for name in members if all(terms) else ():
                values[name] = _confirmed(values[name])
            return
        if any(self.template.by_name[n].helper for n in names) or not self._can_judge(
            check, values, names
        ):
            return
        sign = " × " if check.check == "product" else " + "
        (en, zh), (en_target, zh_target) = self._called(check.of, sign), self._called([target], "")
        made = outcome(check, terms).quantize(CENT)
        flag = Message(
            f"check.{check.check}",
            f"{en} gives {made}, but {en_target} is {result}. Compare them with the page.",
            f"{zh}为 {made}，但{zh_target}为 {result}。请对照页面核对。",
        )
        # A term that equals the result already includes the rest, as a subtotal may include tax.
        twins = [
            n
            for n, term in zip(members, terms, strict=False)
            if term == result and check.check == "sum"
        ]
        for name in twins or [n for n in members if not values[n].checked] or members:
            values[name] = _flagged(values[name], flag)

    def _item_sum(self, check: Check) -> None:
        column = check.of[0].removeprefix(ITEM)
        amounts = [n for item in self.items if (n := _number(item, column)) is not None]
        results = {
            n: number for n in check.equals if (number := _number(self.fields, n)) is not None
        }
        if not amounts or not results:
            return
        total, adjustments = sum(amounts, Decimal(0)), self._adjustments(check, self.fields)
        for name, result in results.items():
            if holds(check, [total], result, adjustments):
                if total == result and len(amounts) > 1:
                    self.fields[name] = _confirmed(self.fields[name])
                for item in self.items:
                    item[column] = _confirmed(item[column])
                return
        if not self._can_judge(check, self.fields, results):
            return
        name, result = next(iter(results.items()))
        en, zh = self._called([name], "")
        flag = Message(
            "check.items",
            f"The items add up to {total}, but {en} is {result}. One may be missing or misread.",
            f"明细合计为 {total}，但{zh}为 {result}。可能有明细遗漏或识别有误。",
        )
        doubted = [item for item in self.items if not item[column].checked] or self.items[-1:]
        for item in doubted:
            item[column] = _flagged(item[column], flag)

    def _order(self, check: Check) -> None:
        present = [n for n in check.of if n in self.fields and self.fields[n].data is not None]
        for early, late in pairwise(present):
            first, second = self.fields[early], self.fields[late]
            if first.typed > second.typed:  # type: ignore[operator]
                (en, zh), (en_late, zh_late) = self._called([early], ""), self._called([late], "")
                flag = Message(
                    "check.order",
                    f"{en} ({first.data}) is after {en_late} ({second.data}). Check both.",
                    f"{zh}（{first.data}）不应晚于{zh_late}（{second.data}）。请核对两者。",
                )
                self.fields[early], self.fields[late] = (
                    _flagged(first, flag),
                    _flagged(second, flag),
                )


def _adds_items(check: Check) -> bool:
    return (
        check.check == "sum"
        and check.of[0].startswith(ITEM)
        and not check.equals[0].startswith(ITEM)
    )


def _confirmed(value: Value) -> Value:
    if value.data is None or (value.checked and value.flag is None):
        return value
    settled = value.flag is not None and value.flag.code in _SETTLED_BY_SUMS
    return replace(value, checked=True, flag=None if settled else value.flag)
