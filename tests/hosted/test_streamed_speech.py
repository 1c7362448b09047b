"""A dialog speaks through the OpenAI synthesiser: a real socket, and a call on a virtual clock."""

import asyncio

import numpy as np
import pytest
from pytest import approx

from gateway.audio.sound import Audio
from gateway.backends.pipeline.speech_output import SpeechOutput
from gateway.config.hosted import OpenAiTts
from gateway.errors import GatewayError
from gateway.speech.hosted import OpenAiSynthesizer
from tests.hosted.openai_audio import body, pcm
from tests.hosted.vendor import drop, hang, refusal
from tests.support.sounds import FRAME, RATE, bot_says, caller_says, tone, tone_seconds, tone_times
from tests.support.virtual import VirtualCall
from tests.support.waiting import until

pytestmark = pytest.mark.usefixtures("quick_retries")
SENTENCE = "Your table for four people is booked on Friday evening at seven in the garden room."
OBJECTION = "Make it Saturday morning."


@pytest.fixture(scope="module", autouse=True)
def _speech_is_rendered():
    """Or it would be while a request's time runs."""
    caller_says(OBJECTION)


def synthesizer(server, web, **settings):
    return OpenAiSynthesizer(OpenAiTts.model_validate(server.settings(**settings)), web)


class Speaker:
    def __init__(self, server, web, text, engine=None):
        self.call = VirtualCall()
        speaking = SpeechOutput(engine or synthesizer(server, web))
        self.call.backend.interrupted = self.call.backend.played = speaking.ended
        self.saying = asyncio.create_task(speaking.say(self.call.voice, RATE, text, interruptible=True))

    async def play(self, seconds):
        """The clock waits for the audio, so a slow machine makes no gaps."""
        for _ in range(round(seconds * 50)):
            await until(lambda: self.call.voice.queued_s >= 0.02)
            self.call.run(0.02)

    async def finish(self):
        while not self.saying.done():
            self.call.run(0.02)
            await asyncio.sleep(0.001)
        return self.saying.result()

    async def cut_in(self):
        self.call.say(caller_says(OBJECTION))
        return await self.finish()

    def seconds(self, hz):
        return tone_seconds(self.call.heard, hz)


def gate():
    opened = asyncio.Event()
    return opened, lambda _: opened.wait()


async def test_audio_plays_before_its_answer_is_complete_and_has_no_seam(openai, web):
    opened, wait = gate()
    data = pcm(tone(400, 2))
    openai.scripts[SENTENCE] = body(data[:48001], wait, data[48001:])
    speaker = Speaker(openai, web, SENTENCE)
    await speaker.play(0.7)
    assert speaker.seconds(400) == approx(0.7)
    opened.set()
    await speaker.play(1.3)
    said = await speaker.finish()
    assert (said.heard, said.interrupted, speaker.call.voice.latest.text) == (SENTENCE, False, SENTENCE)
    assert abs(speaker.call.heard[FRAME:][100:15900] - tone(400, 2).samples[100:15900]).max() < 0.002


async def test_the_next_clauses_are_fetched_meanwhile_and_play_in_order_without_a_gap(openai, web):
    opened, wait = gate()
    pitches = {"First.": 400, "Second.": 600, "Third.": 800, "Fourth.": 1000}
    openai.voice = lambda text: tone(pitches[text], 0.4)
    openai.scripts["First."] = body(wait, pcm(tone(400, 0.4)))
    speaker = Speaker(openai, web, " ".join(pitches))
    await until(lambda: len(openai.texts) == 3)
    await asyncio.sleep(0.1)
    assert "Fourth." not in openai.texts
    opened.set()
    await until(lambda: speaker.call.voice.queued_s == approx(1.6))
    await speaker.finish()
    assert [tone_times(speaker.call.heard, hz)[0] for hz in pitches.values()] == approx([0.02, 0.42, 0.82, 1.22])


async def test_an_interruption_closes_every_request(openai, web):
    openai.scripts = {SENTENCE: body(pcm(tone(400, 3)), hang), "Next.": hang}
    speaker = Speaker(openai, web, f"{SENTENCE} Next.")
    await speaker.play(0.5)
    await until(lambda: set(openai.texts) == set(openai.scripts))
    assert (await speaker.cut_in()).interrupted
    await until(lambda: sorted(openai.abandoned) == sorted(openai.texts), limit_s=9)  # before they time out


@pytest.mark.parametrize("finished", [True, False])
@pytest.mark.parametrize("at_s", [0.8, 2, 3.2])
async def test_what_was_heard_is_within_two_words_of_the_truth(openai, web, at_s, finished):
    audio, openai.voice = bot_says(SENTENCE), bot_says
    await (engine := synthesizer(openai, web)).synthesize("Sorry, something went wrong. Please call again later.", RATE)
    openai.scripts[SENTENCE] = body(pcm(audio), *([] if finished else [hang]))
    speaker = Speaker(openai, web, f"{SENTENCE} Is that right?", engine)
    await speaker.play(at_s)
    said = await speaker.cut_in()
    truth = [word for word in audio.words if word.end_s <= speaker.call.voice.latest.heard_s]
    assert said.interrupted
    assert said.heard
    assert SENTENCE.startswith(said.heard)
    assert len(said.heard.split()) == approx(len(truth), abs=2)


async def test_a_clause_that_breaks_off_is_said_again(openai, web):
    opened, wait = gate()
    openai.faults = [body(pcm(tone(700, 1.5)), wait, drop)]
    speaker = Speaker(openai, web, SENTENCE)
    await speaker.play(1)
    opened.set()
    await until(lambda: speaker.call.voice.queued_s > 2)
    await speaker.finish()
    assert speaker.seconds(400) == approx(openai.voice(SENTENCE).seconds, abs=0.05)
    assert speaker.call.voice.latest.text == SENTENCE


async def test_a_broken_clause_is_not_remembered(openai, web):
    engine = synthesizer(openai, web, attempts=1)
    openai.faults = [body(pcm(tone(700, 0.3)), drop)]
    with pytest.raises(GatewayError):
        await engine.synthesize("Good day.", RATE)
    assert not tone_seconds((await engine.synthesize("Good day.", RATE)).samples, 700)


async def test_a_failure_reaches_the_dialog_after_the_clauses_before_it(openai, web):
    openai.scripts["Second."] = refusal(400, "Bad voice")
    speaker = Speaker(openai, web, "First. Second.")
    with pytest.raises(GatewayError, match="Bad voice"):
        await speaker.finish()
    assert speaker.seconds(400) == approx(0.42, abs=0.03)


async def test_the_texts_own_failure_is_raised_as_it_is(openai, web):
    async def text():
        yield "First. "
        raise LookupError

    with pytest.raises(LookupError):
        await Speaker(openai, web, text()).finish()


async def test_silent_audio_ends_the_reply(openai, web):
    openai.voice = lambda _: Audio(np.zeros(800, np.float32), RATE)
    assert not (await Speaker(openai, web, "Hm. ... Well.").finish()).interrupted
