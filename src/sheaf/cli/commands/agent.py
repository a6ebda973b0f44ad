"""`sheaf agent`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from sheaf.cli.prompts import unlock_if_used
from sheaf.cli.session import (
    SOME_FAILED,
    JsonOption,
    WorkspaceOption,
    opened,
    print_json,
    print_table,
)
from sheaf.errors import SheafError

Name = Annotated[str, typer.Argument(metavar="NAME")]
ModelOption = Annotated[str | None, typer.Option(help="A model's name, or none.")]
TemplateOption = Annotated[str | None, typer.Option(help="A template's name or file.")]


def register(app: typer.Typer) -> None:
    group = typer.Typer(help="Run one agent alone, and save agents by name.", no_args_is_help=True)
    group.command("list")(list_agents)
    for command in (run, save, remove, criteria, wordings):
        group.command()(command)
    app.add_typer(group, name="agent")


def list_agents(as_json: JsonOption = False, workspace: WorkspaceOption = None) -> None:
    """List the four agents and the saved ones."""
    with opened(workspace) as place:
        agents, language = place.agents.all(), place.settings.language
    if as_json:
        print_json(agents)
    else:
        roles = {agent.name: agent.title.text(language) for agent in agents}
        headings = ["名称", "角色"] if language == "zh" else ["Name", "Role"]
        print_table(headings, [[agent.name, roles[agent.role]] for agent in agents])


def run(
    agent: Annotated[str, typer.Argument(metavar="AGENT", help="A name, or a file of settings.")],
    paths: Annotated[list[Path] | None, typer.Argument(metavar="[PATH]...")] = None,
    records: Annotated[Path | None, typer.Option(help="Rows: a JSONL, CSV or xlsx file.")] = None,
    template: TemplateOption = None,
    model: ModelOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Run an agent on documents or rows, and print an envelope a line."""
    from sheaf.tables.importing.records import read_records

    with opened(workspace) as place:
        settings = _settings(Path(agent)) if agent.lower().endswith(".json") else {"agent": agent}
        settings |= {k: v for k, v in (("template", template), ("model", model)) if v is not None}
        inputs = [*place.services.library.take(paths or ())]
        inputs += read_records(records)[1] if records else ()
        if not paths and not records:
            raise SheafError(
                "agent.no_input",
                "Give the agent files, a folder or --records.",
                "请为智能体指定文件、文件夹或 --records。",
            )
        unlock_if_used(place)
        envelopes = place.agents.run(settings, records=inputs)
    for envelope in envelopes:
        print_json(envelope)
    if any(envelope.status == "failed" for envelope in envelopes):
        raise typer.Exit(SOME_FAILED)


def save(
    name: Name,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Its settings as JSON, or -.")],
    workspace: WorkspaceOption = None,
) -> None:
    """Save an agent under a name, which workflows can then use."""
    with opened(workspace) as place:
        place.agents.save(name, _settings(file))


def remove(name: Name, workspace: WorkspaceOption = None) -> None:
    """Remove a saved agent."""
    with opened(workspace) as place:
        place.agents.delete(name)


def criteria(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A document or text file, or -.")],
    template: TemplateOption = "resume",
    model: ModelOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Print a judge's settings, drafted from a job description or a review policy."""
    import json

    from sheaf.documents.read import read_document

    with opened(workspace) as place:
        if file.suffix.lower() in ("", ".txt", ".md"):
            text = _text(file)
        else:
            pages = read_document(_bytes(file), file.name).pages
            text = "\n".join(
                page.block_text(b).replace("\n", " ") for page in pages for b in page.blocks
            )
        unlock_if_used(place)
        drafted = place.agents.criteria(text, template, model)
    print(json.dumps({"agent": "judge", "criteria": drafted}, ensure_ascii=False, indent=2))


def wordings(
    template: Annotated[str, typer.Argument(metavar="TEMPLATE")],
    model: ModelOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Print a template with labels that a model proposes. A saved template is updated."""
    with opened(workspace) as place:
        unlock_if_used(place)
        print(place.agents.wordings(template, model).to_json())


def _bytes(file: Path) -> bytes:
    try:
        return sys.stdin.buffer.read() if str(file) == "-" else file.read_bytes()
    except OSError as error:
        raise SheafError(
            "file.unreadable",
            f"{file} could not be opened ({error.strerror}). Check its name.",
            f"无法打开 {file}（{error.strerror}）。请检查文件名。",
        ) from None


def _text(file: Path) -> str:
    from sheaf.records.text import decode

    return decode(_bytes(file), file.name)


def _settings(file: Path) -> dict[str, Any]:
    from sheaf.engine.workflow import parse_json

    settings = parse_json(_text(file), file.name)
    if not isinstance(settings, dict):
        raise SheafError(
            "agent.not_settings",
            f'{file} must hold one JSON object, such as {{"agent": "writer"}}.',
            f'{file} 应包含一个 JSON 对象，例如 {{"agent": "writer"}}。',
        )
    return settings
