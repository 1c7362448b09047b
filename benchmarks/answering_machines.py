"""Answering-machine detection on synthetic openings, on a virtual clock. docs/outbound.md has the method.

python -m benchmarks.answering_machines [--set held_out] [--seed 1]
"""

import argparse
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from itertools import product
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from ruamel.yaml import YAML

from gateway.audio.sound import Audio, amplitude
from gateway.bench.voices import deterministic_copy
from gateway.speech.models import whisper_folder
from gateway.speech.piper import Piper
from gateway.speech.whisper import Whisper
from tests.support.outbound import PlacedCall
from tests.support.sounds import RATE, bot_says, tone

VOICES = ("en_US-john-medium", "en_US-ljspeech-medium")
OPENINGS = Path(__file__).with_name("openings.yaml")
GREETING = "Hello, this is the Riverside Clinic, calling about your appointment. Can you still come?"


class Opening(NamedTuple):
    is_machine: bool
    kind: str
    text: str
    sounds: list[Audio | float]
    beeps: bool
    noise_dbfs: float
    loss: float


@cache
def voice(name: str) -> Piper:
    with TemporaryDirectory() as folder:
        return Piper(deterministic_copy(name, "en", folder))


@cache
def spoken(name: str, text: str) -> Audio:
    audio = voice(name)(text, "en", 1, RATE)
    return Audio(np.trim_zeros(audio.samples), RATE)


def openings(set_name: str, dice: Random) -> Iterator[Opening]:
    """Each text in each voice."""
    chosen = YAML(typ="safe").load(OPENINGS)[set_name]
    cases = [
        (group == "mailboxes", kind, text, name)
        for group, kinds in chosen.items()
        for kind, texts in kinds.items()
        for text, name in product(texts, VOICES)
    ]
    dice.shuffle(cases)
    return (draw(dice, *case) for case in cases)


def draw(dice: Random, is_machine: bool, kind: str, text: str, name: str) -> Opening:
    pace, gain = dice.uniform(0.85, 1.15), amplitude(dice.uniform(-12, 3))
    sounds: list[Audio | float] = [dice.uniform(0.1, 2.2)]
    for part in filter(None, text.split(" | ")):
        # Played faster or slower, a voice is also higher or lower.
        samples = Audio(spoken(name, part).samples, round(RATE * pace)).at_rate(RATE).samples
        sounds += [Audio(samples * np.float32(gain), RATE), dice.uniform(0.2, 1.1)]
    if beeps := is_machine and (not text or dice.random() < 0.85):
        hz = dice.choice((440, 620, 850, 1000, 1000, 1400, 2000)) * dice.uniform(0.98, 1.02)
        sounds += [dice.uniform(0, 1), tone(hz, dice.uniform(0.15, 1), dice.uniform(-28, -12))]
    return Opening(is_machine, kind, text, sounds, beeps, dice.uniform(-70, -42), dice.choice((0, 0, 0.01, 0.03)))


class Tally:
    def __init__(self, name: str, recognize: Callable[[Audio], str] | None) -> None:
        self._name, self._recognize = name, recognize
        self._verdicts, self._messages = Counter[tuple[bool, str, str]](), Counter[str]()
        self._seconds: dict[str, list[float]] = defaultdict(list)

    def call(self, opening: Opening) -> None:
        call = PlacedCall(bot_says(GREETING), tone(700, 1), self._recognize, opening.loss, response_timeout_s=None)
        ends = call.plays(*opening.sounds)
        call.hiss(opening.noise_dbfs, ends[-1] + 6)
        call.run(ends[-1] + (6 if opening.is_machine else 3))
        verdicts = call.events("answered_by")
        self._verdicts[opening.is_machine, opening.kind, " then ".join(call.verdicts)] += 1
        if (call.verdicts[-1] == "machine") != opening.is_machine:
            print(f"wrong {self._name}: {opening.text!r}, beep {opening.beeps}: {[one.details for one in verdicts]}")
        elif opening.is_machine:
            self._seconds["mailbox, from its first sound"].append(verdicts[-1].at - ends[0])
            began = call.started("voicemail")[-1:]
            is_in_time = began and began[0] >= ends[-1 if opening.beeps else -2]
            self._messages["after the announcement and any beep" if is_in_time else "too early or never"] += 1
        elif said := [end for end in ends[1::2] if end <= verdicts[0].at]:
            self._seconds["person, from the end of the hello"].append(verdicts[0].at - said[-1])

    def show(self) -> None:
        print(f"\n{self._name}")
        for (is_machine, kind, result), count in sorted(self._verdicts.items()):
            print(f"{'mailbox' if is_machine else 'person':8}{kind:16}{result:20}{count:4}")
        for name, seconds in self._seconds.items():
            median, late = np.percentile(seconds, (50, 95))
            print(f"{name}: median {median:.1f} s, 95th percentile {late:.1f} s, of {len(seconds)}")
        print(f"messages began: {dict(self._messages)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set", choices=("held_out", "tuning"), default="held_out")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    whisper = Whisper(str(whisper_folder("openai/whisper-base")))
    tallies = Tally("with Whisper base", lambda audio: whisper(audio, "en").text), Tally("without words", None)
    with suppress(KeyboardInterrupt):  # the order is random, so a part is a fair sample
        for count, opening in enumerate(openings(options.set, Random(options.seed)), 1):
            for tally in tallies:
                tally.call(opening)
            print(count, end="\r", file=sys.stderr)
    for tally in tallies:
        tally.show()


if __name__ == "__main__":
    main()
