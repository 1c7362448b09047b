"""With the real models."""

import asyncio
import re
import shutil
import subprocess
import sys
from itertools import pairwise

import numpy as np
import pytest
import pytest_asyncio

from gateway.audio import Audio, dbfs, silence
from gateway.config.schema import PiperTts, Speech, WhisperAsr
from gateway.speech import CALLER_VOICE, LocalSpeech, SpeechError
from gateway.speech.espeak import Espeak
from gateway.speech.local import UNHEARD
from gateway.speech.models import DEFAULT_VOICE
from tests.support.sounds import repeatable_voice

pytestmark = pytest.mark.asyncio(loop_scope="module")
BOT_VOICE = DEFAULT_VOICE["en"]


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def speech():
    speech = LocalSpeech()
    speech.recognizer(WhisperAsr(), "en")
    for voice in (BOT_VOICE, CALLER_VOICE):
        speech.synthesizer(PiperTts(voice=repeatable_voice(voice)), "en")
    await speech.start()
    yield speech
    await speech.close()


async def say(speech, text, rate=8000, voice=BOT_VOICE, **settings):
    return await speech.synthesizer(PiperTts(voice=repeatable_voice(voice), **settings), "en").synthesize(text, rate)


async def hear(speech, audio, language="en"):
    return await speech.recognizer(WhisperAsr(model="base"), language).transcribe(audio)


def words_in(transcript):
    return set(re.findall(r"\w+", transcript.text.lower()))


@pytest.mark.parametrize(
    ("voice", "rate", "gain"), [(BOT_VOICE, 8000, 1), (CALLER_VOICE, 8000, 0.03), (BOT_VOICE, 48000, 1)]
)
async def test_round_trip(speech, voice, rate, gain):
    audio = await say(speech, "I would like to order a large coffee tomorrow morning.", rate, voice=voice)
    transcript = await hear(speech, Audio(audio.samples * gain, rate))
    assert words_in(transcript) >= {"would", "like", "tomorrow", "morning"}
    assert transcript.no_speech < 0.5 < transcript.confidence <= 1


async def test_a_lexicon_and_a_sum_are_heard_and_the_written_words_keep_their_times(speech):
    text = "The xq costs $1.5 million today."
    audio = await say(speech, text, lexicon={"xq": "new telephone"})
    assert words_in(await hear(speech, audio)) >= {"telephone", "million"}
    assert [word.text for word in audio.words] == text.split()
    ends = [word.end_s for word in audio.words]
    assert ends == sorted(ends) and ends[4] - ends[2] > 1  # "million" is not heard before the whole sum


async def test_a_single_word_is_recognised(speech):
    assert "yes" in words_in(await hear(speech, await say(speech, "Yes.", voice=CALLER_VOICE)))


async def test_a_vocabulary_gives_a_name_its_spelling(speech):
    audio = await say(speech, "Please put me through to Catherine.")
    plain, hinted = (speech.recognizer(WhisperAsr(vocabulary=terms), "en") for terms in ((), ("Kathryn",)))
    assert "Kathryn" not in (await plain.transcribe(audio)).text
    assert "Kathryn" in (await hinted.transcribe(audio)).text


@pytest.mark.parametrize("gap_s", [10, pytest.param(30, marks=pytest.mark.slow)])
async def test_long_audio_is_heard_to_its_end(speech, gap_s):
    first, last = [(await say(speech, text)).samples for text in ("Good morning to you.", "See you tomorrow.")]
    transcript = await hear(speech, Audio(np.concatenate([first, silence(gap_s * 8000), last]), 8000))
    assert words_in(transcript) >= {"morning", "tomorrow"}


@pytest.mark.parametrize(
    "samples",
    [
        silence(0),
        silence(16000),
        np.random.default_rng(1).normal(0, 0.001, 4000),
        np.random.default_rng(2).normal(0, 0.1, 24000),
        0.1 * np.sin(2 * np.pi * 425 * np.arange(8000) / 8000),
    ],
    ids=["empty", "silence", "hiss", "noise", "tone"],
)
async def test_no_words_without_speech(speech, samples):
    transcript = await hear(speech, Audio(samples.astype(np.float32), 8000))
    assert (transcript.text, transcript.confidence) == ("", 0)


async def test_speech_in_another_language_still_gives_text(speech):
    assert (await hear(speech, await say(speech, "I would like to change my booking, please."), "de")).text


