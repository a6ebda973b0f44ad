"""A record at some point of its way, and how steps change it."""

from hashlib import sha256

from msgspec import Struct
from msgspec.structs import replace

from sheaf.engine.node import ERROR, Result
from sheaf.engine.store import encode
from sheaf.records.record import Record, Source, Status
from sheaf.records.value import Kind, Value

HALTING = (Status.FAILED, Status.SKIPPED)


class State(Struct, frozen=True):
    record: Record
    digest: bytes  # Of the input and each change since, so a step hashes only its own output.
    seen: int = 0  # The nodes whose results are in it, as bits.
    rank: int | None = None


def changed(record: Record, result: Result, source: Source | None) -> Record:
    stopped = record.verdict is Status.FAILED or (
        record.verdict is Status.SKIPPED and result.verdict is not Status.FAILED
    )
    return Record(
        record.fields | result.fields if result.fields else record.fields,
        record.items if result.items is None else result.items,
        source,
        record.verdict if stopped else result.verdict or record.verdict,
        record.reason if stopped else result.reason or record.reason,
    )


def advanced(state: State, result: Result, source: Source | None, seen: int = 0) -> State:
    rank = state.rank if result.rank is None else result.rank
    if not (result.fields or result.verdict or result.reason or result.items is not None):
        if source is state.record.source:
            return State(state.record, state.digest, state.seen | seen, rank)
        return State(replace(state.record, source=source), state.digest, state.seen | seen, rank)
    change = encode((result.fields, result.items, result.verdict, result.reason))
    digest = sha256(state.digest + change).digest()
    return State(changed(state.record, result, source), digest, state.seen | seen, rank)


def as_part(result: Result, part: Record, source: Source | None) -> tuple[Result, Source | None]:
    """What a step that split its item did for one part. The file is this run's, reused or not."""
    if source is not None and part.source is not None:
        source = replace(source, pages=part.source.pages)
    change = Result(result.fields | part.fields, part.items, part.verdict, part.reason)
    return replace(change, outcome=result.outcome, rank=result.rank), source


def part_name(whole: str, index: int) -> str:
    return f"{whole}{index:06}."  # Sorts as text in the order of the parts.


def caught(failure: Result) -> Result:
    """A failure as its error branch sees it."""
    text = failure.reason.en if failure.reason else ""
    fields = failure.fields | {ERROR: Value(text, Kind.TEXT)}
    return Result(fields, outcome=ERROR, usage=failure.usage, trace=failure.trace)
