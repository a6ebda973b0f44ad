"""`sheaf ask`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sheaf.cli.session import (
    JsonOption,
    WorkspaceOption,
    opened,
    print_json,
    print_table,
    printable,
)
from sheaf.errors import Language, Message

if TYPE_CHECKING:
    from sheaf.assistant.answers import Exchange, Proposal
    from sheaf.assistant.assistant import Assistant
    from sheaf.assistant.citing import Saying
    from sheaf.assistant.sources import Citation


def register(app: typer.Typer) -> None:
    app.command()(ask)


def ask(
    question: Annotated[list[str] | None, typer.Argument(metavar="QUESTION")] = None,
    files: Annotated[
        list[Path] | None,
        typer.Option(
            "--file", "-f", metavar="PATH", help="Add this file or folder, and ask about it."
        ),
    ] = None,
    go_on: Annotated[
        bool, typer.Option("--continue", "-c", help="Go on with the latest conversation.")
    ] = False,
    apply: Annotated[
        int | None, typer.Option(metavar="N", help="Make the proposed change N.")
    ] = None,
    undo: Annotated[int | None, typer.Option(metavar="N", help="Undo the change N.")] = None,
    as_json: JsonOption = False,
    folder: WorkspaceOption = None,
) -> None:
    """Ask the assistant about the workspace's documents and tables."""
    from sheaf.assistant.answering import Subject
    from sheaf.assistant.assistant import Assistant

    with opened(folder) as workspace:
        assistant, printer = Assistant(workspace), _Printer(workspace.settings.language)
        if apply is not None:
            printer.proposal(assistant.apply(apply, wait=True))
        elif undo is not None:
            printer.proposal(assistant.undo(undo))
        else:
            added = workspace.add(files) if files else []
            subject = Subject(tuple(file.id for file in added if file.state != "skipped"))
            latest = next((c.name for c in assistant.conversations()), None) if go_on else None
            asked = " ".join(question or ())
            if as_json:
                return print_json(assistant.ask(asked, subject, latest))
            exchange = assistant.ask(asked, subject, latest, printer.show)
            printer.ending(exchange)
            _offer(assistant, exchange, printer)
        return None


def _offer(assistant: "Assistant", exchange: "Exchange", printer: "_Printer") -> None:
    question = Message("", "Make this change?", "执行这项更改吗？").text(printer.language)
    for proposal in exchange.proposals:
        printer.proposal(proposal)
        if sys.stdin.isatty() and typer.confirm(question):
            printer.proposal(assistant.apply(proposal.id, wait=True))


class _Printer:
    def __init__(self, language: Language) -> None:
        self.language: Language = language
        self._cited: list[Citation] = []

    def show(self, event: "Saying | Message") -> None:
        if isinstance(event, Message):
            typer.echo(f"({event.text(self.language)}…)", err=True)
        elif event.citation is None:
            print(printable(event.text), end="", flush=True)
        else:
            if event.citation not in self._cited:
                self._cited.append(event.citation)
            print(f"[{self._cited.index(event.citation) + 1}]", end="", flush=True)

    def ending(self, exchange: "Exchange") -> None:
        if exchange.sayings:
            print("\n")
        for number, source in enumerate(self._cited or exchange.passages, 1):
            self._line(
                f"[{number}] {source.file}, page {source.page}: {source.quote}",
                f"[{number}] {source.file}，第 {source.page} 页：{source.quote}",
            )
        for figures in exchange.figures:
            of = "; ".join([figures.table, *figures.conditions])
            self._line(f"From the table {of}", f"来自表格 {of}")
            print_table(figures.headings, figures.rows)
            for note in figures.notes:
                self._line(note.en, note.zh)
        for note in exchange.notes:
            typer.echo(printable(note.text(self.language)), err=True)

    def proposal(self, proposal: "Proposal") -> None:
        title, number = proposal.preview.title, proposal.id
        self._line(title.en, title.zh)
        if proposal.state == "proposed":
            for detail in proposal.preview.details:
                self._line(f"  {detail.en}", f"  {detail.text('zh')}")
            command = f"`sheaf ask --apply {number}`"
            self._line(
                f"Nothing has changed. {command} does it.", f"尚未更改。可用 {command} 执行。"
            )
        elif proposal.state == "applied":
            command = f"`sheaf ask --undo {number}`"
            self._line(f"Done. {command} takes it back.", f"已执行。可用 {command} 撤销。")
        elif proposal.state == "undone":
            self._line("Undone.", "已撤销。")

    def _line(self, en: str, zh: str) -> None:
        print(printable(Message("", en, zh).text(self.language)))
