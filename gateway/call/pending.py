"""What will answer a call. It exists from the first ring, so that its connections are open by the answer."""

import asyncio

import structlog

from gateway.backends.base import CallInfo, Line
from gateway.backends.candidate import Candidate
from gateway.call.prompts import Prompts
from gateway.config.schema import Bot
from gateway.timeline import Timeline


class PendingCall:
    def __init__(
        self,
        info: CallInfo,
        bot: Bot,
        prompts: dict[int, Prompts],
        candidate: Candidate,
        timeline: Timeline,
    ) -> None:
        """`prompts` has an entry for each sample rate that the backend has a use for."""
        self.info, self.bot, self.prompts, self.timeline = info, bot, prompts, timeline
        self.backend, self.transcriber, self._candidate = candidate.backend, candidate.transcriber, candidate
        self.connecting = asyncio.create_task(self._connect())
        self._served = False

    async def serve(self, line: Line) -> None:
        self._served = True
        try:
            await self.connecting
            await self.backend.run(line)
        finally:
            await self._close()

    async def dismiss(self) -> None:
        """The call is over, and may never have been answered."""
        if not self._served:
            await self._close()

    async def _close(self) -> None:
        self.connecting.cancel()
        await asyncio.gather(self.connecting, return_exceptions=True)
        await self._candidate.close()

    async def _connect(self) -> None:
        structlog.contextvars.bind_contextvars(call_id=self.info.id)
        await self._candidate.connect()
