"""The connection to the caller, whatever carries it and whoever dialled."""

from collections import deque
from typing import Any, Protocol

from gateway.audio.sound import Frame, Samples


class Leg(Protocol):
    @property
    def rate(self) -> int: ...

    @property
    def on_hold(self) -> bool: ...

    @property
    def sending_digits(self) -> bool: ...

    @property
    def keys(self) -> deque[str]:
        """Those that the caller has pressed. The call takes them out."""

    def receive(self, now: float) -> list[Frame]: ...

    def send(self, position: int, samples: Samples) -> None: ...

    def send_digits(self, keys: str) -> None: ...

    async def transfer(self, to: str, timeout_s: float, summary: dict[str, Any]) -> None:
        """Raises a `GatewayError` if the call is still ours. `summary` is for whoever takes it."""
