"""The error root, and the messages that people read."""

from typing import Literal, Self

from msgspec import Struct

Language = Literal["en", "zh"]


class Message(Struct, frozen=True, omit_defaults=True):
    """A sentence for a person. Programs branch on `code`, which is "area.cause" and stable.

    It carries both languages, so that a stored reason follows the reader's language.
    """

    code: str
    en: str
    zh: str = ""

    def text(self, language: Language = "en") -> str:
        return self.zh if language == "zh" and self.zh else self.en

    def about(self, subject: str) -> "Message":
        return Message(self.code, f"{subject}: {self.en}", f"{subject}：{self.zh}")


class SheafError(Exception):
    """Anything that a user can cause or cure. The text names the thing and the next step."""

    def __init__(self, code: str, en: str, zh: str = "") -> None:
        super().__init__(code, en, zh)
        self.message = Message(code, en, zh)

    @classmethod
    def of(cls, message: Message) -> Self:
        return cls(message.code, message.en, message.zh)

    @property
    def code(self) -> str:
        return self.message.code

    def __str__(self) -> str:
        return self.message.en


class NotFoundError(SheafError):
    """The named table, run, file or other thing does not exist."""


class NotADocumentError(SheafError):
    """The file is not meant to be read, such as Thumbs.db: it is skipped, not failed."""
