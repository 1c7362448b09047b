"""The dialog's text on its way to the caller, and how much of it arrived."""

import asyncio
import itertools
from collections import deque
from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator, Callable
from functools import partial
from typing import NamedTuple

from gateway.audio import Audio
from gateway.backends.base import AudioOutput
from gateway.dialog.base import Said
from gateway.media.reply import Reply
from gateway.speech import Synthesizer, clauses
from gateway.speech.hosted import HostedSynthesizer, StreamingClause

AHEAD_S = 2  # synthesis that runs further ahead of the playout is wasted when the caller interrupts
POLL_S = 0.1
# An unfinished clause is queued only this far ahead, since the times of its words are better known once it is whole.
UNFINISHED_AHEAD_S = 0.4
PREBUFFER_S = 0.2  # gathered before a silent line sounds, or an uneven stream would stutter
STREAM_POLL_S = 0.02
SILENT_POLL_S = 0.004  # while the caller is waiting for the first sound


class _Synthesis(NamedTuple):
    """Of one clause."""

    text: str
    whole: asyncio.Task[Audio]
    stream: StreamingClause | None  # from a hosted voice


class SpeechOutput:
    def __init__(self, synthesizer: Synthesizer) -> None:
        self._synthesizer = synthesizer
        self._numbers = itertools.count(1)
        self._endings: dict[str | None, asyncio.Future[Reply]] = {}
        self._prepared: _Synthesis | None = None

    async def connect(self) -> None:
        if isinstance(self._synthesizer, HostedSynthesizer):
            await self._synthesizer.connect()

    def prepare(self, clause: str, rate: int) -> None:
        """Starts on a clause with which the next reply will probably begin."""
        self._prepared = self._begin(rate, clause)

    def drop_prepared(self) -> None:
        prepared, self._prepared = self._prepared, None
        if prepared and not prepared.whole.cancel() and not prepared.whole.cancelled():
            prepared.whole.exception()  # its failure is nobody's concern

    async def say(self, output: AudioOutput, rate: int, text: str | AsyncIterable[str], *, interruptible: bool) -> Said:
        reply_id = f"r{next(self._numbers)}"
        ending = self._endings[reply_id] = asyncio.get_running_loop().create_future()
        produced: list[str] = []
        output.announce(reply_id, interruptible=interruptible)
        producing = asyncio.create_task(self._produce(output, rate, _recorded(text, produced), reply_id))
        try:
            reply = await ending
        finally:
            del self._endings[reply_id]
            producing.cancel()
            output.finish(reply_id)
            await asyncio.wait([producing])
            await close(text)
        if not producing.cancelled():
            producing.result()
        return said_of(text if isinstance(text, str) else "".join(produced), reply)

    def ended(self, reply: Reply) -> None:
        if (ending := self._endings.get(reply.id)) and not ending.done():
            ending.set_result(reply)

    def _begin(self, rate: int, clause: str) -> _Synthesis:
        if (prepared := self._prepared) and prepared.text == clause:
            self._prepared = None
            return prepared
        self.drop_prepared()
        if isinstance(self._synthesizer, HostedSynthesizer):
            stream = self._synthesizer.begin_clause(clause, rate)
            return _Synthesis(clause, asyncio.create_task(self._synthesizer.fill(stream)), stream)
        return _Synthesis(clause, asyncio.create_task(self._synthesizer.synthesize(clause, rate)), None)

    async def _produce(self, output: AudioOutput, rate: int, pieces: AsyncIterable[str], reply_id: str) -> None:
        async def noted_clauses() -> AsyncIterator[str]:
            async for clause in clauses(pieces):
                output.worded(reply_id)
                yield clause

        try:
            if isinstance(self._synthesizer, HostedSynthesizer):
                prefetch = self._synthesizer.settings.prefetch
                await _StreamedReply(partial(self._begin, rate), prefetch, output, reply_id).run(noted_clauses())
                return
            async for clause in noted_clauses():
                audio = await self._begin(rate, clause).whole
                await _wait_for_room(output)
                output.play(audio if audio.words else audio.worded(clause), reply_id)
        finally:
            output.finish(reply_id)


class _StreamedReply:
    """Plays clauses while a hosted synthesiser is still sending them, and asks for the next ones meanwhile."""

    def __init__(self, begin: Callable[[str], _Synthesis], prefetch: int, output: AudioOutput, reply_id: str) -> None:
        self._begin, self._output, self._reply_id = begin, output, reply_id
        self._prefetch_slots = asyncio.Semaphore(1 + prefetch)
        self._clauses: deque[_Synthesis] = deque()
        self._changed = asyncio.Event()

    async def run(self, clauses: AsyncIterable[str]) -> None:
        """A failure, of the text or of a clause, is raised when the clauses before it have been queued."""
        asking = asyncio.create_task(self._ask(clauses))
        try:
            while self._clauses or not asking.done():
                if self._clauses:
                    await self._play(self._clauses[0])
                    self._clauses.popleft()
                    self._prefetch_slots.release()
                else:
                    self._changed.clear()
                    await self._changed.wait()
            asking.result()
        finally:
            tasks = [asking, *(clause.whole for clause in self._clauses)]
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def _ask(self, clauses: AsyncIterable[str]) -> None:
        try:
            async for clause in clauses:
                await self._prefetch_slots.acquire()
                self._clauses.append(self._begin(clause))
                self._changed.set()
        finally:
            self._changed.set()

    async def _play(self, clause: _Synthesis) -> None:
        _, filling, clause_audio = clause
        assert clause_audio
        output, held_s = self._output, 0.0
        await _wait_for_room(output)
        while not filling.done():
            poll_s = STREAM_POLL_S if output.queued_s else SILENT_POLL_S
            held_s = held_s + poll_s if clause_audio.waiting_s > STREAM_POLL_S else 0
            is_ready = output.queued_s or max(clause_audio.waiting_s, held_s) >= PREBUFFER_S
            if is_ready and (room_s := UNFINISHED_AHEAD_S - output.queued_s) >= POLL_S and held_s:
                output.play(clause_audio.cut(room_s), self._reply_id)
            await asyncio.wait([filling], timeout=poll_s)
        filling.result()
        output.play(clause_audio.rest(), self._reply_id)


def said_of(text: str, reply: Reply) -> Said:
    if not reply.interrupted:
        return Said(text, text, interrupted=False)
    end = 0
    for word in reply.heard_words:
        if (start := text.find(word.text, end)) >= 0:
            end = start + len(word.text)
    return Said(text, text[:end], interrupted=True)


async def close(text: str | AsyncIterable[str]) -> None:
    if isinstance(text, AsyncGenerator):
        await text.aclose()


async def _recorded(text: str | AsyncIterable[str], record: list[str]) -> AsyncIterator[str]:
    if isinstance(text, str):
        yield text
        return
    async for piece in text:
        record.append(piece)
        yield piece


async def _wait_for_room(output: AudioOutput) -> None:
    while output.queued_s > AHEAD_S:  # noqa: ASYNC110 - the playout has no events, only a position
        await asyncio.sleep(POLL_S)
