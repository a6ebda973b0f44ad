"""`sheaf host`."""

import typer

from sheaf.cli.session import WorkspaceOption, opened, printable


def register(app: typer.Typer) -> None:
    group = typer.Typer(help="The hosts that http nodes may reach from this workspace.")
    group.command("list")(list_all)
    group.command()(allow)
    group.command()(remove)
    app.add_typer(group, name="host", no_args_is_help=True)


def list_all(folder: WorkspaceOption = None) -> None:
    """List the allowed hosts."""
    with opened(folder) as workspace:
        for host in workspace.settings.allowed_hosts:
            print(printable(host))


def allow(host: str, folder: WorkspaceOption = None) -> None:
    """Allow HOST on all its ports, or HOST:PORT on one."""
    with opened(folder) as workspace:
        workspace.settings.allowed_hosts = [*workspace.settings.allowed_hosts, host]


def remove(host: str, folder: WorkspaceOption = None) -> None:
    """Stop allowing a host."""
    from sheaf.engine.problems import suggest
    from sheaf.errors import NotFoundError

    with opened(folder) as workspace:
        allowed, host = list(workspace.settings.allowed_hosts), host.strip().lower()
        if host not in allowed:
            en, zh = f"{host} is not among the allowed hosts.", f"{host} 不在允许的主机之列。"
            raise NotFoundError.of(suggest("host.unknown", en, zh, host, allowed))
        workspace.settings.allowed_hosts = set(allowed) - {host}
