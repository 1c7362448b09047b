"""The connection to the caller, whatever carries it and whoever dialled."""

from collections import deque
from typing import Any, Literal, Protocol

from gateway.audio.sound import Frame, Samples
from gateway.errors import GatewayError

# A person accepted it; the peer reported ringing and an answer; the peer took the call, and nothing more is known.
TransferOutcome = Literal["accepted", "answered", "unconfirmed"]
TransferFailure = Literal["declined", "busy", "no_answer", "abandoned", "failed"]


class TransferFailed(GatewayError):
    def __init__(self, cause: str, outcome: TransferFailure) -> None:
        super().__init__(cause)
        self.outcome = outcome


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

    def receive(self) -> None:
        """Takes the packets that have come. This and the next three are called once a tick, in this order."""

    def decode(self, now: float) -> list[Frame]: ...

    def encode(self, position: int, samples: Samples) -> None: ...

    def send(self) -> None: ...

    def send_digits(self, keys: str) -> None: ...

    async def transfer(self, to: str, summary: dict[str, Any]) -> TransferOutcome:
        """Raises a `GatewayError` unless the call has been taken. `summary` is for whoever takes it.

        It ends at once if the peer hangs up.
        """
