"""Where Sheaf keeps things on this computer."""

import os
from pathlib import Path

from platformdirs import user_data_path


def home() -> Path:
    """Settings, the vault and downloaded models: outside every workspace."""
    return Path(os.environ.get("SHEAF_HOME") or _data_folder() / "home").expanduser()


def default_workspace() -> Path:
    return Path(os.environ.get("SHEAF_WORKSPACE") or _data_folder() / "workspace").expanduser()


def _data_folder() -> Path:
    return user_data_path("sheaf", appauthor=False)
