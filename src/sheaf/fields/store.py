"""Templates by name: the built-in ones and those saved in the workspace."""

import json
import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from sheaf.errors import NotFoundError, SheafError
from sheaf.fields.template import Template
from sheaf.records.text import decode
from sheaf.storage.database import Database

BUILT_IN = Path(__file__).parent.parent / "templates"
MAX_TEMPLATE_BYTES = 4 << 20

TemplateLike = Template | str | os.PathLike[str] | Mapping[str, object]


class Templates:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, template: TemplateLike) -> Template:
        """From a name, a file or parsed JSON. A saved template hides a built-in of its name."""
        if isinstance(template, Template):
            return template
        if isinstance(template, Mapping):
            return Template.of(template)
        name = os.fspath(template)
        if isinstance(template, str):
            query = "SELECT body FROM templates WHERE name = ?"
            for (body,) in self._database.connection.execute(query, (name,)).fetchall():
                return Template.of(json.loads(body), name)
            if name in built_in_names():
                return built_in(name)
        if os.path.isfile(name):  # noqa: PTH113 (it is False, not an error, for any odd name)
            return read_template(Path(name))
        known = ", ".join(self.names())
        raise NotFoundError(
            "template.unknown",
            f"There is no template {name}. Give a template file, or one of: {known}.",
            f"没有名为 {name} 的模板。请提供模板文件，或使用以下之一：{known}。",
        )

    def saved_names(self) -> list[str]:
        query = "SELECT name FROM templates ORDER BY name"
        return [name for (name,) in self._database.connection.execute(query)]

    def names(self) -> list[str]:
        return list(dict.fromkeys([*built_in_names(), *self.saved_names()]))

    def save(self, template: TemplateLike) -> Template:
        template = self.get(template)
        with self._database.write("templates") as connection:
            row = (template.name, template.to_json())
            connection.execute("REPLACE INTO templates VALUES (?, ?)", row)
        return template

    def delete(self, name: str) -> None:
        """Deleting a changed built-in template brings the original back."""
        with self._database.write("templates") as connection:
            if not connection.execute("DELETE FROM templates WHERE name = ?", (name,)).rowcount:
                raise NotFoundError(
                    "template.not_saved",
                    f"No saved template is named {name}. Built-in ones cannot be deleted.",
                    f"没有名为 {name} 的已保存模板。内置模板不能删除。",
                )


@cache
def built_in_names() -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in BUILT_IN.glob("*.json")))


@cache
def built_in(name: str) -> Template:
    return Template.of(json.loads((BUILT_IN / f"{name}.json").read_bytes()), name)


def read_template(path: Path) -> Template:
    if path.stat().st_size > MAX_TEMPLATE_BYTES:
        raise SheafError(
            "template.too_large",
            f"{path.name} is over {MAX_TEMPLATE_BYTES >> 20} MB, too large for a template.",
            f"{path.name} 超过 {MAX_TEMPLATE_BYTES >> 20} MB，不是有效的模板。",
        )
    try:
        data = json.loads(decode(path.read_bytes(), path.name))
    except (json.JSONDecodeError, RecursionError) as error:
        raise SheafError(
            "template.not_json",
            f"{path.name} is not valid JSON: {error}. Correct it there.",
            f"{path.name} 不是有效的 JSON：{error}。请更正该处。",
        ) from None
    if isinstance(data, dict) and not data.keys() & {"template_name", "name"}:
        data["template_name"] = path.stem
    return Template.of(data, path.name)
