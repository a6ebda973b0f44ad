"""The prompt at a breakpoint."""

import json
from typing import TYPE_CHECKING, Any

from sheaf.cli.session import printable
from sheaf.errors import Language, Message, SheafError

if TYPE_CHECKING:
    from sheaf.engine.views import Hold, StepView
    from sheaf.records.record import Fields
    from sheaf.workspace.run import Run

SHOWN_CHARACTERS = 300

_HELP = Message(
    "debug.help",
    "Enter or s: one step.  c: continue.  NAME=VALUE: change the input.  q: quit.",
    "回车或 s：单步。c：继续。名称=值：修改输入。q：退出。",
)


def typed_value(text: str) -> Any:
    """JSON if it reads as JSON, else the text itself."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def _shown(fields: "Fields") -> str:
    data = {name: value.data for name, value in fields.items()}
    return json.dumps(data, ensure_ascii=False)


def told(step: "StepView", language: Language) -> str:
    """A step's output in one line."""
    output = step.output
    parts = (
        _shown(output.fields)[:SHOWN_CHARACTERS] if output.fields else None,
        output.outcome and f"→ {output.outcome}",
        output.reason.text(language) if output.reason else None,
    )
    return " ".join(filter(None, parts))


def converse(run: "Run", language: Language) -> None:
    print(_HELP.text(language))
    shown: dict[int, int] = {}  # For each item, how many of its steps have been printed.
    while True:
        hold = run.wait_for_hold()
        for item in shown:
            for step in run.steps(item, offset=shown[item]):
                print(printable(f"  {step.node} {step.state}: {told(step, language)}"))
                shown[item] += 1
        if hold is None:
            return
        shown = {hold.item: len(run.steps(hold.item, limit=-1))}
        print(printable(f"#{hold.item} {hold.node} ← {_shown(hold.input.fields)}"))
        _ask(run, hold, language)


def _ask(run: "Run", hold: "Hold", language: Language) -> None:
    edits: dict[str, Any] = {}
    while True:
        try:
            line = input(f"({printable(hold.node)}) ").strip()
        except EOFError:
            line = "q"
        name, is_edit, value = line.partition("=")
        if is_edit and name.strip():
            edits[name.strip()] = typed_value(value.strip())
        elif line in ("q", "quit"):
            run.cancel()
            run.wait()
            return None
        elif line in ("", "s", "step", "c", "continue"):
            try:
                return run.proceed(step=not line.startswith("c"), fields=edits)
            except SheafError as error:
                print(printable(error.message.text(language)))
        else:
            print(_HELP.text(language))
