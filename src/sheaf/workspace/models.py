"""`Workspace.models`: models, their budget and spending, and secrets by name."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from msgspec import Struct

from sheaf.errors import NotFoundError, SheafError
from sheaf.llm.catalog import NO_MODEL, PRESETS, Budget, Catalog, ModelSpec
from sheaf.llm.ledger import Call, Spending
from sheaf.llm.models import Connection, no_model
from sheaf.nodes.services import Services
from sheaf.storage.vault import check_destination
from sheaf.workspace.waiting import wait_for


class ProviderInfo(Struct, frozen=True):
    name: str
    title: str
    base_url: str
    needs_key: bool


class ModelInfo(Struct, frozen=True):
    name: str
    settings: dict[str, Any]  # As `add` takes them. They never hold a key.
    default: int | None  # Its place in the default cascade, from 1.
    from_environment: bool


class SecretInfo(Struct, frozen=True):
    name: str
    host: str


class Models:
    """Models and secrets belong to the user, not the workspace: all workspaces share them."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self._vault = services.vault

    def providers(self) -> list[ProviderInfo]:
        return [ProviderInfo(n, p.title, p.base_url, p.needs_key) for n, p in PRESETS.items()]

    def schema(self) -> dict[str, Any]:
        """Of the settings that `add` takes."""
        return ModelSpec.model_json_schema()

    def all(self) -> list[ModelInfo]:
        catalog = Catalog.load()
        default = catalog.default_names()
        return [
            ModelInfo(
                name,
                spec.model_dump(exclude_none=True),
                default.index(name) + 1 if name in default else None,
                spec not in catalog.models,
            )
            for name, spec in catalog.known().items()
        ]

    def add(self, settings: Mapping[str, object], key: str | None = None) -> ModelInfo:
        """Save a model, or replace the one of its name. The first becomes the default.

        Its server is not contacted. A local model that is on the hub is downloaded.
        """
        spec = ModelSpec.of(settings)
        if spec.provider == "local":
            from sheaf.llm.local import fetch

            spec.model = str(fetch(spec.model))
        if key:
            spec.secret = (
                spec.secret or "model." + "".join(c if c.isalnum() else "-" for c in spec.name)[:90]
            )
            self._vault.set(spec.secret, key, spec.base_url)
        elif spec.secret is not None:
            check_destination(spec.secret, self._vault.host(spec.secret), spec.base_url)
        _add_list_prices(spec)
        with Catalog.changing() as catalog:
            catalog.default = catalog.default if catalog.models else [spec.name]
            catalog.models = list(
                ({m.name: m for m in catalog.models} | {spec.name: spec}).values()
            )
        self._changed()
        return next(model for model in self.all() if model.name == spec.name)

    def remove(self, name: str) -> None:
        """Its secret stays until that is removed too."""
        with Catalog.changing() as catalog:
            if name not in (spec.name for spec in catalog.models):
                raise NotFoundError(
                    "model.not_saved",
                    f"No saved model is named {name}. `sheaf model list` shows them.",
                    f"没有名为 {name} 的已保存模型。可用 `sheaf model list` 查看。",
                )
            catalog.models = [spec for spec in catalog.models if spec.name != name]
            catalog.default = [other for other in catalog.default if other != name]
        self._changed()

    def set_default(self, names: Sequence[str]) -> None:
        """The cascade of every agent that names no model, cheapest first. It may be empty."""
        with Catalog.changing() as catalog:
            saved = catalog.model_copy(update={"default": []})
            catalog.default = [spec.name for spec in saved.choose(list(names) or NO_MODEL)]
        self._changed()

    @property
    def connected(self) -> bool:
        return bool(set(Catalog.load().default_names()) - {NO_MODEL})

    def test(self, name: str | None = None) -> Connection:
        """Make one small call, and say what is wrong if it fails."""
        specs = Catalog.load().choose(name)
        if not specs:
            raise no_model()
        return wait_for(self._services.models.test(specs[0]))

    def budget(self) -> dict[str, float | None]:
        return Catalog.load().budget.model_dump()

    def set_budget(self, tokens: int | None = None, cost: float | None = None) -> None:
        """For each run. None is no limit."""
        if not all(0 <= (limit or 0) < float("inf") for limit in (tokens, cost)):
            raise SheafError("model.bad_budget", "A budget is 0 or more.", "预算不能小于 0。")
        with Catalog.changing() as catalog:
            catalog.budget = Budget(tokens=tokens, cost=cost)
        self._changed()

    def spending(self, run: str | int | None = None) -> list[Spending]:
        return self._services.models.ledger.spending(None if run is None else str(run))

    def call(self, call: int) -> Call:
        """A past prompt and its reply, by the number that an envelope gives."""
        return self._services.models.ledger.call(call)

    def secrets(self) -> list[SecretInfo]:
        return [SecretInfo(*entry) for entry in self._vault.hosts().items()]

    def set_secret(self, name: str, value: str, host: str) -> None:
        self._vault.set(name, value, host)
        self._changed()

    def remove_secret(self, name: str) -> None:
        self._vault.remove(name)
        self._changed()

    @property
    def needs_passphrase(self) -> bool:
        """If so, call `unlock` before a secret is saved or used."""
        return self._vault.needs_passphrase

    def unlock(self, passphrase: str) -> None:
        self._vault.unlock(passphrase)
        self._changed()

    def _changed(self) -> None:
        self._services.models.start_afresh()
        with self._services.database.write("settings"):
            pass


def _add_list_prices(spec: ModelSpec) -> None:
    """In US dollars, from a table that is installed with Sheaf. The user's own prices win."""
    if spec.input_price is not None or spec.output_price is not None or not spec.secret:
        return
    from genai_prices import Usage, calc_price

    with suppress(LookupError):
        usage = Usage(input_tokens=1000, output_tokens=1000)
        price = calc_price(usage, spec.model, provider_api_url=spec.base_url)
        spec.input_price = float(price.input_price * 1000)
        spec.output_price = float(price.output_price * 1000)
