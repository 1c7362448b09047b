"""The voices that report when their words sound: real sockets, and a call on a virtual clock."""

from dataclasses import replace

import pytest
from pytest import approx

from gateway.audio.sound import Word
from gateway.config import Bot
from gateway.errors import GatewayError
from gateway.speech.engines import synthesizer_for
from tests.hosted import timed_voices
from tests.hosted.openai_audio import body, endless
from tests.hosted.test_streamed_speech import OBJECTION, SENTENCE, Speaker
from tests.hosted.timed_voices import Cartesia, ElevenLabs, cartesia_error
from tests.hosted.vendor import KEY, drop, refusal
from tests.support.sounds import RATE, bot_says, caller_says, tone, tone_seconds
from tests.support.waiting import until

pytestmark = pytest.mark.usefixtures("quick_retries")


@pytest.fixture(params=[ElevenLabs, Cartesia])
async def vendor(request):
    async with request.param() as server:
        yield server


@pytest.fixture(scope="module", autouse=True)
def _speech_is_rendered():
    """Or it would be while a request's time runs."""
    caller_says(OBJECTION)


def only(kind):
    return pytest.mark.parametrize("vendor", [kind], indirect=True)


def voice(server, web, language="en", **settings):
    return synthesizer_for(Bot.model_validate({"language": language, "tts": server.settings(**settings)}), None, web)


def reporting(*words):
    return lambda _: replace(tone(400, 3), words=tuple(Word(*word) for word in words))


def rounded(audio):
    return [(text, round(start, 2), round(end, 2)) for text, start, end in audio.words]


@pytest.mark.parametrize("finished", [True, False])
@pytest.mark.parametrize("at_s", [0.8, 1.5, 2.6])
async def test_what_was_heard_is_exact(vendor, web, at_s, finished):
    audio = bot_says(SENTENCE)
    vendor.voice, vendor.stalls_after_s = lambda _: audio, None if finished else 3.5
    speaker = Speaker(vendor, web, SENTENCE, voice(vendor, web))
    await speaker.play(at_s)
    speaker.call.say(caller_says(OBJECTION))
    while not speaker.saying.done():  # the clock waits, so that the audio is queued as far ahead as on a call
        await until(lambda: speaker.call.voice.queued_s > 0.25 or speaker.saying.done())
        speaker.call.run(0.02)
    truth = [word.text for word in audio.words if word.end_s <= speaker.call.voice.latest.heard_s]
    assert 0 < len(truth) < len(audio.words)
    assert speaker.saying.result().heard == " ".join(truth)
    await until(lambda: finished or vendor.abandoned)


@pytest.mark.parametrize("rate", [8000, 16000, 22050])
async def test_the_audio_and_its_times_are_the_vendors_also_from_the_cache(vendor, web, rate):
    vendor.voice = reporting(("Good", 0.1, 0.2), ("day.", 1.5, 2.9))
    engine = voice(vendor, web)
    for _ in range(2):
        audio = await engine.synthesize("Good day.", rate)
        assert (rounded(audio), audio.words_estimated) == ([("Good", 0.1, 0.2), ("day.", 1.5, 2.9)], False)
        assert abs(audio.samples - tone(400, 3).at_rate(rate).samples)[100:-100].max() < 0.002
    assert vendor.hits == 1


@pytest.mark.parametrize(
    ("text", "reported", "ends"),
    [
        ("Mr Nguyen, hi", [("Mr", 0, 1), ("Win", 1, 1.5), ("Ok,", 1.5, 2), ("hi", 2, 2.5)], [1, 2, 2.5]),
        ("Prêt ? Oui !", [("pre\u0302t", 0, 1), ("oui", 2, 2.5)], [1, 1, 2.5, 2.5]),
        ("A check-in, now", [("A", 0, 1), ("check", 1, 1.5), ("in", 1.5, 2), ("now", 2, 2.5)], [1, 2, 2.5]),
        ("你好，Tom", [("你", 0, 1), ("好", 1, 2), ("Tom", 2, 2.5)], [1, 2, 2.5]),
    ],
)
async def test_times_go_to_the_words_as_they_were_written(vendor, web, text, reported, ends):
    vendor.voice = reporting(*reported)
    audio = await voice(vendor, web, lexicon={"Nguyen": "Win Ok"}).synthesize(text, RATE)
    assert "".join(word.text for word in audio.words) == text.replace(" ", "")
    assert ([word.end_s for word in audio.words], audio.words_estimated) == (approx(ends), False)
    assert vendor.texts == [text.replace("Nguyen", "Win Ok")]


