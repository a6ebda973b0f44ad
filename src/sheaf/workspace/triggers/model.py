"""A trigger, as it is set and as it is reported."""

from typing import Any, Literal

from msgspec import Struct

from sheaf.engine.views import Summary
from sheaf.errors import Message
from sheaf.tables.change import EventKind

TriggerKind = Literal["folder", "schedule", "http", "row"]


class TriggerSpec(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    name: str
    kind: TriggerKind
    flow: str
    folder: str | None = None  # The one to watch, or the one that a schedule reads.
    source: str | None = None  # The table to follow, or the one that a schedule reads.
    event: EventKind = "added"
    cron: str | None = None
    zone: str | None = None  # By default, this computer's.
    params: dict[str, Any] = {}
    table: str | None = None
    output: str | None = None  # An export that is kept current.
    allow_hosts: tuple[str, ...] = ()


class Trigger(Struct, frozen=True):
    id: int
    spec: TriggerSpec
    paused: bool
    attended: bool  # Made by `sheaf watch`, and active only under that command.
    cursor: float
    problem: Message | None  # What keeps it from firing, or from writing its export, now.
    failures: int  # Firings that went wrong since a person last dismissed them.
    last: float | None  # When it last fired.
    due: float | None = None  # When a schedule fires next.


class Firing(Struct, frozen=True):
    id: int
    time: float
    run: str | None  # None if no run could start.
    inputs: int  # New ones: a batch step takes the earlier ones again too.
    open: bool  # Its run has yet to be seen to stop.
    problem: Message | None
    summary: Summary | None = None  # None once its run has been pruned.
