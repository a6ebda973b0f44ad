"""`sheaf run` and `sheaf resume`."""

from pathlib import Path
from typing import Annotated

import typer

from sheaf.cli.prompts import unlock_if_used
from sheaf.cli.running import FlowArgument, HostOption, ParamOption, RecordsOption, conclude, pairs
from sheaf.cli.session import JsonOption, WorkspaceOption, opened

OutputOption = Annotated[
    Path | None,
    typer.Option(
        "--output", "-o", metavar="FILE", help="Write the rows: xlsx, csv, md, html or jsonl."
    ),
]
JobsOption = Annotated[int | None, typer.Option(metavar="N", help="How many worker processes.")]
ClusterOption = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Read the documents on this Dask cluster.")
]
PasswordOption = Annotated[
    str | None, typer.Option(envvar="SHEAF_PDF_PASSWORD", help="For protected PDFs. Never stored.")
]


def register(app: typer.Typer) -> None:
    app.command()(run)
    app.command()(resume)


def run(
    flow: FlowArgument,
    paths: Annotated[list[Path] | None, typer.Argument(metavar="[PATH]...", readable=False)] = None,
    records: RecordsOption = None,
    param: ParamOption = None,
    output: OutputOption = None,
    table: Annotated[str | None, typer.Option(metavar="NAME", help="The table to fill.")] = None,
    as_json: JsonOption = False,
    jobs: JobsOption = None,
    cluster: ClusterOption = None,
    allow_host: HostOption = None,
    password: PasswordOption = None,
    folder: WorkspaceOption = None,
) -> None:
    """Run a job on files and folders, or on the rows of a file."""
    with opened(folder) as workspace:
        unlock_if_used(workspace)
        started = workspace.runs.start(
            flow,
            paths or (),
            records=records,
            params=pairs(param),
            table=table,
            jobs=jobs,
            cluster=cluster,
            allow_hosts=allow_host or (),
            password=password,
            output=output,
        )
        conclude(started, output, workspace.settings.language, as_json=as_json)


def resume(
    run: Annotated[
        str | None, typer.Argument(help="By default, the latest unfinished run.")
    ] = None,
    param: ParamOption = None,
    item: Annotated[list[int] | None, typer.Option(metavar="N", help="Only this input.")] = None,
    node: Annotated[
        str | None, typer.Option("--from", metavar="NODE", help="Run NODE and all after it afresh.")
    ] = None,
    output: OutputOption = None,
    as_json: JsonOption = False,
    jobs: JobsOption = None,
    cluster: ClusterOption = None,
    allow_host: HostOption = None,
    password: PasswordOption = None,
    folder: WorkspaceOption = None,
) -> None:
    """Continue a run, and retry its failures."""
    from sheaf.workspace.run import check_output

    with opened(folder) as workspace:
        earlier = workspace.runs.latest() if run is None else workspace.runs.get(run)
        if (output := output or earlier.output) is not None:
            check_output(output)
        unlock_if_used(workspace)
        resumed = workspace.runs.resume(
            earlier.id,
            params=pairs(param),
            items=item or None,
            node=node,
            jobs=jobs,
            cluster=cluster,
            allow_hosts=allow_host or (),
            password=password,
        )
        conclude(resumed, output, workspace.settings.language, as_json=as_json)