@pytest.mark.parametrize("reported", [[], [("At", 0, 1)], [("At", 0, 1), ("seven", 1, 2), ("then.", 2, 3)]])
async def test_words_without_usable_times_are_estimated(vendor, web, reported):
    vendor.voice = reporting(*reported)
    audio = await voice(vendor, web).synthesize("At 7 then.", RATE)
    assert ([word.text for word in audio.words], audio.words_estimated) == (["At", "7", "then."], True)
    assert audio.words[-1].end_s == approx(3, abs=0.01)
    assert not reported or audio.words[0].end_s == approx(1)


async def test_a_whole_clause_may_come_in_one_line(vendor, web, monkeypatch):
    monkeypatch.setattr(timed_voices, "CHUNK_S", 60)
    assert (await voice(vendor, web).synthesize(SENTENCE * 2, 16000)).seconds == approx(len(SENTENCE) * 0.14, abs=0.01)


async def test_a_passing_failure_is_retried(vendor, web):
    vendor.faults = [refusal(429), body(b"\n", drop, content_type=vendor.content_type)]
    assert tone_seconds((await voice(vendor, web).synthesize("Good day.", RATE)).samples, 400) > 0.5


async def test_a_lasting_failure_is_named_and_not_retried(vendor, web):
    faults = {
        "the key was refused": refusal(401, f"Bad key {KEY}"),
        r"Quota used up by \*": refusal(402, f"Quota used up by {KEY}"),
        "something other than audio": body(b"data: <html>\n", content_type=vendor.content_type),
        "too many values": body(b"data: [" + b"0," * 30_000 + b"0]\n", content_type=vendor.content_type),
        "an endless line": endless(b"x" * 100_000, vendor.content_type),
    }
    for cause, fault in faults.items():
        vendor.faults = [fault]
        with pytest.raises(GatewayError, match=cause) as caught:
            await voice(vendor, web).connect()
        assert KEY not in str(caught.value)
    with pytest.raises(GatewayError, match="A voice with that ID was not found"):
        await voice(vendor, web, voice="other").connect()
    assert vendor.hits == len(faults) + 1


@only(Cartesia)
async def test_cartesia_may_fail_after_its_status_line(vendor, web):
    unfinished = body(*vendor.messages("AAAAAAAA", (), 0, 1), content_type=vendor.content_type)
    vendor.faults = [cartesia_error(500, "Busy"), unfinished, cartesia_error(400, "Invalid transcript")]
    with pytest.raises(GatewayError, match=r"reported error 400 \(Invalid transcript\)"):
        await voice(vendor, web, attempts=5).connect()


@only(Cartesia)
async def test_cartesias_settings_reach_it(vendor, web):
    await voice(vendor, web, "de-AT", speed=1.2, extra_body={"generation_config": {"emotion": "calm"}}).connect()
    await voice(vendor, web, extra_body={"locale": "en-GB"}).connect()
    first, second = vendor.requests
    assert (first["language"], first["generation_config"]) == ("de", {"speed": 1.2, "emotion": "calm"})
    assert second["locale"] == "en-GB"


@only(ElevenLabs)
async def test_elevenlabs_settings_reach_it(vendor, web):
    more = {"extra_body": {"voice_settings": {"stability": 0.7}}, "parameters": {"enable_logging": False}}
    await voice(vendor, web, "de-AT", speed=1.1, **more).connect()
    await voice(vendor, web, "de", model="eleven_multilingual_v2").connect()
    first, second = vendor.requests
    assert (first["language_code"], first["voice_settings"]) == ("de", {"speed": 1.1, "stability": 0.7})
    assert vendor.queries[0] == {"enable_logging": "false", "output_format": "pcm_8000"}
    assert second == {"model_id": "eleven_multilingual_v2", "text": "OK."}
