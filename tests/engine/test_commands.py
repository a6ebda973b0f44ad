import json
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

import sheaf
from sheaf.cli.app import build
from tests.engine.flows import flow, node, setter

SAMPLES = Path(sheaf.__file__).parent / "samples"
SCREEN = flow(
    node("parse", "agent", "judge", agent="parser", template="resume"),
    node(
        "judge",
        "agent",
        "branch",
        agent="judge",
        criteria=[{"rule": "work_years >= 3", "points": 100}],
    ),
    node(
        "branch",
        "condition",
        {"true": "write", "false": "end"},
        field="score",
        operator=">=",
        value=60,
    ),
    node("write", "agent", "end", agent="writer"),
    {"id": "end", "type": "terminal"},
    name="screen",
    on_error="skip",
)


@pytest.fixture
def cli(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save("job.json", flow(setter("a", "b", x="{{ 6 // n }}"), setter("b", y="{{ x }}!")))
    Path("in.csv").write_text("n\n2\n0\n3\n")
    app = build()
    return lambda line, **options: CliRunner().invoke(app, line, catch_exceptions=False, **options)


def save(name, content):
    Path(name).write_text(json.dumps(content, ensure_ascii=False), encoding="utf-8")


def read(name):
    return [json.loads(line) for line in Path(name).read_text("utf-8").splitlines()]


def test_json_is_all_that_stdout_holds_and_a_failure_is_status_one(cli):
    result = cli("run job.json --records in.csv -o out.jsonl --json")
    assert result.exit_code == 1 and "division by zero" in result.stderr
    assert json.loads(result.stdout) == {
        "run": "1",
        "items": {"done": 2, "review": 0, "duplicate": 0, "skipped": 0, "failed": 1},
        "steps": {"ran": 5, "reused": 0},
        "model": {"calls": 0, "tokens": 0},
    }
    assert [(row["file"], row["fields"].get("y")) for row in read("out.jsonl")] == [
        (None, "3!"),
        (None, None),
        (None, "2!"),
    ]
    assert "division by zero" in cli("runs failures 1").stdout
    assert "2 done, 1 failed" in cli("runs list").stdout
    assert '{"y": "2!"}' in cli("runs steps 1 --item 3").stdout


@pytest.mark.parametrize(
    "line",
    [
        "run nothing in.csv",
        "run invoice",
        "run invoice missing",
        "run job.json",
        "run job.json --records missing.csv",
        "run job.json --records in.csv -o out.doc",
        "run job.json --records in.csv -o in.csv",
        "run job.json --records in.csv -o in.csv/out.csv",
        "run job.json --records in.csv -p oops",
        "run job.json --records in.csv --jobs 0",
        "resume",
        "resume 99",
    ],
)
def test_a_run_that_cannot_start_is_status_two_and_leaves_nothing(cli, line):
    result = cli(line)
    assert (result.exit_code, result.stdout) == (2, "") and result.stderr.startswith("sheaf: ")
    assert cli("runs list --json").stdout == "[]\n"


def test_resuming_does_not_overwrite_an_output_that_it_was_not_given(cli):
    cli("run job.json --records in.csv -o out.csv")
    Path("out.csv").write_text("edited since")
    assert cli("resume").exit_code == 1 and Path("out.csv").read_text() == "edited since"


def test_the_summary_is_in_the_users_language(cli, monkeypatch):
    monkeypatch.setenv("SHEAF_LANGUAGE", "zh")
    assert "完成 2，失败 1" in cli("run job.json --records in.csv").stdout


def test_check_diff_save_and_restore(cli):
    save("bad.json", flow(setter("a", "lost", x=1)))
    assert (cli("check job.json").exit_code, cli("check bad.json").exit_code) == (0, 1)
    for file in ("job.json", "bad.json"):
        cli(f"workflow save {file} --name mine")
    changed = cli("diff mine@1 mine")
    assert changed.exit_code == 1 and "+ edge a → lost" in changed.stdout
    assert cli("workflow restore mine 1").stdout == "mine@3\n"
    assert cli("diff mine job.json").exit_code == 0


def test_stepping_in_the_terminal(cli):
    result = cli("debug job.json -f n=2", input="s\nx=7\nc\n")
    assert result.exit_code == 0 and '"y": "7!"' in result.stdout
    assert json.loads(cli("try job.json b -f x=1").stdout)["output"]["fields"]["y"]["data"] == "1!"


def test_a_workflow_with_no_table_still_gives_its_rows(cli):
    save("screen.json", SCREEN)
    resumes = [path for path in sorted((SAMPLES / "resume").iterdir()) if path.suffix != ".png"]
    result = cli(["run", "screen.json", *map(str, resumes), "-o", "out.jsonl"])
    assert result.exit_code == 0
    assert [row["file"] for row in read("out.jsonl")] == [path.name for path in resumes]
    assert all("score" in row["fields"] for row in read("out.jsonl"))


def test_a_template_is_a_job_and_running_it_again_starts_no_worker(cli, tmp_path):
    save(
        "mine.json",
        {"fields": [{"name": "Invoice number", "type": "string", "desc": "Its number"}]},
    )
    Path("inbox").mkdir()
    shutil.copy(SAMPLES / "invoice" / "us-goods.pdf", "inbox")
    Path("inbox/empty.pdf").touch()
    started = []
    for _ in range(2):
        with sheaf.Workspace(tmp_path / "books") as workspace:
            run = workspace.run("mine.json", ["inbox/us-goods.pdf"])
            started.append(workspace.runs.pool.started)
            assert run.table == "mine" and next(run.records()).fields["Invoice number"].data
    assert started == [1, 0]
    assert json.loads(cli("run mine.json inbox --json").stdout)["items"]["failed"] == 1
