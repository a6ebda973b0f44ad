"""Refuses a trigger that could not work, at the time when it is set."""

import time
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from sheaf.engine.params import plain
from sheaf.errors import SheafError
from sheaf.nodes import flows
from sheaf.storage.places import expanded
from sheaf.workspace.run import check_output
from sheaf.workspace.triggers import folder
from sheaf.workspace.triggers.job import Job, job_of
from sheaf.workspace.triggers.loops import check_no_loop
from sheaf.workspace.triggers.model import TriggerSpec
from sheaf.workspace.triggers.schedule import next_time
from sheaf.workspace.triggers.store import TriggerStore

if TYPE_CHECKING:
    from sheaf.workspace.workspace import Workspace

MOST_TRIGGERS = 200  # Each has a thread.
LONGEST_NAME = 100

_NEEDS = {"folder": "folder", "schedule": "cron", "row": "source"}
_TAKES = {
    "folder": {"folder"},
    "schedule": {"cron", "zone", "folder", "source"},
    "row": {"source"},
    "http": set(),
}
_WORDS = {
    "folder": ("folder", "文件夹"),
    "cron": ("schedule", "定时规则"),
    "zone": ("time zone", "时区"),
    "source": ("table to take rows from", "来源表格"),
}


def tidied(workspace: "Workspace", spec: TriggerSpec) -> TriggerSpec:
    """So that it means the same from any working folder."""
    return replace(
        spec,
        name=spec.name.strip(),
        flow=flows.find(spec.flow, workspace.services).reference or spec.flow,
        folder=_absolute(spec.folder),
        output=_absolute(spec.output),
        params={name: plain(value) for name, value in spec.params.items()},
        **{
            n: (getattr(spec, n) or "").strip() or None for n in ("source", "cron", "zone", "table")
        },
    )


def check(workspace: "Workspace", spec: TriggerSpec, own: int | None, *, attended: bool) -> None:
    """`own` is the trigger that `spec` is to replace."""
    store = TriggerStore(workspace.services.database)
    triggers = [trigger for trigger in store.all() if trigger.id != own]
    others = [trigger.spec for trigger in triggers]
    _check_name(spec.name, others)
    _check_settings(spec)
    if spec.cron is not None:
        next_time(spec.cron, spec.zone, time.time())
    if spec.folder is not None:
        _check_folder(spec.folder, workspace.folder)
    job = job_of(workspace, spec)
    _check_inputs(spec, job)
    check_no_loop(workspace, spec, job, others)
    if spec.source is not None:
        # Jobs are chained before the first has run, and so before it has made its table.
        coming = [other.table or other.flow for other in others] + flows.built_in_names()
        if spec.source not in coming + [each.name for each in workspace.workflows.list()]:
            workspace.services.tables.catalog.get(spec.source)
    if spec.output is not None:
        _check_export(store, spec, attended)
        for other in triggers:
            if other.spec.output == spec.output and not other.attended:
                raise SheafError(
                    "trigger.output_taken",
                    f"The trigger '{other.spec.name}' already keeps {spec.output}."
                    " Choose another file.",
                    f"触发器“{other.spec.name}”已在更新 {spec.output}。请换一个文件。",
                )


def _check_export(store: TriggerStore, spec: TriggerSpec, attended: bool) -> None:
    """Only `sheaf watch -o` replaces a file that Sheaf did not write, and never an input."""
    path = Path(spec.output or "")
    check_output(path)
    replaceable = attended and not path.is_relative_to(spec.folder or "")
    if path.exists() and not replaceable and not store.is_output(str(path), folder.place_of(path)):
        raise SheafError(
            "trigger.output_not_ours",
            f"{path} exists, and would be overwritten. Move it, or choose another name.",
            f"{path} 已存在，会被覆盖。请移走它或换个文件名。",
        )


def _absolute(path: str | None) -> str | None:
    """Windows' "Copy as path" puts quotes around it."""
    path = (path or "").strip().strip('"').replace("\0", "")
    return str(expanded(path).resolve()) if path else None


def _check_name(name: str, others: list[TriggerSpec]) -> None:
    if not name.strip(".") or len(name) > LONGEST_NAME or "/" in name or not name.isprintable():
        raise SheafError(
            "trigger.bad_name",
            f"A trigger's name needs from 1 to {LONGEST_NAME} characters, and no '/'.",
            f"触发器名称须为 1 到 {LONGEST_NAME} 个字符，且不能含“/”。",
        )
    if any(other.name == name for other in others):
        raise SheafError(
            "trigger.exists",
            f"There is already a trigger '{name}'. Choose another name, or remove that one.",
            f"已有名为“{name}”的触发器。请换一个名称，或先删除它。",
        )
    if len(others) >= MOST_TRIGGERS:
        raise SheafError(
            "trigger.too_many",
            f"A workspace holds at most {MOST_TRIGGERS} triggers. Remove some first.",
            f"一个工作区最多有 {MOST_TRIGGERS} 个触发器。请先删除一些。",
        )


def _check_settings(spec: TriggerSpec) -> None:
    for setting, (en, zh) in _WORDS.items():
        given = getattr(spec, setting) is not None
        if not given and _NEEDS.get(spec.kind) == setting:
            raise SheafError(
                "trigger.incomplete", f"This trigger needs a {en}.", f"此触发器需要{zh}。"
            )
        if given and (setting not in _TAKES[spec.kind] or (setting == "source" and spec.folder)):
            raise SheafError(
                "trigger.unused_setting",
                f"This trigger has no use for a {en}. Leave it out.",
                f"此触发器用不到{zh}，请去掉。",
            )


def _check_folder(watched: str, workspace: Path) -> None:
    if not Path(watched).is_dir():
        raise folder.missing(watched)
    if Path(watched).is_relative_to(workspace.resolve()):
        raise SheafError(
            "trigger.own_folder",
            f"{watched} is part of the workspace itself. Choose a folder outside it.",
            f"{watched} 属于工作区本身。请选择工作区以外的文件夹。",
        )


def _check_inputs(spec: TriggerSpec, job: Job) -> None:
    if spec.kind == "schedule" and job.documents and not (spec.folder or spec.source):
        raise SheafError(
            "trigger.needs_files",
            "This job reads documents, so its schedule needs a folder or a table to read.",
            "此任务用于读取文档，请为定时触发器指定要读取的文件夹或表格。",
        )
