import json
import os
import random
import signal
import subprocess
import sys
import threading
import time
from collections import Counter

import psutil
import pytest

from tests.engine.flows import flow, node, numbered, setter, until
from tests.support import sheaf_command

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses fork and POSIX signals")

KILLS, ITEMS, AT_ONCE = 50, 100, 2

# Loads Sheaf once, then forks a `sheaf` command for each line, so that fifty starts cost little.
LAUNCHER = """
import json, os, sys
import httpx, sheaf.workspace.runs, sheaf.nodes.types.http, sheaf.tables.store
from sheaf.cli.app import build
app = build()
for line in sys.stdin:
    if not (child := os.fork()):
        os.dup2(2, 1)
        app(json.loads(line))
    print(child, flush=True)
    print(os.waitpid(child, 0)[1], flush=True)
"""


def job(tmp_path, service, items):
    def post(name, next):
        url = f"{service.url}/{name}/{{{{ n }}}}"
        return node(name, "http", next, method="POST", url=url, into=name, concurrency=AT_ONCE)

    nodes = flow(
        setter("a", ["first", "side"], label="No. {{ n }}"),
        post("first", "write"),
        setter("side", "write", twice="{{ n * 2 }}"),
        node("write", "write_table", "rank"),
        node("rank", "batch", "each", sort="-n", rank="rank"),
        node("each", "loop", over=[1, 2, 3], body=[post("again", None)], into="replies"),
    )
    (tmp_path / "job.json").write_text(json.dumps(nodes))
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, numbered(items))))
    inputs = [str(tmp_path / "job.json"), "--records", str(tmp_path / "in.jsonl")]
    return ["run", *inputs, "--allow-host", service.host]


def test_killed_at_fifty_random_moments_a_run_ends_as_if_undisturbed(tmp_path, service, workspace):
    command = job(tmp_path, service, ITEMS)
    assert sheaf_command(*command, "-o", tmp_path / "calm.jsonl").returncode == 0
    service.requests.clear()
    chance, reached, goal = random.Random(1), threading.Event(), 0

    def answer(request):
        if len(service.requests) >= goal:
            reached.set()
            time.sleep(0.02)  # Or the run could finish before this thread's neighbour kills it.
        return 200, {"path": request.path}, {}

    service.answer = answer
    options = ["-w", str(workspace.folder), "-o", str(tmp_path / "killed.jsonl")]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen([sys.executable, "-c", LAUNCHER], **pipes) as launcher:
        for kill in range(KILLS):
            goal = len(service.requests) + chance.randint(1, 6)
            reached.clear()
            print(json.dumps([*(["resume"] if kill else command), *options]), file=launcher.stdin)
            child = int(launcher.stdout.readline())
            if kill % 5 != 4:  # The others die while they are still taking the run up.
                assert reached.wait(60)
            time.sleep(chance.random() * (0.08 if kill % 5 == 4 else 0.025))
            os.kill(child, signal.SIGKILL)
            assert int(launcher.stdout.readline()) == signal.SIGKILL
    assert [summary.state for summary in workspace.runs.unfinished()] == ["interrupted"]
    assert service.requests[-1].path.startswith("/again")  # The kills spanned the batch step.
    goal = float("inf")
    assert sheaf_command("resume", *options).returncode == 0

    assert (tmp_path / "killed.jsonl").read_bytes() == (tmp_path / "calm.jsonl").read_bytes()
    sent = Counter(
        (request.path, request.headers["Idempotency-Key"]) for request in service.requests
    )
    assert len(sent) == ITEMS * 4
    assert 0 < sent.total() - len(sent) <= KILLS * AT_ONCE
    assert len(workspace.runs.get(1).steps(limit=-1)) == ITEMS * 9
    assert sheaf_command("table", "export", "job", tmp_path / "t.csv", *options[:2]).returncode == 0
    assert len((tmp_path / "t.csv").read_text("utf-8-sig").splitlines()) == ITEMS + 1


def test_ctrl_c_leaves_the_run_resumable_and_the_old_output_whole(tmp_path, service):
    (output := tmp_path / "out.jsonl").write_text("earlier")
    answer, service.answer = service.answer, lambda request: time.sleep(60)
    command = [sys.executable, "-m", "sheaf", *job(tmp_path, service, 3), "-o", output]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        until(lambda: service.requests)
        process.send_signal(signal.SIGINT)
        assert "sheaf resume 1" in process.communicate(timeout=30)[0]
    assert (process.returncode, output.read_text()) == (130, "earlier")
    service.answer = answer
    assert sheaf_command("resume").returncode == 0
    assert len(output.read_text().splitlines()) == 3


def test_workers_need_no_main_guard_and_die_with_their_parent(tmp_path):
    (script := tmp_path / "script.py").write_text(
        "import os, time\nfrom sheaf.engine.pool import Pool\npool = Pool(1)\n"
        "print(pool.submit(os.getpid).result(), flush=True)\npool.submit(time.sleep, 600).result()"
    )
    with subprocess.Popen([sys.executable, script], stdout=subprocess.PIPE) as process:
        worker = psutil.Process(int(process.stdout.readline()))
        process.kill()
    until(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)
