"""The media engine: one clock for all calls, and the one tick that moves all of their audio."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import TypeVar

import structlog

from gateway.audio.sound import FRAME_S, Frame
from gateway.call.call import Call, Tick
from gateway.dsp.analyzer import AnalyzedLine, LineAnalyzer
from gateway.media.clock import MediaClock
from gateway.media.load import Load

ANALYZER_ROWS = 256  # a larger batch is no quicker

# After jitter or a stall, calls have several frames waiting. To work through all at once would cause the next stall.
MOST_ROUNDS = 8
FRAMES_PER_CALL, SPARE_FRAMES = 1.25, 16  # in one tick
# Some call is one frame behind on most ticks, and a round costs nearly as much for one call as for thirty.
BUSY_LOAD, BUSY_CATCH_UP_TICKS = 0.6, 5

Given = TypeVar("Given")
Result = TypeVar("Result")
Batch = Callable[[LineAnalyzer, list[AnalyzedLine], list[Frame]], list[Result] | None]

log = structlog.get_logger()


class MediaEngine:
    def __init__(self) -> None:
        self.clock, self.load = MediaClock(self.tick), Load()
        self._lines: dict[Call, AnalyzedLine] = {}
        self._analyzers: list[LineAnalyzer] = []

    def tick(self, index: int) -> None:
        """All calls take each step together, so that the signal processing is one batch with a row for each.

        The sockets have steps of their own, since code that alternates with system calls runs a fifth slower.
        """
        tick = dict.fromkeys(self._lines, Tick(index, late=int(self.clock.late_s / FRAME_S)))
        self._each(Call.receive, tick)
        self._each(Call.decode, tick)
        for frames in self._rounds(index):
            features = self._batched(LineAnalyzer.analyze, frames)  # cancel echo, measure
            self._each(Call.decide, features)
        played = self._each(Call.play_out, tick)  # and encode
        self._each(Call.send, tick)
        self._each(Call.finish_tick, tick)
        self._batched(LineAnalyzer.note_played, played)  # the echo's reference
        self.load.measure(self.clock.tick_s, self.clock.between_s, len(self._lines))

    async def run(self, call: Call) -> str:
        """Returns why the call ended."""
        analyzer = next((each for each in self._analyzers if each.rate == call.rate and each.has_room), None)
        if analyzer is None:
            self._analyzers.append(analyzer := LineAnalyzer(call.rate, ANALYZER_ROWS))
        self._lines[call] = analyzer.open(call.timeline, wants_silero=call.bot.barge_in.mode == "adaptive")
        self.clock.start()
        try:
            return await call.run(self.clock.index, self.clock.due)
        finally:
            self._remove(call)

    def _rounds(self, index: int) -> Iterator[dict[Call, Frame]]:
        """The oldest waiting frame of each call, and again as long as there are more and the tick has room."""
        calls, room = list(self._lines), int(FRAMES_PER_CALL * len(self._lines)) + SPARE_FRAMES
        may_wait = 1 if self.load.share > BUSY_LOAD and index % BUSY_CATCH_UP_TICKS else 0  # frames, for the next tick
        for number in range(MOST_ROUNDS):
            calls = [call for call in calls if call.waiting and call in self._lines][:room]
            if not calls or (number and all(len(call.waiting) <= may_wait for call in calls)):
                return
            room -= len(calls)
            yield {call: call.waiting.popleft() for call in calls}

    def _each(self, step: Callable[[Call, Given], Result | None], given: Mapping[Call, Given]) -> dict[Call, Result]:
        results: dict[Call, Result] = {}
        for call, argument in given.items():
            try:
                if call in self._lines and (result := step(call, argument)):
                    results[call] = result
            except Exception as error:  # noqa: BLE001 - one call's fault must not stop the others
                self._fail(call, error)
        return results

    def _batched(self, step: Batch[Result], frames: Mapping[Call, Frame]) -> dict[Call, Result]:
        groups: defaultdict[LineAnalyzer, list[Call]] = defaultdict(list)
        for call in frames:
            if line := self._lines.get(call):
                groups[line.analyzer].append(call)
        results: dict[Call, Result] = {}
        for analyzer, calls in groups.items():
            try:
                made = step(analyzer, [self._lines[call] for call in calls], [frames[call] for call in calls])
                results.update(zip(calls, made or (), strict=False))
            except Exception as error:
                if len(calls) == 1:
                    self._fail(calls[0], error)
                    continue
                for call in calls:  # one by one, to find whose fault it is
                    results |= self._batched(step, {call: frames[call]})
                if all(call in self._lines for call in calls):
                    log.error("batch_failed", exc_info=error)
        return results

    def _fail(self, call: Call, error: Exception) -> None:
        self._remove(call)
        call.fail(error)

    def _remove(self, call: Call) -> None:
        if line := self._lines.pop(call, None):
            line.analyzer.close(line)
        if not self._lines:
            self.clock.stop()
            self.load.reset()
