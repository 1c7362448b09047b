"""A dialog's or a model's request to hang up or transfer, and the `dialog_outcome` that comes of it."""

import asyncio
from typing import Any

from gateway.backends.base import Line
from gateway.dialog.base import Handoff
from gateway.dialog.caller_input import CallerInput


class DialogEnding:
    def __init__(self, caller_input: CallerInput[Any]) -> None:
        self.handoff = Handoff()
        self._input = caller_input
        self._unreached = False
        self._outcome: str | None = None
        self._transferred: asyncio.Future[bool] | None = None

    @property
    def outcome(self) -> str | None:
        return self._outcome

    async def hang_up(self, line: Line, outcome: str) -> bool:
        """False if the caller has cut in."""
        self._input.judged()
        if await line.ending.caller_objects(self._input.caller_spoke, to_hang_up=True):
            return False
        self._outcome = outcome
        line.hang_up()
        return True

    async def transfer(self, line: Line, to: str | None) -> bool:
        """False if the caller has cut in, if it failed, or if there is no target."""
        self._input.judged()
        if to is None or await line.ending.caller_objects(self._input.caller_spoke, to_hang_up=False):
            return False
        self._transferred = asyncio.get_running_loop().create_future()
        line.transfer(to)
        return await self._transferred

    def transfer_ended(self, failure: str | None) -> None:
        """Also of one that the gateway began, as for the key 0."""
        if failure is None:
            self._outcome = "transferred"
        if self._transferred and not self._transferred.done():
            self._transferred.set_result(failure is None)
        else:
            self._unreached = failure is not None

    def take_unreached(self) -> bool:
        """Whether the keys that come now are a 0 whose transfer has failed."""
        unreached, self._unreached = self._unreached, False
        return unreached

    def dialog_returned(self) -> None:
        self._outcome = self._outcome or "completed"
        self._input.judged()

    def call_goes_on(self) -> None:
        """The caller spoke up at the last moment, and is being answered."""
        self._outcome = None
