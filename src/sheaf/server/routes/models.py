"""Models, their budget, and secrets. No route gives a secret's value."""

from typing import Any

from msgspec import Struct

from sheaf.llm.models import Connection
from sheaf.server.router import Opened, Router
from sheaf.workspace.models import ModelInfo, ProviderInfo, SecretInfo

router = Router("models")


class NewModel(Struct):
    settings: dict[str, Any]
    key: str | None = None


class Budget(Struct):
    tokens: int | None = None
    cost: float | None = None


class NewSecret(Struct):
    name: str
    value: str
    host: str


class Passphrase(Struct):
    passphrase: str


@router.get("/providers")
def providers(workspace: Opened) -> list[ProviderInfo]:
    return workspace.models.providers()


@router.get("/models")
def models(workspace: Opened) -> list[ModelInfo]:
    return workspace.models.all()


@router.post("/models")
def add_model(workspace: Opened, body: NewModel) -> ModelInfo:
    return workspace.models.add(body.settings, body.key)


@router.delete("/models")
def remove_model(workspace: Opened, name: str) -> None:
    workspace.models.remove(name)


@router.put("/models/default")
def set_default_models(workspace: Opened, body: list[str]) -> None:
    """Cheapest first."""
    workspace.models.set_default(body)


@router.post("/models/test")
def test_model(workspace: Opened, name: str) -> Connection:
    return workspace.models.test(name)


@router.get("/budget")
def budget(workspace: Opened) -> dict[str, float | None]:
    return workspace.models.budget()


@router.put("/budget")
def set_budget(workspace: Opened, body: Budget) -> None:
    workspace.models.set_budget(body.tokens, body.cost)


@router.get("/secrets")
def secrets(workspace: Opened) -> list[SecretInfo]:
    return workspace.models.secrets()


@router.post("/secrets")
def set_secret(workspace: Opened, body: NewSecret) -> None:
    workspace.models.set_secret(body.name, body.value, body.host)


@router.delete("/secrets")
def remove_secret(workspace: Opened, name: str) -> None:
    workspace.models.remove_secret(name)


@router.get("/vault/locked")
def needs_passphrase(workspace: Opened) -> bool:
    return workspace.models.needs_passphrase


@router.post("/vault/unlock")
def unlock(workspace: Opened, body: Passphrase) -> None:
    workspace.models.unlock(body.passphrase)
