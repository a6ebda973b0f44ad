"""A workspace's own settings."""

import json
import locale
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

from sheaf.errors import Language
from sheaf.records.value import Data

if TYPE_CHECKING:
    from sheaf.storage.database import Database


def system_language() -> Language:
    names = [os.environ.get(name) for name in ("SHEAF_LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")]
    with suppress(ValueError):
        names.append(locale.getlocale()[0])
    name = next(filter(None, names), "en")
    return "zh" if name.lower().startswith(("zh", "chinese")) else "en"


class Settings:
    def __init__(self, database: "Database") -> None:
        self._database = database

    def get(self, name: str) -> Data:
        query = "SELECT value FROM settings WHERE name = ?"
        rows = self._database.connection.execute(query, (name,)).fetchall()
        value: Data = json.loads(rows[0][0]) if rows else None
        return value

    def set(self, name: str, value: Data) -> None:
        with self._database.write("settings") as connection:
            connection.execute("REPLACE INTO settings VALUES (?, ?)", (name, json.dumps(value)))

    @property
    def language(self) -> Language:
        """SHEAF_LANGUAGE, else the workspace's choice, else the system's."""
        chosen = None if os.environ.get("SHEAF_LANGUAGE") else self.get("language")
        if chosen is None:
            return system_language()
        return "zh" if chosen == "zh" else "en"

    @language.setter
    def language(self, language: Language) -> None:
        self.set("language", language)

    @property
    def variables(self) -> Mapping[str, Data]:
        """What `{{ name }}` can refer to in every workflow."""
        stored = self.get("variables")
        return stored if isinstance(stored, dict) else {}

    @variables.setter
    def variables(self, variables: Mapping[str, Data]) -> None:
        self.set("variables", dict(variables))

    @property
    def allowed_hosts(self) -> Iterable[str]:
        """The only hosts that an `http` node may reach."""
        stored = self.get("allowed_hosts")
        return stored if isinstance(stored, list) else []

    @allowed_hosts.setter
    def allowed_hosts(self, hosts: Iterable[str]) -> None:
        self.set("allowed_hosts", sorted({host.strip().lower() for host in hosts} - {""}))
