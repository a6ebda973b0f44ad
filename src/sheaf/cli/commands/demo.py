"""`sheaf demo`."""

from pathlib import Path
from typing import Annotated

import typer

from sheaf.cli.running import conclude, follow
from sheaf.cli.session import opened, print_table, speaker

MOST_COLUMNS = 7  # Beside the file's name, in a terminal. The workbook has them all.
LONGEST_SHOWN = 60


def register(app: typer.Typer) -> None:
    app.command()(demo)


def demo(
    job: Annotated[str, typer.Argument(help="invoice, resume, contract or stock.")] = "invoice",
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The workbook to write.")
    ] = Path("sheaf-demo.xlsx"),
) -> None:
    """Run a job on the bundled samples, print the table and write a workbook."""
    from tempfile import TemporaryDirectory

    from sheaf.records.value import Kind
    from sheaf.workspace.documents import sample_folder

    # In a workspace of its own, so that fictional invoices never join the user's real ones.
    with (
        TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        opened(Path(folder)) as workspace,
    ):
        language = workspace.settings.language
        run = workspace.runs.start(job, [sample_folder(job)], output=output)
        follow(run, language)
        records = list(run.records(ranked=True))
        rows = [{n: v for n, v in r.fields.items() if v.data is not None} for r in records]

        def interest(name: str) -> tuple[int, bool]:
            values = [row[name] for row in rows if name in row]
            wordy = any(len(str(value.data)) > LONGEST_SHOWN for value in values)
            return -len(values) * (not wordy), any(v.kind is Kind.IDENTIFIER for v in values)

        names = [column.name for column in run.schema.columns]
        shown = {names[0], *sorted(names[1:], key=interest)[: MOST_COLUMNS - 1]}
        columns = [column for column in run.schema.columns if column.name in shown]
        print_table(
            [speaker(workspace)("File", "文件"), *(column.title(language) for column in columns)],
            [
                [
                    record.source and record.source.file,
                    *(_cell(row[c.name].data) if c.name in row else "" for c in columns),
                ]
                for record, row in zip(records, rows, strict=True)
            ],
        )
        print()
        conclude(run, output, language, as_json=False)


def _cell(data: object) -> object:
    return ", ".join(map(str, data)) if isinstance(data, list) else data
