"""All that the caller plays in one call, made before the first call so that making it disturbs no timing."""

from bisect import bisect_left
from dataclasses import dataclass
from functools import reduce
from itertools import accumulate, chain
from pathlib import Path
from random import Random

import numpy as np

from gateway.audio.sound import TELEPHONE_RATE, Audio, amplitude, dbfs, frame_size, silence
from gateway.audio.wav import read_wav
from gateway.bargein.torn import join_halves
from gateway.bench.noises import NOISES, VOICES
from gateway.bench.suite import PAUSE, Turn
from gateway.bench.trials import Conditions, Trial
from gateway.bench.voices import Speak
from gateway.config.language import primary
from gateway.errors import GatewayError

PEAK = 0.95
EDGE_DB = -30  # against the peak: what is softer at either end is not yet, or no longer, the sound
ACTIVE_DB = -25  # against the loudest frame: pauses do not count towards the level
ANY_NOISE = "noise"
SUFFIXES = (".wav", ".flac", ".ogg", ".mp3")
SMALL_TALK: dict[str, tuple[str, ...]] = {
    "en": ("Did anybody feed the cat before we left the house?", "The kettle is in the cupboard behind the plates."),
    "de": ("Hat eigentlich jemand die Katze gefüttert?", "Der Wasserkocher steht hinter den Tellern im Schrank."),
    "zh": ("出门之前有人喂过猫了吗？", "水壶放在盘子后面的柜子里。"),
}


@dataclass(frozen=True)
class Clips:
    turns: list[Audio]
    cue: Audio | None
    then: list[Audio]
    background: Audio | None
    source: str | None  # of the cue, or else of the background: "synthetic", or a recording's name


class Sounds:
    def __init__(self, speak: Speak, language: str, folder: Path | None = None) -> None:
        self._speak, self._language, self._folder = speak, language, folder
        self._files = sorted(file for file in folder.rglob("*") if file.suffix.lower() in SUFFIXES) if folder else []
        if folder and not self._files:
            raise GatewayError(f"--sounds: there are no recordings ({', '.join(SUFFIXES)}) in {folder}")

    async def clips(self, trial: Trial) -> Clips:
        case, conditions, dice = trial.case, trial.conditions, Random(trial.seed)
        cue = background = source = None
        if conditions.background_dbfs is not None:
            background, source = await self._sound("babble", dice)
            background = _at_level(background, conditions.background_dbfs)
        if case.user_audio:
            cue, source = await self._turn(Turn(audio=case.user_audio), conditions), case.user_audio.name
        elif name := case.has_cue and not case.user_utterance and (conditions.sound or case.sound):
            cue, source = await self._sound(name, dice)
            cue = _at_level(trimmed(cue), conditions.sound_dbfs or conditions.level_dbfs)
        elif text := case.has_cue and (conditions.wording or case.user_utterance):
            cue, source = await self._turn(Turn(text=text), conditions), "synthetic"
        turns = [await self._turn(turn, conditions) for turn in trial.script.turns]
        return Clips(turns, cue, [await self._turn(turn, conditions) for turn in trial.script.then], background, source)

    async def _turn(self, turn: Turn, conditions: Conditions) -> Audio:
        if turn.audio:
            audio = _recording(turn.audio)
        else:
            first, *rest = PAUSE.split(turn.text or "")
            pauses_s, parts = [float(seconds.replace(",", ".")) for seconds in rest[::2]], [first, *rest[1::2]]
            audio = await self._speak(reduce(join_halves, map(str.strip, parts)), conditions.voice, conditions.rate)
            audio = _with_pauses(audio, parts, pauses_s)
        return _at_level(trimmed(audio), conditions.level_dbfs)

    async def _sound(self, name: str, dice: Random) -> tuple[Audio, str]:
        if real := self._recordings_of(name):
            file = dice.choice(real)
            return _recording(file), file.name
        generator = np.random.default_rng(dice.getrandbits(64))
        if name in VOICES:
            speech = [
                (await self._speak(text, None, 1)).samples
                for text in SMALL_TALK.get(primary(self._language), SMALL_TALK["en"])
            ]
            wave = VOICES[name](speech, generator)
        elif name in (ANY_NOISE, *NOISES):
            wave = NOISES[name if name in NOISES else dice.choice(list(NOISES))](generator)
        else:
            built_in = ", ".join((ANY_NOISE, *NOISES, *VOICES))
            raise GatewayError(f"the sound {name} is neither built in ({built_in}) nor in the --sounds folder")
        return Audio(wave.astype(np.float32), TELEPHONE_RATE), "synthetic"

    def _recordings_of(self, name: str) -> list[Path]:
        """cough-2.wav and cough/anna.wav are coughs. Any noise may be played by a recording in noise/."""

        def named(wanted: str) -> list[Path]:
            inside = ((file, file.relative_to(self._folder or "").parts) for file in self._files)
            return [file for file, parts in inside if any(part.lower().startswith(wanted.lower()) for part in parts)]

        if name == ANY_NOISE:
            return [file for each in (name, *NOISES) for file in named(each)]
        return named(name) or (named(ANY_NOISE) if name in NOISES else [])


def _with_pauses(audio: Audio, parts: list[str], pauses_s: list[float]) -> Audio:
    """The sentence is spoken whole and then cut, or each part would sound like the end of one."""
    if not pauses_s:
        return audio
    words = audio.words or audio.worded(" ".join(parts)).words
    word_ends = list(accumulate(_letters(word.text) for word in words[:-1]))  # in letters, as are those of the parts
    cuts = (words[bisect_left(word_ends, end)] for end in accumulate(map(_letters, parts[:-1])))
    first, *pieces = np.split(audio.samples, [round(word.end_s * audio.rate) for word in cuts])
    gaps = (silence(round(seconds * audio.rate)) for seconds in pauses_s)
    return Audio(np.concatenate([first, *chain.from_iterable(zip(gaps, pieces, strict=True))]), audio.rate)


def _letters(text: str) -> int:
    return sum(map(str.isalnum, text))


def _recording(path: Path) -> Audio:
    audio = read_wav(path).at_rate(TELEPHONE_RATE)
    if not audio.samples.any():
        raise GatewayError(f"{path} holds only silence")
    return audio


def trimmed(audio: Audio) -> Audio:
    """Latencies count from the first sample, so that must be a part of the sound."""
    size = np.abs(audio.samples)
    audible = np.flatnonzero(size >= size.max() * amplitude(EDGE_DB))
    return Audio(audio.samples[audible[0] : audible[-1] + 1], audio.rate)


def _at_level(audio: Audio, level_dbfs: float) -> Audio:
    frames = np.array_split(audio.samples, max(len(audio.samples) // frame_size(audio.rate), 1))
    loudest = max(map(dbfs, frames))
    active = np.concatenate([frame for frame in frames if dbfs(frame) >= loudest + ACTIVE_DB])
    gain = min(amplitude(level_dbfs - dbfs(active)), PEAK / np.abs(audio.samples).max())
    return Audio(audio.samples * np.float32(gain), audio.rate)
