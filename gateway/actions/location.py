"""Follows a write that was answered 202 or 303 to the place that the service named."""

import json
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from gateway.actions.http import exchange
from gateway.actions.outcome import SEE_OTHER, Answer, Kind, Outcome, of_location
from gateway.actions.template import Message
from gateway.config.actions import ActionSettings


@dataclass(frozen=True)
class Location:
    """Kept in memory only, as a URL may hold a secret."""

    kind: Kind
    write: Message
    answer: Answer

    async def ask(self, settings: ActionSettings) -> Outcome:
        """Raises `NoAnswer`."""
        pointer = self.answer
        found = await self._get(pointer, settings)
        if found.status == SEE_OTHER and found.location:  # a finished job points to its result
            pointer, found = found, await self._get(found, settings)
        here, written = (urlsplit(url or "").path.rstrip("/") for url in (pointer.location, self.write.url))
        path = None if pointer.status == SEE_OTHER else here.removeprefix(written)
        return of_location(self.kind, found, json.loads(self.write.body or "null"), path, settings)

    async def _get(self, pointer: Answer, settings: ActionSettings) -> Answer:
        assert pointer.location
        return await exchange(replace(self.write, method="GET", url=pointer.location, body=None), settings.timeout_s)
