"""`sheaf debug` and `sheaf try`."""

from pathlib import Path
from typing import Annotated

import typer

from sheaf.cli.debugging import converse, typed_value
from sheaf.cli.running import FlowArgument, HostOption, ParamOption, RecordsOption, conclude, pairs
from sheaf.cli.session import SOME_FAILED, WorkspaceOption, opened, print_json

FieldOption = Annotated[
    list[str] | None,
    typer.Option("--field", "-f", metavar="NAME=VALUE", help="A field of the input: JSON or text."),
]
FileArgument = Annotated[Path | None, typer.Argument(help="A document to take as the input.")]


def register(app: typer.Typer) -> None:
    app.command()(debug)
    app.command("try")(try_node)


def debug(
    flow: FlowArgument,
    file: FileArgument = None,
    field: FieldOption = None,
    records: RecordsOption = None,
    breakpoints: Annotated[
        list[str] | None,
        typer.Option("--break", "-b", metavar="NODE", help="Hold here, not at the first node."),
    ] = None,
    param: ParamOption = None,
    allow_host: HostOption = None,
    folder: WorkspaceOption = None,
) -> None:
    """Step through a workflow, seeing and changing each node's input."""
    with opened(folder) as workspace:
        fields = {name: typed_value(text) for name, text in pairs(field).items()}
        run = workspace.runs.start(
            flow,
            [file] if file else (),
            records=[fields] if fields else records,
            params=pairs(param),
            allow_hosts=allow_host or (),
            breakpoints=breakpoints or (),
            stepping=not breakpoints,
        )
        converse(run, workspace.settings.language)
        conclude(run, None, workspace.settings.language, as_json=False)


def try_node(
    flow: FlowArgument,
    node: str,
    file: FileArgument = None,
    field: FieldOption = None,
    param: ParamOption = None,
    allow_host: HostOption = None,
    folder: WorkspaceOption = None,
) -> None:
    """Run one node alone, and print its step as JSON."""
    with opened(folder) as workspace:
        fields = {name: typed_value(text) for name, text in pairs(field).items()}
        step = workspace.runs.try_node(flow, node, fields, pairs(param), allow_host or (), file)
    print_json(step)
    raise typer.Exit(SOME_FAILED if step.error else 0)
