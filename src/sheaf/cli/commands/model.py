"""`sheaf model`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sheaf.cli.prompts import read_secret, unlock, unlock_if_used
from sheaf.cli.session import (
    SOME_FAILED,
    JsonOption,
    WorkspaceOption,
    opened,
    print_json,
    print_table,
    printable,
)

if TYPE_CHECKING:
    from sheaf.workspace.workspace import Workspace

Name = Annotated[str, typer.Argument(metavar="NAME")]
PROVIDERS = "openai, deepseek, qwen, ollama, lmstudio, anthropic, gemini or local."


def register(app: typer.Typer) -> None:
    group = typer.Typer(
        help="Connect language models, and see what they cost.", no_args_is_help=True
    )
    group.command("list")(list_models)
    for command in (add, remove, default, test, budget, estimate, usage, show):
        group.command()(command)
    app.add_typer(group, name="model")


def add(
    name: Name,
    provider: Annotated[str | None, typer.Option(help=PROVIDERS)] = None,
    model: Annotated[
        str | None, typer.Option(help="The provider's id for it. By default, NAME.")
    ] = None,
    url: Annotated[
        str | None, typer.Option("--url", "--base-url", help="The server's address.")
    ] = None,
    key: Annotated[
        bool, typer.Option("--key", help="Ask for its key, or read it from stdin.")
    ] = False,
    secret: Annotated[str | None, typer.Option(help="Use this saved secret as its key.")] = None,
    vision: Annotated[bool, typer.Option("--vision", help="Send it pictures of scans.")] = False,
    output: Annotated[str | None, typer.Option(help="schema, tool, json or text.")] = None,
    context: Annotated[int | None, typer.Option(help="Its window, in tokens.")] = None,
    timeout: Annotated[float | None, typer.Option(help="Seconds to wait for a reply.")] = None,
    concurrency: Annotated[int | None, typer.Option(help="Calls at a time.")] = None,
    rate: Annotated[float | None, typer.Option(help="Calls a minute, at most.")] = None,
    input_price: Annotated[float | None, typer.Option(help="For a million tokens.")] = None,
    output_price: Annotated[float | None, typer.Option(help="For a million tokens.")] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Save a model. Nothing is sent to it until it is tested or used."""
    from sheaf.errors import SheafError
    from sheaf.llm.catalog import ModelSpec

    given = {
        "name": name, "provider": provider, "model": model or name, "base_url": url,
        "secret": secret, "vision": vision, "output": output, "context": context,
        "timeout": timeout, "concurrency": concurrency, "rate": rate,
        "input_price": input_price, "output_price": output_price,
    }  # fmt: skip
    settings = {setting: value for setting, value in given.items() if value is not None}
    with opened(workspace) as place:
        if provider is None and url is None:
            raise SheafError(
                "model.where",
                f"Say where {name} is: give --url, or --provider with {PROVIDERS}",
                f"请用 --url 或 --provider 指明 {name} 在哪里。",
            )
        spec = ModelSpec.of(settings)
        hosted = url is None and spec.provider in (
            p.name for p in place.models.providers() if p.needs_key
        )
        value = None
        if key or (hosted and secret is None):
            value = read_secret("Key", "密钥", place.settings.language)
            unlock(place)
        place.models.add(settings, value)
        _print_models(place)


def list_models(as_json: JsonOption = False, workspace: WorkspaceOption = None) -> None:
    """List the models."""
    with opened(workspace) as place:
        if as_json:
            print_json(place.models.all())
        else:
            _print_models(place)


def _print_models(place: "Workspace") -> None:
    chinese = place.settings.language == "zh"
    headings = (
        "名称 默认 服务商 模型 地址 密钥"
        if chinese
        else "Name Default Provider Model Address Secret"
    )
    shown = ("provider", "model", "base_url", "secret")
    rows = [[m.name, m.default, *map(m.settings.get, shown)] for m in place.models.all()]
    print_table(headings.split(), rows)


def remove(name: Name, workspace: WorkspaceOption = None) -> None:
    """Remove a model. Its secret stays."""
    with opened(workspace) as place:
        place.models.remove(name)


def default(
    names: Annotated[list[str], typer.Argument(metavar="NAME...")],
    workspace: WorkspaceOption = None,
) -> None:
    """Choose the default model, or a cascade with the cheapest first, or `none`."""
    with opened(workspace) as place:
        place.models.set_default(names)
        _print_models(place)


def test(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]")] = None,
    as_json: JsonOption = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Make one small call, with no document in it, and say what is wrong."""
    with opened(workspace) as place:
        unlock_if_used(place)
        result, language = place.models.test(name), place.settings.language
    if as_json:
        print_json(result)
    elif result.problem is not None:
        print(printable(result.problem.text(language)), file=sys.stderr)
    elif language == "zh":
        print(
            f"{result.model} 连接正常，用时 {result.seconds} 秒，结构化输出方式：{result.output}。"
        )
    else:
        print(f"{result.model} answered in {result.seconds} s. Structured output: {result.output}.")
    if not result.ok:
        raise typer.Exit(SOME_FAILED)


def budget(
    tokens: Annotated[int | None, typer.Option(min=0)] = None,
    cost: Annotated[float | None, typer.Option(min=0)] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Remove the limits.")] = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Show or set the most that one run may spend."""
    with opened(workspace) as place:
        if clear or tokens is not None or cost is not None:
            place.models.set_budget(tokens, cost)
        print_json(place.models.budget())


def estimate(
    flow: Annotated[str, typer.Argument(metavar="FLOW")],
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...")],
    param: Annotated[list[str] | None, typer.Option("-p", "--param", metavar="KEY=VALUE")] = None,
    as_json: JsonOption = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Estimate a run's calls, tokens and cost, without calling any model."""
    params = dict(pair.partition("=")[::2] for pair in param or ())
    with opened(workspace) as place:
        found = place.agents.estimate(flow, paths, params=params)
        chinese = place.settings.language == "zh"
    if as_json:
        print_json(found)
    else:
        headings = "文档 抽样 调用 词元 费用" if chinese else "Documents Sampled Calls Tokens Cost"
        cost = f"{found.cost:.4f}" if found.priced else "?"
        print_table(
            headings.split(), [[found.documents, found.sampled, found.calls, found.tokens, cost]]
        )


def usage(
    run: Annotated[str | None, typer.Argument(metavar="[RUN]")] = None,
    as_json: JsonOption = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Show calls, tokens and cost by run and model."""
    with opened(workspace) as place:
        spent, chinese = place.models.spending(run), place.settings.language == "zh"
    if as_json:
        print_json(spent)
    else:
        headings = "运行 模型 调用 词元 费用" if chinese else "Run Model Calls Tokens Cost"
        rows = [[s.run, s.model, s.calls, s.tokens, f"{s.cost:.4f}"] for s in spent]
        print_table(headings.split(), rows)


def show(
    call: Annotated[int, typer.Argument(metavar="CALL")], workspace: WorkspaceOption = None
) -> None:
    """Print a past prompt and its reply as JSON. An envelope lists its calls' numbers."""
    with opened(workspace) as place:
        print_json(place.models.call(call))