async def test_words_are_timed_as_written(speech):
    text = "The rest of the bill is $1,234.50, madam. Tomorrow morning suits Dr. Lee."
    audio = await say(speech, text)
    assert [word.text for word in audio.words] == text.split()
    assert all(a.start_s < a.end_s <= b.start_s for a, b in pairwise(audio.words))
    assert audio.words[0].start_s < 0.1
    assert 0 < audio.seconds - audio.words[-1].end_s < 0.6

    price = audio.words[6]
    assert price.end_s - price.start_s > 1.5
    before = await hear(speech, Audio(audio.samples[: round(price.start_s * 8000)], 8000))
    assert "rest" in words_in(before)
    assert not re.search(r"\d|one|thousand", before.text)


@pytest.mark.parametrize("voice", [BOT_VOICE, CALLER_VOICE])
async def test_speech_starts_at_once_at_a_steady_level(speech, voice):
    audio = await say(speech, "All our lines are busy at the moment.", voice=voice)
    assert (audio.rate, audio.samples.dtype) == (8000, np.float32)
    assert np.abs(audio.samples[:160]).max() > 0.001
    assert dbfs(audio.samples) == pytest.approx(-20, abs=2.5)
    assert np.abs(audio.samples).max() < 1


async def test_speed(speech):
    slow, fast = [await say(speech, "Please hold the line for a moment.", speed=speed) for speed in (0.7, 1.5)]
    assert slow.seconds > 1.3 * fast.seconds


@pytest.mark.parametrize("text", ["", " \n", "... ?!", "😀 **"])
async def test_nothing_to_pronounce(speech, text):
    audio = await say(speech, text)
    assert (audio.seconds, audio.words) == (0, ())


async def test_a_repeated_prompt_is_remembered(speech):
    assert await say(speech, "Goodbye.") is await say(speech, "Goodbye.")
    assert (await say(speech, "Goodbye.", 16000)).rate == 16000


async def test_a_voice_that_does_not_load_fails_the_start(tmp_path):
    (tmp_path / "bad.onnx").write_text("not a model")
    (tmp_path / "bad.onnx.json").write_text("{}")
    speech = LocalSpeech()
    speech.synthesizer(PiperTts(voice=str(tmp_path / "bad.onnx")), "en")
    with pytest.raises(SpeechError, match=r"bad\.onnx"):
        await speech.start()


@pytest.mark.slow
async def test_a_second_start_adds_models_and_a_bad_one_changes_nothing(tmp_path):
    (tmp_path / "bad.onnx").write_text("not a model")
    (tmp_path / "bad.onnx.json").write_text("{}")
    speech = LocalSpeech(Speech(asr_workers=1, tts_workers=1, max_wait_s=1.5))
    speech.synthesizer(PiperTts(voice=repeatable_voice(BOT_VOICE)), "en")
    try:
        await speech.start()
        for bad in ("bad.onnx", "missing.onnx"):
            speech.synthesizer(PiperTts(voice=str(tmp_path / bad)), "en")
            with pytest.raises(SpeechError, match=bad):
                await speech.start()
        recognizer = speech.recognizer(WhisperAsr(), "en")
        audio, _ = await asyncio.gather(say(speech, "See you tomorrow morning."), speech.start())
        assert speech.fault is None

        *turns, verdict = await asyncio.gather(
            *(recognizer.transcribe(audio) for _ in range(200)), recognizer.transcribe(audio, urgent=True)
        )
        assert verdict.text
        assert turns[-1] is UNHEARD
    finally:
        await speech.close()


@pytest.mark.skipif(not shutil.which("espeak-ng"), reason="needs espeak-ng")
@pytest.mark.parametrize(
    ("language", "words"),
    [
        ("de", ["Um ", "14:30 ", "Uhr."]),
        ("zh", ["一", "共", "105", "元。"]),
        ("fr-CA", ["À ", "14 ", "heures ", "trente ", "demain ", "?"]),
    ],
)
async def test_the_stand_in_voice(language, words):
    audio = Espeak()("".join(words), language, 1, 8000)
    assert [word.text for word in audio.words] == [word.strip() for word in words]
    assert 1 < audio.words[-1].end_s < audio.seconds < 4
    assert dbfs(audio.samples) == pytest.approx(-20, abs=2.5)


async def test_the_stand_in_voice_names_a_language_that_it_lacks():
    with pytest.raises(SpeechError, match="espeak-ng cannot speak Zulu"):
        Espeak()("Sawubona", "zu", 1, 8000)


IDLE = """
import asyncio, os, sys
from gateway.speech import LocalSpeech

asyncio.run(LocalSpeech().start())
print(*{"ctranslate2", "faster_whisper", "onnxruntime", "piper", "huggingface_hub"} & set(sys.modules), end="")
os.wait()
"""


async def test_nothing_registered_costs_no_library_and_no_process():
    result = subprocess.run([sys.executable, "-c", IDLE], capture_output=True, text=True)  # noqa: ASYNC221
    assert result.stdout == ""
    assert "ChildProcessError" in result.stderr
