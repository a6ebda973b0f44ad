"""What a tool is. The assistant and the MCP server offer the same ones."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar

from msgspec import Struct
from pydantic import BaseModel, ConfigDict, ValidationError

from sheaf.assistant.sources import Sources
from sheaf.errors import Message, NotFoundError, SheafError
from sheaf.library.files import File
from sheaf.library.walk import walk
from sheaf.storage.places import expanded
from sheaf.workspace.workspace import Workspace

Json = dict[str, Any]


class Figures(Struct, frozen=True):
    """Sums as the database gave them, shown to the person beside whatever the model says."""

    table: str
    conditions: list[str]
    headings: list[str]
    rows: list[list[str]]
    notes: list[Message]


class Preview(Struct, frozen=True):
    title: Message
    details: list[Message]


class Reach:
    """All that a tool may touch: the workspace, and files under these folders."""

    def __init__(self, workspace: Workspace, folders: Sequence[Path] = ()) -> None:
        self.workspace = workspace
        self.sources = Sources(workspace)
        self.figures: list[Figures] = []
        self.selection: tuple[int, ...] = ()  # The rows that the person has selected.
        self.folders = [expanded(folder).resolve() for folder in folders]

    def paths(self, named: Sequence[str]) -> list[Path]:
        """Links are followed first, so that one cannot lead out of the folders."""
        base = self.folders[0] if self.folders else Path()
        try:
            paths = [self._inside(base / expanded(name), name) for name in named]
            for found in walk(paths, leave_out=self.workspace.folder):
                self._inside(found.path, found.file)
        except (OSError, RuntimeError) as error:  # Such as a link to itself.
            en = f"A path could not be followed ({type(error).__name__}). Check it."
            raise SheafError("tool.bad_path", en, "无法访问该路径，请检查。") from None
        return paths

    def _inside(self, path: Path, name: str) -> Path:
        # Compared as written first: merely resolving a network path would call its host.
        if "\0" not in name and any(path.anchor == folder.anchor for folder in self.folders):
            real = path.resolve()
            if any(map(real.is_relative_to, self.folders)):
                return real
        raise SheafError(
            "tool.outside",
            f"{name} is outside the folders that Sheaf was given. Add it to the workspace, or name"
            " its folder when starting `sheaf mcp`.",
            f"{name} 不在允许的文件夹内。请把它加入工作区，或在启动 `sheaf mcp` 时指定其文件夹。",
        )

    def file(self, named: int | str) -> File:
        """By its id, its name in the workspace, or its path."""
        documents = self.workspace.documents
        named = str(named)
        if named.isdecimal() and len(named) < 10:
            files = [documents.files.get(int(named))]
        else:
            files = [file for file in documents.files.all() if file.name == named]
            if not files or self._is_on_disk(named):
                files = documents.add(self.paths([named]))
        if len(files) != 1 or files[0].binned:
            raise NotFoundError(
                "tool.not_one_file",
                f"{named} is not one document, or is in the bin. Give an id from list_workspace.",
                f"{named} 不是单个文档，或已在回收站中。请使用 list_workspace 给出的编号。",
            )
        self.sources.contents.add(files[0].content)
        return files[0]

    def _is_on_disk(self, named: str) -> bool:
        try:
            return self.paths([named])[0].is_file()
        except SheafError:
            return False


class Tool(BaseModel, ABC):
    """One call. Its fields are the arguments, and its docstring is what a model reads."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    called: ClassVar[str]
    doing: ClassVar[Message]

    @classmethod
    def purpose(cls) -> str:
        return " ".join((cls.__doc__ or "").split())

    @classmethod
    def parameters(cls) -> Json:
        schema = cls.model_json_schema()
        return {"properties": {}} | {
            k: v for k, v in schema.items() if k not in ("title", "description")
        }

    @abstractmethod
    def run(self, reach: Reach) -> Json: ...


class Change(Tool):
    """The assistant never runs one of these itself: it shows the preview, and a person decides."""

    doing = Message("tool.propose", "Preparing a change", "正在准备更改")

    @abstractmethod
    def preview(self, reach: Reach) -> Preview:
        """Raises if the change cannot be made. It changes nothing."""

    @abstractmethod
    def undo(self, reach: Reach, receipt: Json) -> None:
        """`receipt` is what `run` gave."""


def call_of(tools: Sequence[type[Tool]], name: str, arguments: str) -> Tool:
    """`arguments` is JSON as a model wrote it."""
    for tool in tools:
        if tool.called == name:
            try:
                return tool.model_validate_json(arguments or "{}")
            except ValidationError as error:
                faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:5])
                detail = "; ".join(faults)
                raise SheafError(
                    "tool.bad_arguments",
                    f"The arguments of {name} are not valid. Correct them: {detail}",
                    f"{name} 的参数无效，请更正：{detail}",
                ) from None
    known = ", ".join(tool.called for tool in tools)
    raise NotFoundError(
        "tool.unknown",
        f"There is no tool {name}. Use one of: {known}.",
        f"没有名为 {name} 的工具。可用的有：{known}。",
    )
