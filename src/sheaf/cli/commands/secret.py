"""`sheaf secret`."""

from typing import Annotated

import typer

from sheaf.cli.prompts import read_secret, unlock
from sheaf.cli.session import JsonOption, WorkspaceOption, opened, print_json, print_table

Name = Annotated[str, typer.Argument(metavar="NAME")]


def register(app: typer.Typer) -> None:
    group = typer.Typer(help="Keep keys and tokens in the vault.", no_args_is_help=True)
    group.command("set")(set_secret)
    group.command("list")(list_secrets)
    group.command()(remove)
    app.add_typer(group, name="secret")


def set_secret(
    name: Name,
    host: Annotated[str, typer.Option(help="The only host that it may be sent to.")],
    workspace: WorkspaceOption = None,
) -> None:
    """Save a secret. It is asked for, or read from stdin."""
    with opened(workspace) as place:
        value = read_secret("Secret", "密钥", place.settings.language)
        unlock(place)
        place.models.set_secret(name, value, host)


def list_secrets(as_json: JsonOption = False, workspace: WorkspaceOption = None) -> None:
    """List the secrets' names and hosts. No command shows a value."""
    with opened(workspace) as place:
        secrets, chinese = place.models.secrets(), place.settings.language == "zh"
    if as_json:
        print_json(secrets)
    else:
        print_table(
            ["名称", "主机"] if chinese else ["Name", "Host"], [[s.name, s.host] for s in secrets]
        )


def remove(name: Name, workspace: WorkspaceOption = None) -> None:
    """Remove a secret."""
    with opened(workspace) as place:
        unlock(place)
        place.models.remove_secret(name)
