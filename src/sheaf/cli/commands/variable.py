"""`sheaf variable`."""

from typing import Annotated

import typer

from sheaf.cli.session import JsonOption, WorkspaceOption, opened, print_json, print_table
from sheaf.errors import NotFoundError, SheafError

Name = Annotated[str, typer.Argument(metavar="NAME")]


def register(app: typer.Typer) -> None:
    group = typer.Typer(
        help="Set what {{ name }} stands for in every workflow.", no_args_is_help=True
    )
    group.command("set", context_settings={"ignore_unknown_options": True})(set_variable)
    group.command("list")(list_variables)
    group.command()(remove)
    app.add_typer(group, name="variable")


def set_variable(
    name: Name,
    value: Annotated[str, typer.Argument(metavar="VALUE")],
    workspace: WorkspaceOption = None,
) -> None:
    """Set a variable. It is stored in the open: use `sheaf secret` for keys."""
    from sheaf.engine.params import resolve
    from sheaf.engine.workflow import parse_workflow

    with opened(workspace) as place, place.services.database.write():
        if not name.isidentifier():
            raise SheafError(
                "variable.bad_name",
                f"{name} cannot name a variable. Use letters, digits and underscores.",
                f"{name} 不能用作变量名。请使用文字、数字和下划线。",
            )
        typed, _ = resolve(parse_workflow({"nodes": []}), {name: value})  # As `-p` would read it.
        place.settings.variables = {**place.settings.variables, **typed}


def list_variables(as_json: JsonOption = False, workspace: WorkspaceOption = None) -> None:
    """List the workspace's variables."""
    with opened(workspace) as place:
        variables, chinese = place.settings.variables, place.settings.language == "zh"
    if as_json:
        print_json(variables)
    else:
        print_table(["名称", "值"] if chinese else ["Name", "Value"], variables.items())


def remove(name: Name, workspace: WorkspaceOption = None) -> None:
    """Remove a variable."""
    with opened(workspace) as place, place.services.database.write():
        variables = dict(place.settings.variables)
        if name not in variables:
            raise NotFoundError(
                "variable.unknown",
                f"There is no variable {name}. `sheaf variable list` shows them.",
                f"没有名为 {name} 的变量。可用 `sheaf variable list` 查看。",
            )
        del variables[name]
        place.settings.variables = variables
