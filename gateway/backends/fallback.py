"""Two backends behind the interface of one: the second takes over the call when the first fails or hangs."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

import structlog

from gateway.actions.interface import Actions, Status
from gateway.audio.sound import Audio, Samples
from gateway.backends.base import Backend, BackendError, Line
from gateway.backends.candidate import Candidate
from gateway.backends.transcriber import Recognition, Transcriber
from gateway.bargein.phrases import Phrases
from gateway.bargein.turns import Turn
from gateway.errors import GatewayError
from gateway.media.reply import Reply
from gateway.speech import Transcript

SETTLE_S = 3  # the longest that the caller waits to be told of a takeover
NOTICE = "takeover"  # its reply id

log = structlog.get_logger()


class Fallback(Backend):
    def __init__(
        self, first: Candidate, make_second: Callable[[], Candidate], actions: Actions, notices: dict[int, Audio]
    ) -> None:
        """Both backends share `actions`. `notices` tell the caller of a takeover, at each sample rate."""
        self.current = self._first = first
        self._make_second, self._actions, self._notices = make_second, actions, notices
        self._cause: str | None = None  # of the first one's failure
        self._deadline: asyncio.Timeout | None = None
        self._closing_first: asyncio.Task[None] | None = None
        self._replies_are_foreign = False  # what plays was not queued by the current backend
        # What a backend that comes late has missed:
        self._greeting: Reply | None = None
        self._away = self._has_begun = False
        self._quiet = asyncio.Event()
        self._quiet.set()

    @property
    def answers_turns(self) -> bool:
        return self.current.backend.answers_turns

    async def connect(self) -> None:
        if await self._fails(self._first.connect()):
            self._switch()
            await self._connect_second()

    async def run(self, line: Line) -> None:
        if self._cause is None:
            if not await self._fails(self._first.backend.run(line)):
                return
            queued_s = line.voice.queued_s
            line.voice.restart()
            self._has_begun |= line.voice.queued_s < queued_s
            self._switch()
            connecting = self._connect_second()
        else:
            connecting = asyncio.sleep(0)
        line.timeline.warn("backend_replaced", cause=self._cause, by=self.current.kind)
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._take_over(line, tasks.create_task(connecting)))
            for action in self._actions.all():
                # It may be waiting because the caller objects, and the new backend would let it go.
                if action.status is Status.NOT_SENT:
                    line.timeline.warn("action_withdrawn", action=action.name)
                    tasks.create_task(
                        self._actions.cancel(action.name, action.key)
                        if action.committed is None
                        else self._actions.submit(action.name, action.committed, action.key)
                    )
        await self.current.backend.run(line)

    async def close(self) -> None:
        await asyncio.gather(self.current.close(), *filter(None, [self._closing_first]))

    async def result(self, hurry: asyncio.Future[None]) -> dict[str, Any]:
        result = await self.current.backend.result(hurry)
        if self.current is self._first:
            return result
        first = self._first.backend  # whose result would close the shared actions a second time
        return _merged(first.so_far() if "actions" in result else await first.result(hurry), result)

    def so_far(self) -> dict[str, Any]:
        return _merged(self._first.backend.so_far(), self.current.backend.so_far())

    def hung(self, cause: str) -> bool:
        if self.current.backend.hung(cause):
            return True
        if self._deadline is None or self._cause:
            return False
        self._cause = cause
        self._deadline.reschedule(0)
        return True

    def caller_away(self, away: bool) -> None:
        self._away = away
        self.current.backend.caller_away(away)

    def key_pressed(self, key: str) -> None:
        self._has_begun |= self.current is self._first
        self.current.backend.key_pressed(key)

    def keys_entered(self, keys: str) -> None:
        self.current.backend.keys_entered(keys)

    def transfer_ended(self, to: str, failure: str | None) -> None:
        self.current.backend.transfer_ended(to, failure)

    def caller_sounding(self, sounding: bool) -> None:
        (self._quiet.clear if sounding else self._quiet.set)()
        self.current.backend.caller_sounding(sounding)

    def hear(self, samples: Samples) -> None:
        self.current.backend.hear(samples)

    def flush(self) -> None:
        self.current.backend.flush()

    def turn_may_end(self, turn: Turn) -> None:
        self.current.backend.turn_may_end(turn)

    def turn_ended(self, turn: Turn) -> None:
        self._has_begun |= self.current is self._first
        self.current.backend.turn_ended(turn)

    def interrupted(self, reply: Reply) -> None:
        if self._concerns_current(reply):
            self.current.backend.interrupted(reply)

    def played(self, reply: Reply) -> None:
        if self._concerns_current(reply):
            self.current.backend.played(reply)

    def marked(self, name: str) -> None:
        self.current.backend.marked(name)

    def _concerns_current(self, reply: Reply) -> bool:
        if reply.own:
            self._greeting = self._greeting or reply
            return True
        self._has_begun = True
        return not self._replies_are_foreign and not (self._cause and reply.id == NOTICE)

    async def _fails(self, work: Awaitable[None]) -> bool:
        try:
            async with asyncio.timeout(None) as self._deadline:
                await work
        except* GatewayError as errors:
            self._cause = self._cause or _cause_of(errors)
        except* Exception as errors:
            if self._cause is None:  # else this is the time-out that `hung` has set off
                log.exception("backend_crashed")
                self._cause = repr(errors.exceptions[0])
        finally:
            self._deadline = None
        return self._cause is not None

    def _switch(self) -> None:
        self.current, self._replies_are_foreign = self._make_second(), True
        self._closing_first = asyncio.create_task(self._first.close())
        if self._greeting:
            self.current.backend.played(self._greeting)
        if self._away:
            self.current.backend.caller_away(True)
        if not self._quiet.is_set():
            self._has_begun = True
            self.current.backend.caller_sounding(True)

    async def _connect_second(self) -> None:
        try:
            await self.current.connect()
        except* GatewayError as errors:
            raise BackendError(f"{self._cause}; then the fallback failed: {_cause_of(errors)}") from None

    async def _take_over(self, line: Line, connecting: asyncio.Task[None]) -> None:
        if self._has_begun:
            with suppress(TimeoutError):
                async with asyncio.timeout(SETTLE_S):
                    await asyncio.wait([connecting])  # no promise just before the apology
                    await self._quiet.wait()
            line.voice.restart()  # a verdict that came meanwhile has barred an old id, which the new backend may use
            line.voice.announce(NOTICE, interruptible=False)
            line.voice.play(self._notices[line.rate], NOTICE)
            line.voice.finish(NOTICE)
        self._replies_are_foreign = False


class CurrentTranscriber(Transcriber):
    """The call's view of whichever transcriber is in use. Their backends connect and close them."""

    def __init__(self, fallback: Fallback) -> None:
        self._fallback = fallback

    def follow(self, turn: Turn) -> Transcript | None:
        transcriber = self._fallback.current.transcriber
        return transcriber.follow(turn) if transcriber else None

    def transcribe(self, turn: Turn) -> Recognition:
        transcriber = self._fallback.current.transcriber
        return transcriber.transcribe(turn) if transcriber else asyncio.create_task(_no_words())

    def words_for_verdict(self, turn: Turn, phrases: Phrases) -> Recognition:
        transcriber = self._fallback.current.transcriber
        return transcriber.words_for_verdict(turn, phrases) if transcriber else asyncio.create_task(_no_words())

    async def close(self) -> None:
        pass


async def _no_words() -> Transcript:
    raise BackendError("the fallback backend has no recogniser")


def _cause_of(error: BaseException) -> str:
    return _cause_of(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else str(error)


def _merged(earlier: dict[str, Any], later: dict[str, Any]) -> dict[str, Any]:
    both = earlier | later
    return both | {"fields": earlier.get("fields", {}) | later.get("fields", {})} if "fields" in both else both
