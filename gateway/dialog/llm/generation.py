"""One request to the model, which runs whether or not anybody is reading its reply yet."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any

from gateway.dialog.caller_input import ChangeSignal
from gateway.dialog.llm.endpoint import Endpoint
from gateway.dialog.llm.stream import ToolCall


class Generation:
    """Implements `Draft`."""

    def __init__(self, endpoint: Endpoint, request: dict[str, Any]) -> None:
        self.request = request
        self.used: asyncio.Future[bool] = asyncio.get_running_loop().create_future()
        self._pieces: list[str] = []
        self._changes = ChangeSignal()
        self._asking = asyncio.create_task(endpoint.complete(request, self._add))
        self._asking.add_done_callback(self._finished)

    async def begins_within(self, seconds: float) -> bool:
        """Also true if it is over by then."""
        try:
            async with asyncio.timeout(seconds):
                await self._changes.until(lambda: self._pieces or self._asking.done())
        except TimeoutError:
            return False
        return True

    async def text(self) -> AsyncIterator[str]:
        read = 0
        while read < len(self._pieces) or not self._asking.done():
            if read < len(self._pieces):
                yield self._pieces[read]
                read += 1
            else:
                await self._changes.next()

    def tool_calls(self) -> list[ToolCall]:
        """After the text. Raises what the request has raised."""
        return self._asking.result()

    def drop(self) -> None:
        if not self.used.done():
            self.used.set_result(False)
            self._asking.cancel()

    async def close(self) -> None:
        self._asking.cancel()
        await asyncio.wait([self._asking])

    def _add(self, piece: str) -> None:
        if piece and (self._pieces or not piece.isspace()):
            self._pieces.append(piece)
            self._changes.notify()

    def _finished(self, asking: asyncio.Task[list[ToolCall]]) -> None:
        if not asking.cancelled():
            asking.exception()  # a dropped draft's failure is nobody's concern
        self._changes.notify()
