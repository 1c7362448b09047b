"""Real SIP calls to a gateway whose engines are the vendors' stand-ins."""

import asyncio
import json
import subprocess
import sys
from contextlib import asynccontextmanager

import pytest
from pytest import approx

from gateway.audio.sound import Audio, Word
from gateway.bench.phone import DialOptions, dial
from gateway.config import Config
from gateway.server.gateway import Gateway
from gateway.sip import Uri
from tests.dialog.scripted_model import ScriptedModel
from tests.hosted.vendor import KEY, refusal
from tests.support.servers import ANY_PORT, stream_bot, wav
from tests.support.sounds import RATE, caller_says, tone, tone_seconds
from tests.support.virtual import APOLOGY_HZ
from tests.support.waiting import until

OBJECTION = "Please make it Saturday morning instead of Friday evening, for five people."
# Without words, so much speech would be needed that only words can interrupt.
ONLY_WORDS = {"min_speech_ms": 10_000}


class Scene:
    def __init__(self, phone, call):
        self.phone, self.call = phone, call

    def events(self, *names):
        return [event for event in self.call.timeline if event.name in names]

    async def event(self, *names):
        return (await until(lambda: self.events(*names)))[0]

    async def hears(self, hz, seconds):
        await until(lambda: self.phone.bot_first_heard_at is not None)
        await until(
            lambda: tone_seconds(Audio(self.phone.heard.samples, self.call.rate).at_rate(RATE).samples, hz) >= seconds
        )


@asynccontextmanager
async def calling(folder, codec="PCMU", **bot):
    bots, calls = {"bot": {"apology": wav(folder, "apology", tone(APOLOGY_HZ, 0.4)), **bot}}, []
    config = Config.model_validate({"sip": ANY_PORT, "http": ANY_PORT, "data_dir": folder, "bots": bots})
    async with Gateway(config) as gateway:
        gateway.call_listeners.append(calls.append)
        async with dial(Uri.parse(f"sip:bot@{gateway.sip_address}"), options=DialOptions(codecs=[codec])) as phone:
            yield Scene(phone, (await until(lambda: calls))[0])


@pytest.mark.parametrize("codec", ["PCMU", pytest.param("G722", marks=pytest.mark.slow)])
async def test_interim_words_bring_the_verdict_before_the_caller_has_finished(tmp_path, deepgram, openai, codec):
    speech, greeting = deepgram.expect(OBJECTION), wav(tmp_path, "greeting", tone(700, 30))
    engines = {"asr": deepgram.settings(), "tts": openai.settings()}
    async with calling(tmp_path, codec, greeting=greeting, barge_in=ONLY_WORDS, **engines) as scene:
        await scene.hears(700, 0.5)
        await scene.phone.say(speech)
        await scene.hears(400, 0.3)
    (verdict,), (turn,) = scene.events("interrupted"), scene.events("turn_ended")
    assert verdict.details["reason"] == "interim_words"
    assert verdict.at < turn.details["last_speech_at"]
    assert OBJECTION.startswith(verdict.details["words"])
    assert scene.events("transcript")[0].details["text"] == OBJECTION
    assert deepgram.connections[-1].rate == scene.call.rate == (16000 if codec == "G722" else 8000)


@pytest.mark.slow
@pytest.mark.parametrize("words", ["Yes.", "All right.", "Mm-hmm."])
async def test_interim_acknowledgements_do_not_interrupt(tmp_path, deepgram, openai, words):
    speech, greeting = caller_says("All right."), wav(tmp_path, "greeting", tone(700, 30))
    shares = (Word(text, n / 4, (n + 1) / 4) for n, text in enumerate(words.split()))
    deepgram.coming = Audio(speech.samples, speech.rate, tuple(shares))
    engines = {"asr": deepgram.settings(), "tts": openai.settings()}
    async with calling(tmp_path, greeting=greeting, barge_in=ONLY_WORDS, **engines) as scene:
        await scene.hears(700, 0.5)
        await scene.phone.say(speech)
        verdict = await scene.event("false_alarm", "interrupted")
        await scene.hears(700, 2)
    assert (verdict.name, verdict.details["reason"], verdict.details["words"]) == (
        "false_alarm",
        "acknowledgement",
        words,
    )
    assert next(filter(None, deepgram.sent)) == words.split()[0]
    assert not scene.events("interrupted", "transcript")


