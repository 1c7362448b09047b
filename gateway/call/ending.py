"""How the bot leaves a call: it hangs up or transfers, once it has said all and the caller does not object.

The caller has the last word at each of three moments:

- Before the backend commits itself. One that is given whole turns asks `caller_objects`, and stays if they do.
- While the goodbye plays. An interruption leads to `call_off`.
- After the goodbye. `tick` grants a reprieve while the caller speaks, and an answer to them calls a hang-up off. This
  is what a stream bot relies on, since it cannot ask first.
"""

import asyncio
import math
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from gateway.call.prompts import Prompts
from gateway.call.replies import ReplyQueue
from gateway.config.schema import Bot
from gateway.config.transfer import DESK_CLOSED, Cause
from gateway.timeline import Timeline

LAST_WORD_S = 0.5  # for a "wait!" that the goodbye's end has prompted
LINGER_S = 0.3  # the far end's jitter buffer still holds the last word
REPRIEVE_S = 2  # for the backend to answer, from the caller's last sound
LONGEST_REPRIEVE_S = 10  # from the bot's last sound, so that noise cannot keep a call open

OnFailure = Callable[[str], None]


@dataclass(frozen=True)
class HangUp:
    outcome: str
    asked_at: float


@dataclass(frozen=True)
class HandOver:
    to: str
    cause: str
    on_failure: OnFailure


class CallEnding:
    def __init__(
        self, bot: Bot, prompts: Prompts, voice: ReplyQueue, timeline: Timeline, clock: Callable[[], float]
    ) -> None:
        self.planned: HangUp | HandOver | None = None
        self.backend_gone = False
        self._settings, self._prompts, self._voice, self._timeline = bot.transfer, prompts, voice, timeline
        self._clock, self._is_open = clock, bot.is_open
        self._reprieve_until = -math.inf

    @property
    def _now(self) -> float:
        return self._clock()

    @property
    def _last_sound_at(self) -> float:
        return self._voice.latest.last_played_at if self._voice.latest else -math.inf

    @property
    def due(self) -> HangUp | HandOver | None:
        said_all = not self._voice.playout.replies and self._now - self._last_sound_at >= LINGER_S
        return self.planned if said_all and (self.backend_gone or self._now >= self._reprieve_until) else None

    async def caller_objects(self, caller_spoke: Callable[[], Awaitable[bool]], *, to_hang_up: bool) -> bool:
        """See `Ending`. Only a hang-up waits for a caller who has not begun to speak."""
        if to_hang_up:
            await asyncio.sleep(LAST_WORD_S)
        return await caller_spoke()

    def tick(self, *, caller_sounding: bool) -> None:
        """A caller who speaks up after the goodbye is heard out, and an answer to that calls the hang-up off."""
        now = self._now
        if self.backend_gone or self.planned is None:
            return
        if caller_sounding:
            self._reprieve_until = min(now + REPRIEVE_S, self._last_sound_at + LONGEST_REPRIEVE_S)
        reply = self._voice.playout.current
        answered = isinstance(self.planned, HangUp) and reply and reply.created_at > self.planned.asked_at
        if answered and now < self._reprieve_until:
            self.planned = None

    def hang_up(self) -> None:
        if not isinstance(self.planned, HandOver):
            self.planned = HangUp("bot_hung_up", self._now)

    def leave(self, outcome: str) -> None:
        """The gateway's own hang-up, after what it has queued."""
        self.planned = HangUp(outcome, self._now)

    def transfer(self, to: str, on_failure: OnFailure) -> None:
        is_allowed = self._settings.allows(to)
        if is_allowed and (target := self._settings.route(to, is_open=self._is_open())):
            self.planned = HandOver(target, "bot", on_failure)
        else:
            cause = DESK_CLOSED if is_allowed else "it is not in transfer.allow"
            self._timeline.warn("transfer_failed", to=to, cause=cause)
            on_failure(cause)

    def fall_back(self, cause: Cause, on_failure: OnFailure) -> bool:
        """False if the bot has no fallback for that, or nobody is there."""
        if self._settings.fallback is None or not self._settings.falls_back_on(cause):
            return False
        if target := self._settings.route(self._settings.fallback, is_open=self._is_open()):
            self.planned = HandOver(target, cause, on_failure)
        else:
            self._timeline.warn("transfer_failed", to=self._settings.fallback, cause=DESK_CLOSED)
        return target is not None

    def call_off(self) -> None:
        called_off, self.planned = self.planned, None
        if isinstance(called_off, HandOver):
            called_off.on_failure("the caller cut in")

    def hand_over_failed(self, hand_over: HandOver, cause: str) -> None:
        self._timeline.warn("transfer_failed", to=hand_over.to, cause=cause)
        self.planned = None
        if self.backend_gone:
            self._apologize("backend_failed" if hand_over.cause == "backend_failure" else "transfer_failed")
        else:
            hand_over.on_failure(cause)

    def backend_finished(self) -> None:
        if self.backend_gone:
            return
        self.backend_gone = True
        self._voice.playout.flush(lambda reply: not reply.complete)
        self._voice.playout.resume()
        self.hang_up()

    def backend_failed(self, cause: str) -> None:
        if self.backend_gone:
            return
        self._timeline.warn("backend_failed", cause=cause)
        self.backend_gone = True
        self._voice.playout.flush(lambda reply: True)
        self._voice.playout.resume()
        if isinstance(self.planned, HandOver):
            return
        if not self.fall_back("backend_failure", lambda cause: None):
            self._apologize("backend_failed")
        elif self._prompts.hand_over:
            self._voice.prompt("hand_over", self._prompts.hand_over, interruptible=False)

    def _apologize(self, outcome: str) -> None:
        self.planned = HangUp(outcome, self._now)
        self._voice.prompt("apology", self._prompts.apology, interruptible=False)
