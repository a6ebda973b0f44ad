"""The `script` node: Python in Monty, an interpreter that has no files and no network."""

import ast
import asyncio
import warnings
from contextlib import AsyncExitStack
from datetime import datetime, time
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from sheaf.engine.names import as_value, typed
from sheaf.engine.node import Contract, Node, NodeConfig, Result, Step, setting
from sheaf.engine.pool import default_jobs
from sheaf.errors import Message, SheafError
from sheaf.records.record import Record
from sheaf.records.schema import Column, Schema

if TYPE_CHECKING:
    from pydantic_monty import AsyncMonty, OSPolicy, ResourceLimits

PRINTED_BYTES = 1 << 20
GRACE_SECONDS = 5.0  # Beyond its own limit, after which the sandbox's process is killed.
_CLOCK_WORDS = {"today", "now", "utcnow", "time", "localtime", "gmtime"}


class ScriptConfig(NodeConfig):
    code: str = setting(
        "代码",
        "Python that ends with a dict. It sees fields, items, params, file and today.",
        "以字段字典结尾的 Python 代码，可使用 fields、items、params、file 和 today。",
        max_length=1_000_000,
    )
    provides: list[str] | None = setting(
        "输出字段", "The fields that it sets, for preflight.", "它设置的字段，供预检使用。", None
    )
    seconds: float = setting("秒数上限", "Its time limit.", "时间上限。", 5, gt=0, le=3600)
    megabytes: int = setting("内存（MB）", "Its memory limit.", "内存上限。", 128, ge=1, le=4096)


class Script(Node[ScriptConfig]):
    """Compute fields in sandboxed Python."""

    Config = ScriptConfig
    rendered = ("code",)
    label = Message("node.script", "Script", "脚本")

    def __init__(self, config: ScriptConfig) -> None:
        super().__init__(config)
        self._sandbox: AsyncMonty | None = None
        self._starting = asyncio.Lock()
        self._resources = AsyncExitStack()

    def contract(self, upstream: Schema) -> Contract:
        tree = _parse(self.config.code)
        self._words = {getattr(node, "id", getattr(node, "attr", "")) for node in ast.walk(tree)}
        provides = _result_keys(tree) if self.config.provides is None else self.config.provides
        return Contract(
            provides=Schema(tuple(map(Column, provides or ()))),
            references=_fields_read(tree),
            open=provides is None,
            concurrency=default_jobs(),
        )

    async def run(self, record: Record, step: Step) -> Result:
        from pydantic_monty import MontyError

        # The same input gives the same result: the clock stands still, and chance is seeded.
        seed = repr(sorted((name, str(value.data)) for name, value in record.fields.items()))
        policy: OSPolicy = {"random_start": {"seed": seed}, "sleep": "zero"}
        if self._words & _CLOCK_WORDS:
            policy["datetime"] = datetime.combine(step.today, time())
        inputs = self._inputs(record, step)
        try:
            try:
                result, printed = await self._execute(_numbers(inputs, Decimal), policy)
            except MontyError as error:
                # Python refuses `Decimal * 1.13`. A script has no effects, so it can start again.
                if "Decimal" not in str(error) or not isinstance(error.exception(), TypeError):
                    raise
                result, printed = await self._execute(_numbers(inputs, float), policy)
        except MontyError as error:
            raise self._failure(error) from None
        if result is not None and not isinstance(result, dict):
            raise SheafError(
                "script.result",
                "The script must end with a dict of fields, such as {'total': 3}.",
                "脚本必须以字段字典结尾，例如 {'total': 3}。",
            )
        fields = {str(name): as_value(value) for name, value in (result or {}).items()}
        return Result(fields, trace={"printed": printed} if printed else None)

    async def _execute(self, inputs: dict[str, Any], policy: "OSPolicy") -> tuple[Any, str]:
        from pydantic_monty import CollectString

        limits: ResourceLimits = {
            "max_feed_duration_secs": self.config.seconds,
            "max_memory": self.config.megabytes << 20,
        }
        printed, sandbox = CollectString(PRINTED_BYTES), await self._started()
        async with sandbox.checkout(limits=limits, os_policy=policy) as session:
            result = await session.feed_run(self.config.code, inputs=inputs, print_callback=printed)
        return result, printed.output

    def _inputs(self, record: Record, step: Step) -> dict[str, Any]:
        """Only what the code names is looked at, so that it depends on nothing else."""
        inputs: dict[str, Any] = {"fields": typed(record.fields)}
        bare = step.names(Record(items=record.items, source=record.source))
        inputs |= {name: bare[name] for name in self._words & {"items", "file", "today"}}
        if "params" in self._words:
            inputs["params"] = dict(step.variables)
        return inputs

    async def _started(self) -> "AsyncMonty":
        from pydantic_monty import AsyncMonty

        async with self._starting:
            if self._sandbox is None:
                pool = AsyncMonty(request_timeout=self.config.seconds + GRACE_SECONDS)
                self._sandbox = await self._resources.enter_async_context(pool)
        return self._sandbox

    async def close(self) -> None:
        await self._resources.aclose()

    def _failure(self, error: Any) -> SheafError:
        cause = error.exception()
        if isinstance(cause, TimeoutError) or getattr(error, "timed_out", False):
            return SheafError(
                "script.timeout",
                f"The script passed its time limit of {self.config.seconds:g} seconds."
                " Look for an endless loop, or raise its `seconds`.",
                f"脚本运行超过 {self.config.seconds:g} 秒。请检查死循环，或调高 `seconds`。",
            )
        if isinstance(cause, MemoryError):
            return SheafError(
                "script.memory",
                f"The script passed its memory limit of {self.config.megabytes} MB, or printed"
                " over 1 MB. Use less, or raise its `megabytes`.",
                f"脚本内存超过 {self.config.megabytes} MB 或输出过多。请调高 `megabytes`。",
            )
        frames = error.traceback() if hasattr(error, "traceback") else []
        line = frames[-1].line if frames else 1
        told = f"{type(cause).__name__}: {cause}"[:500]
        return SheafError(
            "script.failed",
            f"The script failed at line {line} with {told}. Correct the script or the value.",
            f"脚本第 {line} 行出错（{told}）。请更正脚本或数据。",
        )


