"""A reply that is begun while the caller's turn is still ending. Nothing of it is said or done before it is used."""

import asyncio
from collections.abc import AsyncIterator
from typing import Protocol, runtime_checkable


class Draft(Protocol):
    @property
    def used(self) -> asyncio.Future[bool]:
        """True once the dialog replies with it, and False once it has been dropped."""

    def text(self) -> AsyncIterator[str]:
        """From its beginning, as it comes."""

    def drop(self) -> None:
        """Stops the work, unless it has been used."""


@runtime_checkable
class StartsEarly(Protocol):
    """A dialog whose replies take long enough for that."""

    def draft_reply(self, words: str, confidence: float) -> Draft | None:
        """As if the turn had ended with these words. None if it has no use for a draft now."""
