"""`sheaf teach`, `sheaf eval`, `sheaf template` and `sheaf layouts`."""

from pathlib import Path
from typing import Annotated

import typer

from sheaf.cli.running import FlowArgument
from sheaf.cli.session import (
    SOME_FAILED,
    JsonOption,
    WorkspaceOption,
    opened,
    print_json,
    print_table,
    printable,
    speaker,
)

Labels = Annotated[
    Path, typer.Argument(metavar="LABELS", help="A truth.jsonl, or a corrected export.")
]
TemplateArgument = Annotated[str, typer.Argument(metavar="TEMPLATE", help="A name or a file.")]


def register(app: typer.Typer) -> None:
    app.command()(teach)
    app.command("eval")(evaluate)
    templates = typer.Typer(no_args_is_help=True, help="List, save and propose field templates.")
    templates.command("list")(list_templates)
    for command in (show, save, delete, suggest):
        templates.command()(command)
    app.add_typer(templates, name="template")
    layouts = typer.Typer(no_args_is_help=True, help="List, forget and share learned layouts.")
    layouts.command("list")(list_layouts)
    layouts.command()(forget)
    layouts.command()(export)
    layouts.command("import")(import_layouts)
    app.add_typer(layouts, name="layouts")


def teach(flow: FlowArgument, labels: Labels, folder: WorkspaceOption = None) -> None:
    """Learn layouts from files whose right values are known."""
    with opened(folder) as workspace:
        say = speaker(workspace)
        taught = workspace.templates.teach(flow, labels)
        print(say(f"Documents learned from: {taught.documents}", f"已学习文档：{taught.documents}"))
        for file, field in taught.not_found:
            print(
                printable(
                    say(f"  {file}: {field} is not on the page", f"  {file}：页面上没有 {field}")
                )
            )
        for _, reason in taught.failures:
            print(printable(f"  {say(reason.en, reason.zh)}"))
    raise typer.Exit(SOME_FAILED if taught.failures else 0)


def evaluate(
    flow: FlowArgument, labels: Labels, as_json: JsonOption = False, folder: WorkspaceOption = None
) -> None:
    """Score a job against files whose right values are known, and list its errors."""
    with opened(folder) as workspace:
        say = speaker(workspace)
        report = workspace.templates.evaluate(flow, labels)
    if as_json:
        return print_json(report)
    if report.mistakes:
        print_table(
            say("File|Field|Wanted|Got|Flag", "文件|字段|应为|实为|标记").split("|"),
            [
                (m.file, m.field, m.wanted, m.got, m.flag and say(m.flag.en, m.flag.zh))
                for m in report.mistakes
            ],
        )
        print()
    tallies = [*report.fields.items(), (say("ALL", "合计"), report.total)]
    print_table(
        say(
            "Field|Count|Accuracy|Wrong, unflagged|Flagged", "字段|数量|准确率|错且未标记|已标记"
        ).split("|"),
        [(name, t.count, *(f"{share:.3f}" for share in t.shares())) for name, t in tallies],
    )
    print(say("Rows that need no review: ", "无需核对的行：") + f"{report.clean_rows:.3f}")
    if report.items_f1 is not None:
        print(say("Line items, F1: ", "明细行 F1：") + f"{report.items_f1:.3f}")
    return None


def list_templates(as_json: JsonOption = False, folder: WorkspaceOption = None) -> None:
    """List the built-in and saved templates."""
    with opened(folder) as workspace:
        say, found = speaker(workspace), workspace.templates.list()
    if as_json:
        return print_json(found)
    kinds = {True: say("saved", "已保存"), False: say("built in", "内置")}
    rows = [(t.name, t.fields, kinds[t.saved]) for t in found]
    return print_table(say("Template|Fields|", "模板|字段数|").split("|"), rows)


def show(template: TemplateArgument, folder: WorkspaceOption = None) -> None:
    """Print a template as JSON."""
    with opened(folder) as workspace:
        print(workspace.templates.get(template).to_json())


def save(file: Path, folder: WorkspaceOption = None) -> None:
    """Save a template file in the workspace, under its own name."""
    with opened(folder) as workspace:
        print(printable(workspace.templates.save(file).name))


def delete(name: str, folder: WorkspaceOption = None) -> None:
    """Delete a saved template."""
    with opened(folder) as workspace:
        workspace.templates.delete(name)


def suggest(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...")],
    name: Annotated[str, typer.Option(help="The template's name.")] = "template",
    folder: WorkspaceOption = None,
) -> None:
    """Propose a template from a few sample documents, as JSON."""
    with opened(folder) as workspace:
        files = [file.id for file in workspace.documents.add(paths) if file.state == "read"]
        print(workspace.templates.suggest(files, name).to_json())


def list_layouts(as_json: JsonOption = False, folder: WorkspaceOption = None) -> None:
    """List what has been learned."""
    with opened(folder) as workspace:
        say, found = speaker(workspace), workspace.templates.layouts()
    if as_json:
        return print_json(found)
    return print_table(
        say(
            "Layout|Template|Learned from|Fields (examples)", "版式|模板|学习自|字段（样例数）"
        ).split("|"),
        [
            (
                layout.id,
                layout.template,
                ", ".join(layout.files[-3:]) or say("imported", "导入"),
                ", ".join(f"{field} ({count})" for field, count in layout.fields.items()),
            )
            for layout in found
        ],
    )


def forget(layout: int, folder: WorkspaceOption = None) -> None:
    """Forget a learned layout."""
    with opened(folder) as workspace:
        workspace.templates.forget_layout(layout)


def export(template: TemplateArgument, file: Path, folder: WorkspaceOption = None) -> None:
    """Write a template's layouts that have two or more examples, without any values."""
    with opened(folder) as workspace:
        count = workspace.templates.export_layouts(template, file)
        print(speaker(workspace)(f"Layouts written: {count}", f"已导出版式：{count}"))


def import_layouts(file: Path, folder: WorkspaceOption = None) -> None:
    """Add the layouts of an exported file."""
    with opened(folder) as workspace:
        count = workspace.templates.import_layouts(file)
        print(speaker(workspace)(f"Layouts imported: {count}", f"已导入版式：{count}"))
