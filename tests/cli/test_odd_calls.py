import os
import sys
from pathlib import Path

import pytest

from tests.support import sheaf_command

posix = pytest.mark.skipif(sys.platform == "win32", reason="Windows starts programs another way.")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("parse", "~$gone.docx", "--out", "out"), "no file or folder"),
        (("model", "show", "9" * 30), "too large"),
        (("convert", "a.csv", "x" * 300 + ".csv"), "x" * 300),
    ],
    ids=["lock file", "huge number", "long name"],
)
def test_an_odd_argument_is_refused_with_its_cause(arguments, cause, tmp_path):
    (tmp_path / "a.csv").write_text("a,b\n1,2\n", encoding="utf-8")
    done = sheaf_command(*arguments, cwd=tmp_path)
    assert (done.returncode, done.stderr[:7]) == (2, "sheaf: ")
    assert cause in done.stderr


@posix
def test_a_command_works_with_its_streams_closed():
    assert sheaf_command("workflow", "list", preexec_fn=lambda: os.closerange(0, 3)).returncode == 0


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="No device here is always full.")
def test_output_to_a_full_disk_is_reported():
    done = sheaf_command(
        "workflow", "list", preexec_fn=lambda: os.dup2(os.open("/dev/full", os.O_WRONLY), 1)
    )
    assert done.returncode
    assert done.stderr.startswith("sheaf: ")
    assert "No space left" in done.stderr
