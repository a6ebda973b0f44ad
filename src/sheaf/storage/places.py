"""Where Sheaf keeps things on this computer."""

import os
from pathlib import Path

from platformdirs import user_data_path


def expanded(path: str | os.PathLike[str]) -> Path:
    """With `~` as the home folder. `Path.expanduser` fails on Office's `~$name.xlsx` files."""
    whole = Path(path)
    return whole.expanduser() if whole.parts[:1] == ("~",) else whole


def home() -> Path:
    """Settings, the vault and downloaded models: outside every workspace."""
    return expanded(os.environ.get("SHEAF_HOME") or _data_folder() / "home")


def default_workspace() -> Path:
    return expanded(os.environ.get("SHEAF_WORKSPACE") or _data_folder() / "workspace")


def _data_folder() -> Path:
    return user_data_path("sheaf", appauthor=False)
