"""The `loop` node."""

import asyncio
from collections.abc import Sequence
from typing import Any, Literal, Self

from msgspec.structs import replace
from pydantic import model_validator

from sheaf.engine.names import as_value
from sheaf.engine.node import Contract, NodeConfig, Result, setting
from sheaf.engine.plan import Body, Container, Inside, additions
from sheaf.engine.watchdog import Watchdog
from sheaf.engine.workflow import parse_workflow
from sheaf.errors import Message, SheafError
from sheaf.expressions.rule import Rule
from sheaf.expressions.template import Shape
from sheaf.records.record import Fields, Record, Status
from sheaf.records.schema import Column, Schema
from sheaf.records.value import Data, Kind, Value

INDEX = "index"
MOST_TURNS = 100_000
USUAL_TURNS = 100  # For `until`: one that has not ended by then seldom will.
LISTED_FAILURES = 3


class LoopConfig(NodeConfig):
    body: list[dict[str, Any]] = setting("循环体", "The nodes to repeat.", "要重复的节点。")
    over: str | list[Any] | None = setting(
        "遍历", "A list: one turn for each entry.", "一个列表：每个元素一轮。", None
    )
    until: str | None = setting(
        "直到", "Or a rule, tested after each turn.", "或每轮结束后判断的规则。", None
    )
    name: str = setting(
        "元素名", "What the body calls the entry.", "循环体中元素的名称。", "item", alias="as"
    )
    into: str | None = setting(
        "结果字段", "The field that gets each turn's results.", "保存各轮结果的字段。", None
    )
    on_error: Literal["skip", "abort"] = setting(
        "出错时",
        "Skip an entry that fails, or fail the item.",
        "跳过失败的元素，或使条目失败。",
        "skip",
    )
    max: int | None = setting(
        "最多轮数", "The most turns.", "最多轮数。", None, ge=1, le=MOST_TURNS
    )
    seconds: float = setting(
        "秒数上限", "The time budget for one item.", "单个条目的时间预算。", 3600, gt=0
    )
    tokens: int | None = setting(
        "token 上限", "The token budget for one item.", "单个条目的 token 预算。", None, ge=0
    )

    @model_validator(mode="after")
    def _not_both(self) -> Self:
        if self.over is not None and self.until is not None:
            raise ValueError("give `over` or `until`, not both")
        return self


