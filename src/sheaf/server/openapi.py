"""The OpenAPI document. `python -m sheaf.server.openapi FILE` writes it, for the view's types."""

import json
import pkgutil
import sys
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import Any

import msgspec
from fastapi import FastAPI
from pydantic import BaseModel

import sheaf
from sheaf.errors import Message
from sheaf.server import routes
from sheaf.server.router import Router

REFERENCE = "#/components/schemas/{name}"

Json = dict[str, Any]


def routers() -> list[Router]:
    modules = pkgutil.iter_modules(routes.__path__, f"{routes.__name__}.")
    return [import_module(module.name).router for module in modules]


def describe() -> Json:
    app = FastAPI(title="Sheaf", version=sheaf.__version__)
    operations = []
    for router in routers():
        app.include_router(router)
        operations += router.operations
    document = app.openapi()
    bodies = [operation for operation in operations if operation.body is not None]
    replies = [operation for operation in operations if operation.reply is not None]
    kinds = [Message, *(each.body for each in bodies), *(each.reply for each in replies)]
    (error, *schemas), components = _schemas(kinds)
    _require_what_is_always_sent(components, kinds, received=kinds[1 : len(bodies) + 1])
    for operation, schema in zip(bodies, schemas, strict=False):
        entry = document["paths"][operation.path][operation.method.lower()]
        entry["requestBody"] = {"required": True, "content": _json(schema)}
    for operation, schema in zip(replies, schemas[len(bodies) :], strict=True):
        entry = document["paths"][operation.path][operation.method.lower()]
        success = next(status for status in entry["responses"] if status.startswith("2"))
        entry["responses"][success]["content"] = _json(schema)
    for path in document["paths"].values():
        for entry in path.values():
            entry["responses"].pop("422", None)
            entry["responses"]["4XX"] = {"description": "Refused", "content": _json(error)}
    document["components"] = {
        "schemas": document.get("components", {}).get("schemas", {}) | components,
        "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
    }
    document["security"] = [{"token": []}]
    return document


def _json(schema: Json) -> Json:
    return {"application/json": {"schema": schema}}


def _schemas(kinds: Iterable[Any]) -> tuple[tuple[Json, ...], Json]:
    models: Json = {}

    def of_model(kind: type) -> Json:
        if not issubclass(kind, BaseModel):
            raise NotImplementedError(kind)
        # Named apart, because a model and a struct may share a name.
        schema = kind.model_json_schema(ref_template=REFERENCE.format(name="{model}Model"))
        models.update({f"{name}Model": part for name, part in schema.pop("$defs", {}).items()})
        models.setdefault(f"{kind.__name__}Model", schema)
        return {"$ref": REFERENCE.format(name=f"{kind.__name__}Model")}

    schemas, structs = msgspec.json.schema_components(
        kinds, schema_hook=of_model, ref_template=REFERENCE
    )
    return schemas, structs | models


def _require_what_is_always_sent(components: Json, kinds: list[Any], received: list[Any]) -> None:
    """A field with a default is still in every reply, unless its struct omits defaults."""
    always_sent = {
        (kind.__name__, tuple(names))
        for kind, names in _records(kinds).items()
        if not (issubclass(kind, msgspec.Struct) and kind.__struct_config__.omit_defaults)
    } - {(kind.__name__, tuple(names)) for kind, names in _records(received).items()}
    for schema in components.values():
        if (schema.get("title"), tuple(schema.get("properties", ()))) in always_sent:
            schema["required"] = list(schema["properties"])


def _records(kinds: list[Any]) -> dict[type, list[str]]:
    """The field names of every struct and dataclass that these types can hold."""
    found: dict[type, list[str]] = {}
    waiting: list[Any] = list(msgspec.inspect.multi_type_info(kinds))
    while waiting:
        part = waiting.pop()
        if isinstance(part, msgspec.inspect.StructType | msgspec.inspect.DataclassType):
            if part.cls in found:
                continue
            found[part.cls] = [field.encode_name for field in part.fields]
        if isinstance(part, msgspec.Struct):
            waiting += msgspec.structs.astuple(part)
        elif isinstance(part, tuple):
            waiting += part
    return found


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(json.dumps(describe(), indent=1), encoding="utf-8")
