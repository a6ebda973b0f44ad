"""The models that the user has named.

They are kept under SHEAF_HOME, so a workspace or workflow from someone else can pick a model
by name but can never say where documents go.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Literal, NamedTuple, Self
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from sheaf.errors import NotFoundError, SheafError
from sheaf.records.text import decode
from sheaf.storage.atomic import replacing
from sheaf.storage.places import home

NO_MODEL = "none"
ENVIRONMENT_KEY = "SHEAF_API_KEY"  # It goes only to SHEAF_BASE_URL.

Provider = Literal[
    "openai", "deepseek", "qwen", "ollama", "lmstudio", "anthropic", "gemini", "local"
]
# How a reply is held to a schema, strongest first.
Mode = Literal["schema", "tool", "json", "text"]
Choice = str | Sequence[str] | None  # A model, a cascade, "none", or None for the default.


class Preset(NamedTuple):
    title: str
    base_url: str
    needs_key: bool
    # A model on the user's own computer is slow, has a small window and serves one call at a time.
    on_device: bool = False


PRESETS: dict[Provider, Preset] = {
    "openai": Preset("OpenAI or compatible", "https://api.openai.com/v1", True),
    "deepseek": Preset("DeepSeek", "https://api.deepseek.com", True),
    "qwen": Preset("Qwen", "https://dashscope.aliyuncs.com/compatible-mode/v1", True),
    "ollama": Preset("Ollama", "http://127.0.0.1:11434/v1", False, True),
    "lmstudio": Preset("LM Studio", "http://127.0.0.1:1234/v1", False, True),
    "anthropic": Preset("Anthropic", "https://api.anthropic.com", True),
    "gemini": Preset("Gemini", "https://generativelanguage.googleapis.com", True),
    "local": Preset("GGUF on this computer", "", False, True),
}
_ON_DEVICE = {"context": 4096, "concurrency": 1, "timeout": 300}


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True, allow_inf_nan=False)


class ModelSpec(_Strict):
    name: str = Field(min_length=1, max_length=200, description="What workflows call it.")
    provider: Provider = "openai"
    model: str = Field(min_length=1, description="The provider's id; for local, a GGUF's place.")
    base_url: str = ""
    secret: str | None = Field(None, description="The name of its key in the vault.")
    vision: bool = Field(False, description="Send it the pictures of scanned pages.")
    output: Mode | None = Field(None, description="By default, the strongest that it accepts.")
    context: int = Field(16_384, ge=1024, description="Its window, in tokens.")
    timeout: float = Field(60, gt=0, le=3600, description="Seconds to wait for a reply.")
    concurrency: int = Field(4, ge=1, le=256, description="Calls at a time.")
    rate: float | None = Field(None, gt=0, description="Calls a minute, at most.")
    input_price: float | None = Field(None, ge=0, description="For a million tokens.")
    output_price: float | None = Field(None, ge=0, description="For a million tokens.")

    @classmethod
    def of(cls, settings: object) -> Self:
        try:
            return cls.model_validate(settings)
        except ValidationError as error:
            raise _invalid("the model", error) from None

    @model_validator(mode="after")
    def _from_preset(self) -> Self:
        preset = PRESETS[self.provider]
        if preset.on_device:
            for setting in _ON_DEVICE.keys() - self.model_fields_set:
                setattr(self, setting, _ON_DEVICE[setting])
        if self.provider != "local":
            address = (self.base_url or preset.base_url).rstrip("/")
            self.base_url = address.removesuffix("/chat/completions")
            parts = urlsplit(self.base_url)
            if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
                raise ValueError("base_url must start with http:// or https://")
            if parts.username or parts.query:
                raise ValueError("base_url must hold no key: save the key as a secret")
        if self.secret == ENVIRONMENT_KEY:
            raise ValueError(f"{ENVIRONMENT_KEY} goes only to SHEAF_BASE_URL")
        if self.name == NO_MODEL:
            raise ValueError(f'"{NO_MODEL}" means no model, so it cannot name one')
        return self

    @property
    def identity(self) -> str:
        """All that can change its answers."""
        return f"{self.provider} {self.base_url} {self.model} {self.vision} {self.context}"

    def cost(self, input_tokens: int, output_tokens: int) -> float:
        paid = input_tokens * (self.input_price or 0) + output_tokens * (self.output_price or 0)
        return paid / 1e6


class Budget(_Strict):
    """The most that one run may spend."""

    tokens: int | None = Field(default=None, ge=0)
    cost: float | None = Field(default=None, ge=0)


class Catalog(_Strict):
    models: list[ModelSpec] = []
    default: list[str] = []
    budget: Budget = Budget()

    @classmethod
    def load(cls) -> Self:
        path = home() / "models.json"
        try:
            return cls.model_validate_json(decode(path.read_bytes(), str(path)))
        except (FileNotFoundError, NotADirectoryError):
            return cls()
        except ValidationError as error:
            raise _invalid(str(path), error) from None

    @classmethod
    @contextmanager
    def changing(cls) -> Iterator[Self]:
        from filelock import FileLock

        with FileLock(home() / "models.lock"), replacing(home() / "models.json") as partial:
            catalog = cls.load()
            yield catalog
            partial.write_text(catalog.model_dump_json(indent=2, exclude_none=True), "utf-8")

    def known(self) -> dict[str, ModelSpec]:
        """The saved models, and the one that the environment names."""
        models = {spec.name: spec for spec in self.models}
        name, address = environment("SHEAF_MODEL"), environment("SHEAF_BASE_URL")
        if name and address and name != NO_MODEL:
            settings = {"name": name, "model": name, "base_url": address}
            if seconds := environment("SHEAF_MODEL_TIMEOUT"):
                settings["timeout"] = seconds
            models[name] = ModelSpec.of(settings)
            models[name].secret = ENVIRONMENT_KEY if environment(ENVIRONMENT_KEY) else None
        return models

    def default_names(self) -> list[str]:
        name = environment("SHEAF_MODEL")
        return [name] if name else self.default

    def choose(self, choice: Choice = None) -> list[ModelSpec]:
        names = [choice] if isinstance(choice, str) else choice
        known = self.known()
        wanted = [name for name in names or self.default_names() if name != NO_MODEL]
        for name in wanted:
            if name not in known:
                raise NotFoundError(
                    "model.unknown",
                    f"No model named {name} is set up on this computer. Add it with"
                    " `sheaf model add`, or set both SHEAF_MODEL and SHEAF_BASE_URL.",
                    f"本机没有名为 {name} 的模型。请用 `sheaf model add` 添加，"
                    "或同时设置 SHEAF_MODEL 和 SHEAF_BASE_URL。",
                )
        return [known[name] for name in dict.fromkeys(wanted)]


def environment(name: str) -> str:
    return os.environ.get(name, "").strip()


def _invalid(source: str, error: ValidationError) -> SheafError:
    """Names the setting but not its value, which may be a key typed in the wrong place."""
    first = error.errors()[0]
    cause = ": ".join(filter(None, (".".join(map(str, first["loc"])), first["msg"])))
    cause = cause.replace("Value error, ", "")
    return SheafError(
        "model.invalid",
        f"The settings of {source} cannot be used: {cause}. Correct that and try again.",
        f"模型设置无法使用：{cause}。请更正该项。",
    )
