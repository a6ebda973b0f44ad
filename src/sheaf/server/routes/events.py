"""Server-sent events that say what changed, in this process or any other."""

import asyncio
from collections.abc import AsyncIterator

from fastapi import Request
from fastapi.responses import StreamingResponse

from sheaf.server.router import Opened, Router, encode

router = Router("events")

# Quick enough to feel live; it also bounds how often a busy run makes a window redraw.
POLL_SECONDS = 0.2


def event(data: object) -> bytes:
    return b"data: " + encode(data) + b"\n\n"


def stream(events: AsyncIterator[bytes]) -> StreamingResponse:
    return StreamingResponse(events, media_type="text/event-stream")


@router.get("/events")
async def events(request: Request, workspace: Opened) -> StreamingResponse:
    """Each lists the topics that changed, such as `files` or `table:3`. The first is empty."""

    async def changes() -> AsyncIterator[bytes]:
        revisions = workspace.services.database.revisions
        seen = await asyncio.to_thread(revisions)
        yield event([])
        while not request.app.state.closing.is_set():
            await asyncio.sleep(POLL_SECONDS)
            now = await asyncio.to_thread(revisions)
            if now != seen:
                yield event([topic for topic in now if now[topic] != seen.get(topic)])
                seen = now

    return stream(changes())
