"""Answering-machine detection on synthetic openings, on a virtual clock. docs/outbound.md has the method.

python -m benchmarks.answering_machines [--count 300] [--seed 1] [--no-words]
"""

import argparse
from collections import Counter
from functools import cache
from random import Random
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from gateway.audio.sound import Audio, amplitude
from gateway.bench.voices import deterministic_copy
from gateway.speech.models import whisper_folder
from gateway.speech.piper import Piper
from gateway.speech.whisper import Whisper
from tests.support.outbound import PlacedCall
from tests.support.sounds import RATE, bot_says, tone

VOICES = ("en_US-john-medium", "en_US-ljspeech-medium")
GREETING = "Hello, this is the Riverside Clinic, calling about your appointment. Can you still come?"

# A bar is a pause.
PEOPLE = {
    "a few words": (
        "Hello?", "Yes?", "Hi.", "Yeah, hello?", "Hello, who's this?", "Miller.", "Good morning.", "This is Sam.",
        "Hello? | Hello?", "Yes, Anna speaking.", "Hello? | Is anybody there?", "Hi, this is Priya.",
    ),
    "a business": (
        "Good morning, Harper and Sons, Julia speaking, how can I help you?",
        "Thank you for calling Lakeside Motors, this is Tom. | What can I do for you?",
        "You've reached the front desk, this is Maria.",
        "Green Street Pharmacy, good afternoon.",
        "Doctor Patel's office. | He's not available right now, can I take a message?",
        "Northfield Primary School, main office, Mrs Okafor here, good morning to you.",
    ),
    "talkative": (
        "Hello, sorry, I'm driving at the moment, so it's a bit loud in here, go ahead.",
        "Hang on a second. | Kids, turn that down, I'm on the phone. | Sorry, hello?",
        "Hi, I saw that I had a missed call from this number earlier today.",
        "Hello, my husband isn't home, if it's him you want.",
        "Yes, hello, I was just about to ring you, it's about the appointment on Friday, isn't it?",
    ),
    "silent": ("",),
}  # fmt: skip
MAILBOXES = {
    "personal": (
        "Hi, this is Anna. | I can't come to the phone right now. | Leave a message and I'll call you back.",
        "Hey, it's Mike. | You know what to do.",
        "You've reached the Johnsons. | We're not home at the moment. | Please leave your name and number.",
        "Hello? | Just kidding, I'm not here. | Say something after the beep.",
        "Sorry I missed you. | Tell me what it's about, and I'll be in touch.",
        "This is Karen Lee. | I'm travelling until the ninth of May. | For anything urgent, send me an email.",
    ),
    "a carrier's": (
        "The person you are calling is not available. | At the tone, please record your message.",
        "Your call has been forwarded to an automated voice messaging system. | Five five five, zero one four two, "
        "is not available. | At the tone, please record your message.",
        "Welcome to the voicemail service. | Please speak after the tone.",
        "The mailbox is full and cannot accept any messages at this time. | Goodbye.",
    ),
    "a business's": (
        "Thank you for calling Harper and Sons. | Our office is now closed. | We open again at nine on Monday.",
        "Hello, and welcome to Lakeside Motors. | All of our team are busy with other customers. | "
        "Tell us how to reach you, and we will get back to you.",
    ),
    "only a beep": ("",),
}  # fmt: skip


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


def draw(dice: Random, is_machine: bool) -> Opening:
    kinds = MAILBOXES if is_machine else PEOPLE
    kind, text = dice.choice([(kind, text) for kind, texts in kinds.items() for text in texts])
    name, pace, gain = dice.choice(VOICES), dice.uniform(0.85, 1.15), amplitude(dice.uniform(-12, 3))
    sounds: list[Audio | float] = [dice.uniform(0.1, 2.2)]
    for part in filter(None, text.split(" | ")):
        # Played faster or slower, a voice is also higher or lower.
        samples = Audio(spoken(name, part).samples, round(RATE * pace)).at_rate(RATE).samples
        sounds += [Audio(samples * np.float32(gain), RATE), dice.uniform(0.2, 1.1)]
    if beeps := is_machine and (not text or dice.random() < 0.85):
        hz = dice.choice((440, 620, 850, 1000, 1000, 1400, 2000)) * dice.uniform(0.98, 1.02)
        sounds += [dice.uniform(0, 1), tone(hz, dice.uniform(0.15, 1), dice.uniform(-28, -12))]
    return Opening(is_machine, kind, text, sounds, beeps, dice.uniform(-70, -42), dice.choice((0, 0, 0.01, 0.03)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=300)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--no-words", action="store_true", help="as for a bot that has no recogniser")
    options = parser.parse_args()
    whisper = None if options.no_words else Whisper(str(whisper_folder("openai/whisper-base")))
    dice, table, counts = Random(options.seed), Counter[tuple[bool, str, str]](), Counter[str]()
    times: dict[str, list[float]] = {"person, from the end of the hello": [], "mailbox, from its first sound": []}
    to_greet, to_detect = times.values()
    for number in range(options.count):
        opening = draw(dice, is_machine=bool(number % 2))
        recognize = whisper and (lambda audio: whisper(audio, "en").text)
        call = PlacedCall(bot_says(GREETING), tone(700, 1), recognize, opening.loss)
        ends = call.plays(*opening.sounds)
        call.hiss(opening.noise_dbfs, ends[-1] + 6)
        call.run(ends[-1] + (6 if opening.is_machine else 3))
        verdicts = call.events("answered_by")
        result = " then ".join(call.verdicts)
        table[opening.is_machine, opening.kind, result] += 1
        if (call.verdicts[-1] == "machine") != opening.is_machine:
            print(f"wrong: {opening.text!r}, beep {opening.beeps}: {[event.details for event in verdicts]}")
        elif opening.is_machine:
            to_detect.append(verdicts[-1].at - ends[0])
            began = call.started("voicemail")[-1:]
            counts["messages"] += 1
            counts["messages that began after the announcement and any beep"] += bool(began) and began[0] >= ends[-1]
        elif said := [end for end in ends[1::2] if end <= verdicts[0].at]:
            to_greet.append(verdicts[0].at - said[-1])
    for (is_machine, kind, result), count in sorted(table.items()):
        print(f"{'mailbox' if is_machine else 'person':8}{kind:14}{result:20}{count:4}")
    for name, seconds in times.items():
        print(f"{name}: median {np.median(seconds):.1f} s, 95th percentile {np.percentile(seconds, 95):.1f} s")
    print(dict(counts))


if __name__ == "__main__":
    main()