class Loop(Container[LoopConfig]):
    """Repeat nodes for each entry of a list, or until a rule holds."""

    Config = LoopConfig
    rendered = ("body", "over", "until")
    label = Message("node.loop", "Loop", "循环")

    def body(self, upstream: Schema) -> Body:
        entry = () if self.config.over is None else (Column(self.config.name),)
        gets = Schema((*entry, Column(INDEX, Kind.NUMBER)))
        return Body(parse_workflow({"nodes": self.config.body}), gets)

    def contract(self, upstream: Schema) -> Contract:
        config = self.config
        into = Schema((Column(config.into, Kind.LIST),) if config.into else ())
        if config.over is not None:
            known = {column.name: column.kind for column in upstream.columns}
            over = config.over
            if isinstance(over, str) and "{{" not in over:
                over = f"{{{{ fields[{over!r}] }}}}" if over in known else f"{{{{ {over} }}}}"
            self._over = Shape(over)
            is_list = known.get(self._over.name or "", Kind.ANY) in (Kind.LIST, Kind.ANY)
            problems = () if is_list else (_not_a_list(config.over),)
            return Contract(provides=into, references=self._over.references, problems=problems)
        self._until = None if config.until is None else Rule(config.until)
        tested = set(self._until.references) if self._until else set()
        changing = {INDEX, *(column.name for column in self.plan.provides.columns)}
        endless = self._until is None or not (tested & changing or (tested and self.plan.open))
        return Contract(
            provides=self.plan.provides | into,
            references=() if self.plan.open else tuple(sorted(tested - changing)),
            open=self.plan.open,
            problems=(_ENDLESS,) if endless and (config.max is None or not self._until) else (),
            warnings=(_ENDLESS,) if endless and config.max is not None and self._until else (),
        )

    async def run_inside(self, record: Record, step: Inside) -> Result:
        config = self.config
        turns = config.max or (USUAL_TURNS if config.over is None else MOST_TURNS)
        watchdog = Watchdog(step.path, turns=turns, seconds=config.seconds, tokens=config.tokens)
        try:
            async with asyncio.timeout(config.seconds):
                return await (self._repeat if config.over is None else self._each)(
                    record, step, watchdog
                )
        except TimeoutError:
            raise watchdog.out_of_time() from None

    async def _each(self, record: Record, step: Inside, watchdog: Watchdog) -> Result:
        entries = self._over.fill(step.names(record))
        if entries is not None and not isinstance(entries, list):
            raise SheafError.of(_not_a_list(self.config.over))
        watchdog.begin(len(entries or ()))
        results: list[Data] = []
        doubts: list[Message] = []
        for turn, entry in enumerate(entries or (), 1):
            given = {self.config.name: as_value(entry), INDEX: Value(turn - 1)}
            ended = await self._turn(step, turn, given, watchdog)
            added = additions(record.fields | given, ended.fields)
            if ended.verdict is Status.FAILED and self.config.on_error == "abort":
                raise SheafError.of(_in_turn(step.path, turn, ended.reason))
            if ended.verdict not in (Status.FAILED, Status.SKIPPED):
                results.append({name: value.data for name, value in added.items()})
            flag = next(filter(None, (value.flag for value in added.values())), None)
            if flag or ended.verdict in {Status.FAILED, Status.REVIEW} - {record.verdict}:
                doubts.append(_in_turn(step.path, turn, flag or ended.reason))
        doubt = _joined(doubts)
        if self.config.into is None:
            return Result(verdict=Status.REVIEW if doubt else None, reason=doubt)
        value = Value(None if entries is None else results, Kind.LIST, flag=doubt)
        return Result({self.config.into: value}, reason=doubt)

    async def _repeat(self, record: Record, step: Inside, watchdog: Watchdog) -> Result:
        assert self._until is not None
        changes: Fields = {}
        results: list[Data] = []
        counts_turns = INDEX in self._until.references or INDEX in self.plan.mentions
        watchdog.see(0, record)
        for turn in range(1, MOST_TURNS + 2):
            given = changes | {INDEX: Value(turn - 1)}
            ended = await self._turn(step, turn, given, watchdog)
            if ended.verdict is Status.FAILED:
                raise SheafError.of(_in_turn(step.path, turn, ended.reason))
            added = additions(record.fields | given, ended.fields)
            changes |= added
            if self.config.into:
                results.append({name: value.data for name, value in added.items()})
            if ended.verdict is not record.verdict or self._until.test(step.names(ended)):
                break
            if not counts_turns:
                watchdog.see(turn, replace(ended, fields=record.fields | changes))
        if self.config.into:
            changes[self.config.into] = Value(results, Kind.LIST)
        return Result(changes, verdict=ended.verdict, reason=ended.reason)

    async def _turn(self, step: Inside, turn: int, given: Fields, watchdog: Watchdog) -> Record:
        watchdog.begin(turn)
        ending, *others = await step.enter(turn, given)
        if others:
            raise SheafError(
                "loop.split",
                f"The file holds several documents. Parse it before the loop '{step.path}'.",
                f"文件含有多份单据。请在循环“{step.path}”之前解析它。",
            )
        watchdog.spend(ending.tokens)
        return ending.record


def _in_turn(loop: str, turn: int, cause: Message | None) -> Message:
    cause = cause or Message("loop.turn", "It needs review.", "需要核对。")
    en, zh = f"Turn {turn} of '{loop}': {cause.en}", f"“{loop}”第 {turn} 轮：{cause.text('zh')}"
    return Message(cause.code, en, zh)


def _joined(doubts: Sequence[Message]) -> Message | None:
    if not doubts:
        return None
    shown, more = doubts[:LISTED_FAILURES], len(doubts[LISTED_FAILURES:])
    return Message(
        "loop.incomplete",
        " ".join(doubt.en for doubt in shown) + (f" And {more} more." if more else ""),
        "".join(doubt.zh for doubt in shown) + (f"另有 {more} 轮。" if more else ""),
    )


def _not_a_list(over: object) -> Message:
    return Message(
        "workflow.type_mismatch",
        f"The loop goes over `{over}`, whose type is not a list. Name a list.",
        f"循环遍历的 `{over}` 不是列表。请指定一个列表。",
    )


_ENDLESS = Message(
    "workflow.endless_loop",
    "The loop has no way to end. Give it `over`, or an `until` that tests what its body sets.",
    "此循环无法结束。请设置 `over`，或让 `until` 判断循环体所设置的字段。",
)

NODE = Loop