def _numbers(value: Any, fractional: type[Decimal] | type[float]) -> Any:
    """Numbers written without a point become ints, and the others `fractional`."""
    match value:
        case Decimal():
            return int(value) if value.as_tuple().exponent == 0 else fractional(value)
        case list():
            return [_numbers(entry, fractional) for entry in value]
        case dict():
            return {key: _numbers(entry, fractional) for key, entry in value.items()}
    return value


def _parse(code: str) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        line, cause = getattr(error, "lineno", 1), getattr(error, "msg", "too deeply nested")
        raise SheafError(
            "script.syntax",
            f"The script has a syntax error at line {line}: {cause}. Correct it there.",
            f"脚本第 {line} 行有语法错误（{cause}）。请在该处更正。",
        ) from None


def _result_keys(tree: ast.Module) -> list[str] | None:
    match tree.body:
        case [*_, ast.Expr(ast.Dict(keys))]:
            names = [str(key.value) for key in keys if isinstance(key, ast.Constant)]
            return names if len(names) == len(keys) else None
    return None


def _fields_read(tree: ast.Module) -> tuple[str, ...]:
    """The `fields['name']` that it takes for granted: those that it names in no other way."""
    read, texts = [], []
    for node in ast.walk(tree):
        match node:
            case ast.Subscript(ast.Name("fields"), ast.Constant(str(name)), ast.Load()):
                read.append(name)
            case ast.Constant(str(text)):
                texts.append(text)
            case ast.Try():
                return ()
    return tuple(name for name in dict.fromkeys(read) if texts.count(name) == read.count(name))


NODE = Script
