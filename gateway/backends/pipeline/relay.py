"""Plays a reply's clauses while a hosted synthesiser is still sending them, and asks for the next ones meanwhile."""

import asyncio
from collections import deque
from collections.abc import AsyncIterable

from gateway.audio import Audio
from gateway.backends.base import Voice
from gateway.speech.hosted import OpenAiSynthesizer, StreamingClause

AHEAD_S = 2  # synthesis that runs further ahead of the playout is wasted when the caller interrupts
POLL_S = 0.1
# An unfinished clause is queued only this far ahead, since the times of its words are better known once it is whole.
UNFINISHED_AHEAD_S = 0.4
RESERVE_S = 0.2  # gathered before a silent line sounds, or an uneven stream would stutter
GLANCE_S = 0.02


async def room_in(voice: Voice) -> None:
    while voice.queued_s > AHEAD_S:  # noqa: ASYNC110 - the playout has no events, only a position
        await asyncio.sleep(POLL_S)


class Relay:
    def __init__(self, synthesizer: OpenAiSynthesizer, voice: Voice, rate: int, reply_id: str) -> None:
        self._synthesizer, self._voice, self._rate, self._reply_id = synthesizer, voice, rate, reply_id
        self._places = asyncio.Semaphore(1 + synthesizer.settings.prefetch)
        self._takes: deque[tuple[StreamingClause, asyncio.Task[Audio]]] = deque()
        self._changed = asyncio.Event()

    async def run(self, clauses: AsyncIterable[str]) -> None:
        """A failure, of the text or of a clause, is raised when the clauses before it have been queued."""
        asking = asyncio.create_task(self._ask(clauses))
        try:
            while self._takes or not asking.done():
                if self._takes:
                    await self._play(*self._takes[0])
                    self._takes.popleft()
                    self._places.release()
                else:
                    self._changed.clear()
                    await self._changed.wait()
            asking.result()
        finally:
            tasks = [asking, *(filling for _, filling in self._takes)]
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def _ask(self, clauses: AsyncIterable[str]) -> None:
        try:
            async for clause in clauses:
                await self._places.acquire()
                take = self._synthesizer.begin_clause(clause, self._rate)
                self._takes.append((take, asyncio.create_task(self._synthesizer.fill(take))))
                self._changed.set()
        finally:
            self._changed.set()

    async def _play(self, take: StreamingClause, filling: asyncio.Task[Audio]) -> None:
        voice, held_s = self._voice, 0.0
        await room_in(voice)
        while not filling.done():
            held_s = held_s + GLANCE_S if take.waiting_s > GLANCE_S else 0
            is_ready = voice.queued_s or max(take.waiting_s, held_s) >= RESERVE_S
            if is_ready and (room_s := UNFINISHED_AHEAD_S - voice.queued_s) >= POLL_S and held_s:
                voice.play(take.cut(room_s), self._reply_id)
            await asyncio.wait([filling], timeout=GLANCE_S)
        filling.result()
        voice.play(take.rest(), self._reply_id)
