"""What a dialog is told that the caller heard, against the audio that was really sent."""

import asyncio

import numpy as np
import pytest

from gateway.audio.sound import Audio, Word
from gateway.backends.pipeline.speech_output import SpeechOutput
from tests.support.sounds import RATE, caller_says, tone, tone_seconds
from tests.support.virtual import VirtualCall

PITCHES = {"One": 400, "two.": 500, "Three": 600, "four.": 700}
TEXT = " ".join(PITCHES)


class ToneVoice:
    """Each word is 400 ms of its own tone, so the audio itself tells which were sent whole."""

    async def synthesize(self, text, rate):
        words = text.split()
        samples = np.concatenate([tone(PITCHES[word], 0.4).samples for word in words])
        times = tuple(Word(word, 0.4 * n, 0.4 * n + 0.4) for n, word in enumerate(words))
        return Audio(samples, RATE, times)


async def say(call, text, cut_in_at_s=None):
    speaking = SpeechOutput(ToneVoice())
    call.backend.interrupted = call.backend.played = speaking.ended
    saying = asyncio.create_task(speaking.say(call.voice, RATE, text, interruptible=True))
    while not saying.done():
        await asyncio.sleep(0)
        if cut_in_at_s is not None and call.ticks == round(cut_in_at_s * 50):
            call.say(caller_says("Make it Saturday morning."))
        call.run(0.02)
    return saying.result()


async def test_interruptions_20_ms_apart_around_a_sentences_end():
    results = []
    for step in range(20):
        said = await say(call := VirtualCall(), TEXT, 0.54 + 0.02 * step)
        assert said.heard.split() == [word for word, hz in PITCHES.items() if tone_seconds(call.heard, hz) >= 0.4]
        results.append(said.heard)
    assert set(results) == {"One", "One two."}


async def test_a_reply_that_is_cut_at_its_first_word_was_not_heard():
    said = await say(VirtualCall(), TEXT, 0.1)
    assert (said.text, said.heard, said.interrupted) == (TEXT, "", True)


async def test_a_stream_that_is_interrupted_before_its_first_word_is_closed():
    closed = []

    async def slow():
        try:
            await asyncio.Future()
            yield TEXT
        finally:
            closed.append(True)

    assert (await say(VirtualCall(), slow(), 0.2)).interrupted
    assert closed


async def test_a_stream_that_breaks_is_heard_as_far_as_it_got():
    async def breaking():
        yield "One two. Three"
        raise ConnectionError

    with pytest.raises(ConnectionError):
        await say(call := VirtualCall(), breaking())
    assert tone_seconds(call.heard, PITCHES["two."]) == 0.4
