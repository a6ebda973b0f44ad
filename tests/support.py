import os
import subprocess
import sys

import pytest


def missing(reason):
    """Skip a test whose browser, program or model is not here. CI must have them all."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def sheaf_command(*arguments, **options):
    return subprocess.run(
        [sys.executable, "-m", "sheaf", *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        **options,
    )