@pytest.mark.parametrize("vendor", ["deepgram", pytest.param("openai", marks=pytest.mark.slow)])
async def test_a_lone_stop_interrupts_a_stream_bot(tmp_path, deepgram, openai, vendor):
    speech, openai.words = deepgram.expect("Stop."), "Stop."
    asr = (deepgram if vendor == "deepgram" else openai).settings()
    async with stream_bot(lambda bot: bot.play(tone(700, 30), replyId="r1")) as (url, connections):
        bot = {
            "asr": asr,
            "barge_in": {"verdict": "local_asr", **ONLY_WORDS},
            "backend": {"type": "stream", "url": url},
        }
        async with calling(tmp_path, **bot) as scene:
            await scene.hears(700, 0.5)
            await scene.phone.say(speech)
            verdict = await scene.event("interrupted", "false_alarm")
            assert (verdict.name, verdict.details["words"]) == ("interrupted", "Stop.")
            await until(lambda: any(message["event"] == "interrupted" for message in connections[0].received))


@pytest.mark.slow
async def test_a_language_model_is_told_what_was_said_and_what_was_heard(tmp_path, openai):
    long = " ".join(["old"] * 40) + "."
    openai.voice = lambda text: tone(400, 10) if text == long else tone(900, 1)
    question, objection = caller_says("I would like a table."), caller_says(OBJECTION)
    async with ScriptedModel() as model:
        model.will(long, "Saturday it is.")
        backend = {"dialog": {"type": "llm", "base_url": model.url, "model": "m", "slow_s": 60, "timeout_s": 30}}
        async with calling(
            tmp_path, asr=openai.settings(), tts=openai.settings(), greeting="Hi.", backend=backend
        ) as scene:
            await scene.event("reply_ended")
            openai.words = "I would like a table."
            await scene.phone.say(question)
            await scene.hears(400, 2)
            openai.words = OBJECTION
            await scene.phone.say(objection)
            await scene.hears(900, 1.7)
    *_, asked, answered, objected = model.history
    assert (asked, objected) == (("user", "I would like a table."), ("user", OBJECTION))
    heard_s = scene.events("interrupted")[0].details["heard_ms"] / 1000
    assert answered[1].split().count("old") == approx(heard_s * 4, abs=1.5)
    assert tone_seconds(scene.phone.heard.samples, 400) == approx(heard_s, abs=0.3)


@pytest.mark.slow
@pytest.mark.parametrize("broken", ["asr", "tts"])
async def test_an_engine_that_fails_in_mid_call_ends_in_the_apology(tmp_path, deepgram, openai, broken):
    speech = deepgram.expect("Hello there.")
    async with calling(tmp_path, asr=deepgram.settings(), tts=openai.settings(), ring_s=30) as scene:
        (deepgram if broken == "asr" else openai).faults = [refusal(503)] * 20
        if broken == "asr":
            (await until(lambda: deepgram.connections))[0].request.transport.abort()
        await scene.phone.say(speech)
        await asyncio.wait_for(scene.phone.session.ended, 30)
    assert tone_seconds(scene.phone.heard.samples, APOLOGY_HZ) > 0.2
    assert "HTTP 503" in scene.events("backend_failed")[0].details["cause"]


@pytest.mark.slow
async def test_a_refused_key_hands_the_call_to_the_fallback(tmp_path, deepgram, openai):
    engines = {"asr": deepgram.settings(api_key="wrong-key"), "tts": openai.settings()}
    async with (
        stream_bot(lambda bot: bot.play(tone(700, 5))) as (url, _),
        calling(tmp_path, fallback_backend={"type": "stream", "url": url}, **engines) as scene,
    ):
        await scene.hears(700, 0.5)
    assert "the key was refused" in scene.events("backend_replaced")[0].details["cause"]


@pytest.mark.slow
@pytest.mark.parametrize("key", [KEY, "wrong-key"])
async def test_check_connect_tries_each_engine(tmp_path, deepgram, openai, key):
    tts = openai.settings(api_key=key)
    bots = {server.kind: {"asr": server.settings(api_key=key), "tts": tts} for server in (deepgram, openai)}
    (config := tmp_path / "gateway.yaml").write_text(json.dumps({"bots": bots}))
    command = [sys.executable, "-m", "gateway", "check", "--connect", config]
    done = await asyncio.to_thread(subprocess.run, command, capture_output=True, text=True, check=False)
    output = done.stdout + done.stderr
    assert (done.returncode, output.count("the key was refused")) == ((0, 0) if key == KEY else (1, 4)), output
    assert (deepgram.hits, openai.hits) == (1, 3)
    assert key[:7] not in output
