import asyncio

import pytest

from gateway.config import Bot
from gateway.link import LinkError
from gateway.speech import LocalSpeech
from gateway.speech.engines import synthesizer_for
from tests.hosted.openai_realtime_voice import MODEL, OpenAiRealtimeVoice
from tests.hosted.vendor import KEY
from tests.support.sounds import tone_seconds
from tests.support.waiting import until

TEXT = "Shall we say Friday?"
BROKEN = {"status": "failed", "status_details": {"type": "failed", "error": {"type": "server_error", "code": "oops"}}}


@pytest.fixture
async def server():
    async with OpenAiRealtimeVoice() as server:
        yield server


@pytest.fixture
def voice(server, web, quick_retries):
    return lambda **more: synthesizer_for(Bot.model_validate({"tts": server.settings(**more)}), LocalSpeech(), web)


@pytest.mark.parametrize(
    ("settings", "model"),
    [
        ({}, MODEL),
        ({"base_url": "http://127.0.0.1:8880/v1"}, "gpt-4o-mini-tts"),
        ({"voice": "onyx"}, "gpt-4o-mini-tts"),
        ({"speed": 2}, "gpt-4o-mini-tts"),
    ],
)
def test_the_default_is_the_successor_wherever_that_can_serve(settings, model):
    assert Bot.model_validate({"tts": {"type": "openai", "api_key": KEY} | settings}).tts.model == model


@pytest.mark.parametrize(
    ("settings", "cause"), [({"voice": "onyx"}, "has no voice onyx"), ({"speed": 2}, "at most 1.5")]
)
def test_what_the_successor_lacks_is_refused_by_name(voice, settings, cause):
    with pytest.raises(ValueError, match=cause):
        voice(**settings)


async def test_clauses_share_a_connection_unless_they_overlap(voice, server):
    speaker = voice(instructions="Calmly.", speed=1.2, extra_body={"voice": {"id": "voice_1"}})
    audio = await speaker.synthesize(TEXT, 8000)
    assert tone_seconds(audio.samples, 400) == pytest.approx(len(TEXT) * 0.07, abs=0.03)
    assert [word.text for word in audio.words] == TEXT.split()
    await speaker.synthesize("Two.", 16000)
    (session,) = server.sessions
    assert session["instructions"].endswith("Calmly.")
    assert (session["audio"]["output"]["voice"], session["audio"]["output"]["speed"]) == ({"id": "voice_1"}, 1.2)
    both = await asyncio.gather(speaker.synthesize("Three.", 8000), speaker.synthesize("And then four.", 8000))
    assert [round(audio.seconds / 0.07) for audio in both] == [6, 14]
    assert len(server.sessions) == 2


async def test_audio_is_there_before_the_end_and_an_interruption_closes_the_connection(voice, server):
    server.endings, speaker = [None], voice()
    filling = asyncio.create_task(speaker.fill(clause := speaker.begin_clause(TEXT, 8000)))
    await until(lambda: clause.seconds > 1)
    filling.cancel()
    await until(lambda: not server.sockets)
    assert (await speaker.synthesize("Yes.", 8000)).seconds == pytest.approx(0.28, abs=0.01)


async def test_a_session_that_has_ended_and_a_failed_response_cost_no_clause(voice, server):
    speaker = voice()
    await speaker.connect()
    await next(iter(server.sockets)).close()
    server.endings = [BROKEN]
    assert (await speaker.synthesize(TEXT, 8000)).seconds == pytest.approx(len(TEXT) * 0.07, abs=0.01)


async def test_an_idle_connection_is_closed(voice, server, monkeypatch):
    monkeypatch.setattr("gateway.speech.hosted.realtime_voice.IDLE_S", 0.01)
    await voice().connect()
    await until(lambda: not server.sockets)
    assert server.texts == ["OK."]


@pytest.mark.parametrize(
    ("settings", "endings", "cause", "tries"),
    [
        ({"voice": "anna"}, [], r"an error \(Invalid value: 'anna'", 1),
        ({"api_key": "another"}, [], "the key was refused", 1),
        ({"model": "gpt-4o-mini-tts"}, [], r"404 \(The model does not exist", 1),
        ({}, [BROKEN] * 3, r"an error \(oops\)", 3),
        ({"timeout_s": 0.5, "attempts": 1}, [None], "timed out|no answer", 1),
    ],
)
async def test_a_failure_names_its_cause(voice, server, settings, endings, cause, tries):
    server.endings = list(endings)
    with pytest.raises(LinkError, match=cause):
        await voice(**settings).synthesize(TEXT, 8000)
    assert server.hits == tries
