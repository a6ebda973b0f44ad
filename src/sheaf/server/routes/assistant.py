"""The assistant's conversations, and the changes that it proposes."""

import asyncio
from collections.abc import AsyncIterator

from fastapi.responses import StreamingResponse
from msgspec import Struct

from sheaf.agents.memory import Conversation
from sheaf.assistant.answering import Subject
from sheaf.assistant.answers import Exchange, Proposal
from sheaf.assistant.assistant import WORKSPACE, Assistant
from sheaf.assistant.citing import Saying
from sheaf.errors import Message, SheafError
from sheaf.server.router import Opened, Router
from sheaf.server.routes.events import event, stream

router = Router("assistant")


class ChatQuestion(Struct, forbid_unknown_fields=True):
    question: str
    subject: Subject = WORKSPACE
    conversation: str | None = None


@router.post("/assistant/ask")
async def ask_assistant(workspace: Opened, body: ChatQuestion) -> StreamingResponse:
    """Events have a `saying` or what it is `doing`, and the last an `exchange` or an `error`."""
    events: asyncio.Queue[dict[str, object] | None] = asyncio.Queue()

    def show(shown: Saying | Message) -> None:
        events.put_nowait({"saying" if isinstance(shown, Saying) else "doing": shown})

    async def answer() -> None:
        try:
            asked = (body.question, body.subject, body.conversation)
            events.put_nowait({"exchange": await Assistant(workspace).answer(*asked, show)})
        except SheafError as error:
            events.put_nowait({"error": error.message})
        finally:
            events.put_nowait(None)

    async def as_they_come() -> AsyncIterator[bytes]:
        task = asyncio.create_task(answer())
        try:
            while (data := await events.get()) is not None:
                yield event(data)
            await task
        finally:
            task.cancel()  # The person pressed Stop, or closed the window.

    return stream(as_they_come())


@router.get("/assistant/conversations")
def conversations(workspace: Opened) -> list[Conversation]:
    return Assistant(workspace).conversations()


@router.get("/assistant/conversations/{name}")
def exchanges(workspace: Opened, name: str) -> list[Exchange]:
    return Assistant(workspace).exchanges(name)


@router.delete("/assistant/conversations/{name}")
def delete_conversation(workspace: Opened, name: str) -> None:
    Assistant(workspace).delete(name)


@router.post("/assistant/proposals/{number}/apply")
def apply_proposal(workspace: Opened, number: int) -> Proposal:
    return Assistant(workspace).apply(number)


@router.post("/assistant/proposals/{number}/undo")
def undo_proposal(workspace: Opened, number: int) -> Proposal:
    return Assistant(workspace).undo(number)
