"""A GGUF model on this computer, served by llama.cpp on loopback behind a random key."""

import secrets
import threading
from pathlib import Path
from typing import Any

from sheaf.errors import SheafError
from sheaf.llm.catalog import ModelSpec
from sheaf.storage.places import expanded, home
from sheaf.storage.vault import Secret

# Where a folder or repository has several sizes: the usual balance of memory and quality.
PREFERRED_SIZES = ("q4_k_m", "q4", "q5", "q8")

_lock = threading.Lock()
_servers: dict[tuple[str, int, int], tuple[Any, Secret]] = {}


def fetch(place: str) -> Path:
    """A file, a folder, or OWNER/REPOSITORY[/FILE.gguf] on the hub, which is downloaded."""
    _library()
    path = expanded(place)
    if path.is_dir():
        return (path / _pick([file.name for file in path.iterdir()], place)).resolve()
    if path.is_file():
        return path.resolve()
    from huggingface_hub import hf_hub_download, list_repo_files

    owner, _, rest = place.partition("/")
    repository, _, file = rest.partition("/")
    if path.is_absolute() or owner in (".", "..", "~") or repository.endswith(".gguf") or not rest:
        raise _no_model(place, "no such file")
    try:
        file = file or _pick(list_repo_files(f"{owner}/{repository}"), place)
        folder = home() / "models" / owner / repository
        return Path(hf_hub_download(f"{owner}/{repository}", file, local_dir=folder))
    except SheafError:
        raise
    except Exception as error:  # The hub's client lets its HTTP library's errors through.
        raise _no_model(place, type(error).__name__) from error


def serve(spec: ModelSpec) -> tuple[ModelSpec, Secret]:
    """Load the model once for this process. Gives the way to reach it."""
    with _lock:
        key = (spec.model, spec.context, spec.concurrency)
        if key not in _servers:
            _servers[key] = _start(spec)
        server, secret = _servers[key]
    return spec.model_copy(update={"base_url": f"{server.listening_address}/v1"}), secret


def _start(spec: ModelSpec) -> tuple[Any, Secret]:
    xllamacpp = _library()
    try:
        with Path(spec.model).open("rb") as file:
            if file.read(4) != b"GGUF":
                raise _no_model(spec.model, "not a GGUF file")
    except OSError as error:
        raise _no_model(spec.model, error.strerror or "") from None
    secret = Secret(spec.name, secrets.token_urlsafe())
    settings = xllamacpp.CommonParams()
    settings.model.path = spec.model
    settings.hostnames, settings.port, settings.api_keys = ["127.0.0.1"], 0, [secret.value]
    settings.n_ctx, settings.n_parallel = spec.context * spec.concurrency, spec.concurrency
    settings.ui, settings.offline, settings.verbosity = False, True, 0
    try:
        return xllamacpp.Server(settings), secret
    except RuntimeError as error:
        raise _no_model(spec.model, str(error)) from None


def _library() -> Any:
    try:
        import xllamacpp
    except ImportError:
        raise SheafError(
            "model.no_extra",
            'Running a model on this computer needs: pip install "sheaf-workspace[local]"',
            '在本机运行模型需要先安装：pip install "sheaf-workspace[local]"',
        ) from None
    return xllamacpp


def _pick(names: list[str], place: str) -> str:
    models = sorted(n for n in names if n.lower().endswith(".gguf") and "mmproj" not in n.lower())
    if not models:
        raise _no_model(place, "no .gguf file")
    return next((n for size in PREFERRED_SIZES for n in models if size in n.lower()), models[0])


def _no_model(place: str, cause: str) -> SheafError:
    return SheafError(
        "model.no_file",
        f"No model could be loaded from {place} ({cause}). Name a .gguf file, a folder that"
        " holds one, or OWNER/REPOSITORY on Hugging Face.",
        f"无法从 {place} 加载模型（{cause}）。请指定 .gguf 文件、含该文件的文件夹，"
        "或 Hugging Face 上的“作者/仓库”。",
    )
