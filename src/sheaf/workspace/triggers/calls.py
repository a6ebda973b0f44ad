"""Fires an HTTP trigger with the files or records that a caller sent."""

import hashlib
import time
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import msgspec
from filelock import FileLock

from sheaf.engine.store import storable
from sheaf.errors import SheafError
from sheaf.records.schema import Schema
from sheaf.workspace.run import Run
from sheaf.workspace.run_inputs import as_record
from sheaf.workspace.triggers.firing import cleared, earlier_inputs, fire
from sheaf.workspace.triggers.model import Trigger
from sheaf.workspace.triggers.store import TriggerStore

if TYPE_CHECKING:
    from sheaf.workspace.workspace import Workspace

# Also ends a loop that preflight cannot see, such as one through another program.
CALLS_A_MINUTE = 300

Files = Sequence[tuple[str, bytes]]
Rows = Sequence[Mapping[str, Any]]


def call(
    workspace: "Workspace", trigger: Trigger, files: Files, rows: Rows, key: str | None
) -> Run:
    store = TriggerStore(workspace.services.database)
    sent = (_digest(key), _digest([_digests(files), rows])) if key else None
    with FileLock(workspace.folder / "triggers" / f"{trigger.id}.call.lock"):
        if sent and (known := store.called(trigger.id, sent[0])):
            if known[1] != sent[1]:
                raise SheafError(
                    "trigger.key_reused",
                    "This idempotency key came before with other content. Send a new key.",
                    "此幂等键之前用于不同的内容。请换一个新的键。",
                )
            return workspace.runs.get(known[0])
        _check_callable(store, trigger)
        job = cleared(workspace, trigger)
        if (files and rows) or (job.documents and not files):
            wanted = ("files", "文件") if job.documents else ("files or records", "文件或记录之一")
            raise SheafError(
                "trigger.wrong_input",
                f"Send the trigger '{trigger.spec.name}' {wanted[0]}, and nothing else.",
                f"请只向触发器“{trigger.spec.name}”发送{wanted[1]}。",
            )
        library = workspace.services.library
        records = [record for name, data in files for record in library.take_bytes(name, data)]
        records = records or [as_record(row) for row in rows or [{}]]
        for run in store.runs(trigger.id, limit=1) if job.batch else ():
            workspace.runs.get(run).wait()  # Or its ranks could overwrite the later ones.
        earlier = earlier_inputs(workspace, trigger, job, records)
        schema = Schema() if files else None
        return fire(workspace, trigger, records, earlier=earlier, schema=schema, call=sent)


def _check_callable(store: TriggerStore, trigger: Trigger) -> None:
    name = trigger.spec.name
    if trigger.spec.kind != "http":
        raise SheafError(
            "trigger.not_http",
            f"'{name}' is not an HTTP trigger. Add one with `sheaf trigger add NAME FLOW --http`.",
            f"“{name}”不是 HTTP 触发器。请用 `sheaf trigger add 名称 任务 --http` 添加。",
        )
    if trigger.paused:
        raise SheafError(
            "trigger.paused",
            f"The trigger '{name}' is paused. Resume it and call again.",
            f"触发器“{name}”已暂停。请恢复后再调用。",
        )
    latest = store.firings(trigger.id, CALLS_A_MINUTE)
    if len(latest) == CALLS_A_MINUTE and 0 <= time.time() - latest[-1].time < 60:
        error = SheafError(
            "trigger.too_often",
            f"The trigger '{name}' was called {CALLS_A_MINUTE} times within a minute. Check that"
            " it does not call itself, and send more in each call.",
            f"触发器“{name}”一分钟内被调用了 {CALLS_A_MINUTE} 次。"
            "请确认它没有调用自己，并在每次调用中多发送一些内容。",
        )
        if latest[0].problem != error.message:
            store.report(trigger, error.message)
        raise error


def _digests(files: Files) -> list[tuple[str, str]]:
    return [(name, hashlib.sha256(data).hexdigest()) for name, data in files]


def _digest(content: object) -> str:
    with storable():
        return hashlib.sha256(msgspec.json.encode(content, order="sorted")).hexdigest()
