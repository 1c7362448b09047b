"""TLS handshakes, each of which costs a server milliseconds, inside the event loop and before any protocol's turn."""

import asyncio
import ssl
import time

from gateway.audio.sound import FRAME_S
from gateway.throttle.budget import MESSAGES_PER_TICK, Budget

INTERVAL_S = 2 * FRAME_S
MESSAGES = INTERVAL_S / FRAME_S * MESSAGES_PER_TICK  # that one counts as


class PacedHandshakes:
    """Clients take turns. Those that let theirs pass, and then all say hello at once, are refused."""

    def __init__(self, context: ssl.SSLContext) -> None:
        self._context, self._budget = context, Budget()
        self._next_at = 0.0
        context.sni_callback = self._on_hello  # also called without a name, and before any key is used

    async def turn(self) -> ssl.SSLContext:
        now = time.monotonic()
        ours = max(self._next_at, now)
        self._next_at = ours + INTERVAL_S
        await asyncio.sleep(ours - now)
        return self._context

    def _on_hello(self, *_: object) -> int | None:
        return None if self._budget.covers(MESSAGES) else ssl.ALERT_DESCRIPTION_HANDSHAKE_FAILURE
