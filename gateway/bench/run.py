"""A whole run: the sounds, then a reference call for each prompt, then the trials, several at a time."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

from gateway.audio.wav import write_wav
from gateway.bench.play import Played, Player, ReferenceCall
from gateway.bench.results import Result, ResultWriter
from gateway.bench.score import score
from gateway.bench.sounds import Clips, Sounds
from gateway.bench.suite import Suite, Turn
from gateway.bench.trials import Conditions, Trial
from gateway.bench.voices import voices
from gateway.errors import GatewayError
from gateway.sip import Uri

T = TypeVar("T")

STAGGER_S = 0.613  # calls in step would all want the recogniser at once, and meet the bot's clock in one phase


@dataclass
class Run:
    suite: Suite
    trials: list[Trial]
    parallel: int = 1
    _clips: dict[str, Clips] = field(default_factory=dict)
    _lead_ups: dict[tuple[Turn, ...], Clips] = field(default_factory=dict)
    _references: dict[tuple[Turn, ...], ReferenceCall | GatewayError] = field(default_factory=dict)

    async def prepare(self, recordings: Path | None = None) -> None:
        async with voices(self.suite.language) as speak:
            sounds = Sounds(speak, self.suite.language, recordings)
            plainly = Conditions(voice=self.suite.matrix.voice[0])
            for trial in self.trials:
                self._clips[trial.seed] = await sounds.clips(trial)
                if trial.script.turns not in self._lead_ups:
                    self._lead_ups[trial.script.turns] = await sounds.clips(replace(trial, conditions=plainly))

    async def call_references(self, player: Player, target: Uri) -> None:
        async def call_reference(turns: tuple[Turn, ...]) -> None:
            try:
                self._references[turns] = await player.call_reference(target, self._lead_ups[turns].turns)
            except GatewayError as error:
                self._references[turns] = error

        await self._each(self._lead_ups, call_reference)

    async def play(self, player: Player, target: Uri, writer: ResultWriter, done: Callable[[Result], None]) -> None:
        async def play(numbered: tuple[int, Trial]) -> None:
            number, trial = numbered
            clips = self._clips[trial.seed]
            played = await player.play(target, trial, clips, self._references[trial.script.turns])
            result = score(trial, played, clips.source)
            name = re.sub(r"[^\w-]", "_", f"{number:03}-{trial.case.case_id[:60]}")
            await asyncio.to_thread(_record, played, result, writer.path, name)
            writer.write(result)
            done(result)

        await self._each(enumerate(self.trials, 1), play)

    async def _each(self, items: Iterable[T], work: Callable[[T], Awaitable[None]]) -> None:
        waiting = iter(items)

        async def worker(number: int) -> None:
            for turn, item in enumerate(waiting):
                await asyncio.sleep(0 if turn else number * STAGGER_S)
                await work(item)

        try:
            async with asyncio.TaskGroup() as group:
                for number in range(self.parallel):
                    group.create_task(worker(number))
        except* GatewayError as errors:
            raise errors.exceptions[0] from None


def _record(played: Played, result: Result, results_file: Path, name: str) -> None:
    if played.caller is None:
        return
    phone, folder = played.caller.phone, results_file.with_name(f"{results_file.stem}-audio")
    try:
        folder.mkdir(exist_ok=True)
    except OSError as error:
        raise GatewayError(f"cannot create {folder}: {error.strerror}") from error
    write_wav(folder / f"{name}.wav", [phone.said.samples, phone.heard.samples], phone.channel.rate)
    result.audio, result.audio_started_at = f"{folder.name}/{name}.wav", round(played.answered_at, 4)
