"""With the real model, which is a download of 2.5 GB."""

import re

import numpy as np
import pytest
import pytest_asyncio

from gateway.audio import Audio, silence
from gateway.config import ParakeetAsr, PiperTts
from gateway.config.schema import Speech
from gateway.speech import CALLER_VOICE, LocalSpeech
from gateway.speech.espeak import Espeak
from tests.support.sounds import repeatable_voice

pytestmark = [pytest.mark.slow, pytest.mark.asyncio(loop_scope="module")]
RATE = 8000
NAMES = ("Villanueva", "Haldorsen", "Takahashi", "Papadakis", "Flexisaver", "Brightwell", "Fritzbox", "Tewkesbury")


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def speech():
    speech = LocalSpeech(Speech(asr_workers=1))
    speech.recognizer(ParakeetAsr(), "en")
    speech.synthesizer(PiperTts(voice=repeatable_voice(CALLER_VOICE)), "en")
    await speech.start()
    yield speech
    await speech.close()


async def say(speech, text):
    return (
        await speech.synthesizer(PiperTts(voice=repeatable_voice(CALLER_VOICE)), "en").synthesize(text, RATE)
    ).samples


async def hear(speech, samples, language="en", **settings):
    line = np.pad(samples, RATE // 4)
    line = line + np.random.default_rng(0).normal(0, 0.0005, len(line)).astype(np.float32)
    return await speech.recognizer(ParakeetAsr(**settings), language).transcribe(Audio(line, RATE))


def words_in(transcript):
    return re.findall(r"\w+", transcript.text.lower())


@pytest.mark.parametrize("vocabulary", [(), NAMES])
async def test_a_sentence_is_heard_word_for_word_whatever_the_vocabulary(speech, vocabulary):
    transcript = await hear(speech, await say(speech, "I want to open a savings account."), vocabulary=vocabulary)
    assert " ".join(words_in(transcript)) == "i want to open a savings account"
    assert transcript.no_speech < 0.5 < transcript.confidence <= 1


async def test_german_is_heard_with_its_own_letters(speech):
    audio = Espeak()("Ich möchte bitte einen Termin für morgen.", "de", 1, RATE)
    assert {"möchte", "für", "morgen"} <= set(words_in(await hear(speech, audio.samples, "de")))


async def test_a_german_yes_stays_german(speech):
    for speed in (0.8, 1):
        assert words_in(await hear(speech, Espeak()("Ja.", "de", speed, RATE).samples, "de")) == ["ja"]


async def test_single_words_stay_english(speech):
    words = ["yes", "no", "zero", "seven", "second", "okay", "sorry", "Monday"]
    heard = [words_in(await hear(speech, await say(speech, f"{word}."))) for word in words]
    assert sum(each == [word.lower()] for word, each in zip(words, heard, strict=True)) >= 6, heard


async def test_an_english_bot_writes_no_other_alphabet(speech):
    audio = Espeak()("Schöne Grüße aus München, ich möchte fünf Brötchen.", "de", 1, RATE)
    assert (await hear(speech, audio.samples)).text.replace("é", "e").isascii()


async def test_a_vocabulary_gets_more_names_right(speech):
    sounds = {name: await say(speech, f"I am calling about {name}.") for name in NAMES}

    async def right(vocabulary):
        heard = {name: await hear(speech, sound, vocabulary=vocabulary) for name, sound in sounds.items()}
        return sum(name.lower() in words_in(transcript) for name, transcript in heard.items())

    assert await right(NAMES) >= await right(()) + 2


@pytest.mark.parametrize("kind", ["silence", "hiss", "hum", "knocks"])
async def test_noise_has_no_words(speech, kind):
    time = np.arange(RATE) / RATE
    hiss = np.random.default_rng(1).normal(0, 0.1, RATE)
    sounds = {
        "silence": 0 * time,
        "hiss": hiss,
        "hum": 0.1 * np.sign(np.sin(2 * np.pi * 100 * time)),
        "knocks": hiss * np.exp(-60 * (time % 0.25)),
    }
    transcript = await hear(speech, sounds[kind].astype(np.float32), vocabulary=NAMES)
    assert (transcript.text, transcript.confidence) == ("", 0)


async def test_long_audio_is_heard_to_its_end(speech):
    first, last = await say(speech, "Good morning to you."), await say(speech, "See you tomorrow.")
    heard = await hear(speech, np.concatenate([first, silence(32 * RATE), last]))
    assert {"morning", "tomorrow"} <= set(words_in(heard))
