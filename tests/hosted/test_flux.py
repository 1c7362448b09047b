"""Turns go to a stand-in for Flux that takes each tone for a word, and its events go to the real turn detector."""

import asyncio

import pytest
from deepgram import AsyncDeepgramClient, DeepgramClientEnvironment
from deepgram.listen.v2.types import ListenV2FatalError
from pytest import approx
from structlog.testing import capture_logs

from gateway.bargein.expectation import Expect
from gateway.bargein.turns import TurnDetector
from gateway.config import Bot
from gateway.config.schema import Turns
from gateway.errors import GatewayError
from gateway.speech.engines import recognizer_for
from tests.hosted.deepgram_flux import DeepgramFlux
from tests.hosted.deepgram_listen import VOCABULARY
from tests.hosted.test_deepgram import abort, close, connected  # noqa: F401 - a fixture
from tests.hosted.test_hosted_calls import OBJECTION, ONLY_WORDS, calling
from tests.hosted.vendor import KEY, refusal
from tests.support.servers import wav
from tests.support.sounds import RATE, tone
from tests.support.waiting import until

# ruff: noqa: F811
pytestmark = pytest.mark.usefixtures("quick_retries")


@pytest.fixture
async def deepgram():
    async with DeepgramFlux() as server:
        yield server


async def wait_for_the_end(caller, server, expected=None, **turns):
    """Returns the reason and the silence. The clock waits for Flux, so the network takes no time."""
    detector, turn = TurnDetector(Turns(**turns), "en", RATE, lambda: expected), caller.turn
    turn.accepted, turn.speech_frames = True, 20
    caller.follow()
    while not (reason := detector.reason_to_end(turn)):
        caller.pause(0.02)
        caller.follow()
        await until(lambda: server.connections[-1].seconds > len(turn.frames) / 50)
        await asyncio.sleep(0.003)
        caller.follow()
    return reason, turn.silent_frames / 50


async def test_the_request_is_that_of_the_vendors_own_client(deepgram, connected):
    tuning = {"model": "flux-general-multi", "eot_threshold": 0.8, "eager_eot_threshold": 0.5}
    await connected(bot_language="de", vocabulary=["Café & Co", "Bo"], **tuning)
    local = dict.fromkeys(("base", "production", "agent", "agent_rest"), f"ws://{deepgram.address}")
    sdk = AsyncDeepgramClient(api_key=KEY, environment=DeepgramClientEnvironment(**local))
    hints = {"language_hint": "de", "keyterm": ["Café & Co", "Bo"]}
    async with sdk.listen.v2.connect(encoding="mulaw", sample_rate=8000, **hints, **tuning):
        ours, theirs = await until(lambda: len(deepgram.connections) == 2 and deepgram.connections)
    assert sorted(ours.query.items()) == sorted(theirs.query.items())


@pytest.mark.parametrize("mode", ["fixed", "adaptive"])
@pytest.mark.parametrize(
    ("flux_s", "reason", "ours_s"), [(0.3, "end_of_turn", 0.3), (0.9, "end_of_turn", 0.9), (9, "max_silence", 1.4)]
)
async def test_flux_ends_the_turn_sooner_or_later_than_silence_would(deepgram, connected, mode, flux_s, reason, ours_s):
    deepgram.ends_after_s = flux_s
    caller = await connected()
    caller.begin()
    caller.say("one two", then_s=0)
    ending = await wait_for_the_end(caller, deepgram, mode=mode, max_silence_ms=1400)
    assert ending == (reason, approx(ours_s + 0.08, abs=0.1))
    deepgram.working.clear()  # the words need no further round trip
    assert await caller.text() == "one two"


async def test_an_end_is_void_if_the_caller_has_gone_on(deepgram, connected):
    caller = await connected()
    caller.begin()
    caller.say("one", then_s=0.4)
    caller.say("two", then_s=0)
    reason, silence_s = await wait_for_the_end(caller, deepgram, min_silence_ms=100)
    assert (reason, await caller.text(), deepgram.sent.count("EndOfTurn")) == ("end_of_turn", "one two", 2)
    assert silence_s >= 0.3


async def test_a_dialog_that_expects_more_digits_still_waits(deepgram, connected):
    caller = await connected()
    caller.begin()
    caller.say("one two", then_s=0)
    assert await wait_for_the_end(caller, deepgram, Expect.digits(4), max_silence_ms=800) == ("too_few_digits", 0.8)


async def test_a_sound_without_words_ends_by_silence(deepgram, connected):
    caller = await connected()
    caller.begin()
    caller.turn.frames += list(tone(3000, 0.4).samples.reshape(20, -1))
    assert await wait_for_the_end(caller, deepgram) == ("silence", 0.6)
    assert await caller.text() == ""


@pytest.mark.parametrize("rate", [8000, 16000])
async def test_a_verdict_gets_its_words_and_leaves_the_turn_open(deepgram, connected, rate):
    deepgram.ends_after_s = 9
    caller = await connected(rate)
    heard = await caller.whole_turn("one")
    assert (heard.text, heard.confidence) == ("one", approx(0.9))
    caller.say("two", then_s=0)
    assert await caller.text() == "one two"
    assert deepgram.connections[-1].controls == []


async def test_an_eager_end_gives_the_words_but_does_not_end_the_turn(deepgram, connected):
    deepgram.ends_after_s = 9
    caller = await connected(eager_eot_threshold=0.4)
    caller.begin()
    caller.say("one", then_s=0.26)
    await until(lambda: caller.transcriber.anticipate(caller.turn) or caller.turn.words, limit_s=3)  # no keep-alive
    caller.follow()
    assert (caller.turn.words, caller.turn.recognizer_waits) == ("one", True)


@pytest.mark.parametrize("times", [True, False])
async def test_a_dismissed_sound_is_no_part_of_the_next_turn(deepgram, connected, times):
    deepgram.ends_after_s, deepgram.times = 9, times
    caller = await connected()
    assert (await caller.whole_turn("one")).text == "one"
    assert (await caller.whole_turn("two")).text == "two"
    assert deepgram.connections[0].controls == ["ForceEndTurn"]


async def test_a_turn_that_is_cut_in_full_flow_keeps_its_last_word(deepgram, connected):
    caller = await connected()
    caller.begin()
    caller.say("one two", then_s=0)
    await until(lambda: caller.follow() == ["one"])
    first = caller.transcriber.transcribe(caller.turn)
    second = caller.whole_turn("three")
    assert ((await first).text, (await second).text) == ("one two", "three")


async def test_a_turn_that_loses_its_front_loses_those_words(connected):
    caller = await connected()
    caller.begin()
    caller.say("one two", then_s=0.2)
    caller.say("three", then_s=0)
    caller.turn.begin_at(onset=9.6, now=10)
    caller.say("four")
    assert await caller.text() == "three four"


async def complain(listening):
    fields = {"type": "Error", "sequence_id": 9, "code": "INTERNAL_SERVER_ERROR", "description": f"bad {KEY}"}
    await listening.send(ListenV2FatalError, fields)


async def babble(listening):
    await listening.socket.send_str('{"type": "TurnInfo", "audio_window_end": NaN}')


@pytest.mark.parametrize("fault", [abort, close, complain, babble])
async def test_a_connection_lost_in_mid_turn_loses_and_repeats_no_word(deepgram, connected, fault):
    caller = await connected()
    with capture_logs() as log:
        caller.begin()
        caller.say("one", then_s=0.4)
        caller.say("two three", then_s=0)
        await until(lambda: caller.follow() == ["one two"])
        await fault(deepgram.connections[-1])
        caller.say("four")
        assert await caller.text() == "one two three four"
    assert [line["event"] for line in log] == ["backend_retry"]
    assert KEY not in str(log)


async def test_while_flux_is_down_silence_ends_the_turn_and_its_words_fail(deepgram, connected):
    caller = await connected()
    await until(lambda: deepgram.connections)
    deepgram.faults = [refusal(401)]
    await abort(deepgram.connections[0])
    with pytest.raises(GatewayError, match="HTTP 401"):
        await caller.whole_turn("one")
    caller.pause(0.5)
    caller.turn.accepted = True
    assert TurnDetector(Turns(), "en", RATE, lambda: None).reason_to_end(caller.turn) == "silence"


async def test_a_server_that_stops_answering_is_given_up(deepgram, connected, monkeypatch):
    monkeypatch.setattr("gateway.link.socket.FAREWELL_S", 0.01)
    caller = await connected(attempts=2)
    monkeypatch.setitem(vars(caller.settings), "timeout_s", 0.2)
    deepgram.working.clear()
    with pytest.raises(GatewayError, match=r"timed out|no answer"):
        await caller.whole_turn("one")


async def test_a_quiet_call_is_kept_alive_with_silence(deepgram, connected, monkeypatch):
    monkeypatch.setattr("gateway.speech.hosted.flux.KEEP_ALIVE_S", 0.02)
    caller = await connected()
    await until(lambda: deepgram.connections and deepgram.connections[0].seconds > 0.3)
    assert (await caller.whole_turn("one")).text == "one"
    await caller.transcriber.close()
    await until(lambda: deepgram.connections[0].controls == ["CloseStream"])


async def test_a_recording_is_recognised_too(deepgram, web):
    recognizer = recognizer_for(Bot.model_validate({"asr": deepgram.settings()}), None, web)
    assert (await recognizer.transcribe(tone(VOCABULARY["two"], 0.5))).text == "two"


@pytest.mark.slow
async def test_on_a_call_its_words_interrupt_and_its_event_ends_the_turn(tmp_path, deepgram, openai):
    deepgram.ends_after_s = 0.5  # longer than the pause at the comma
    speech, greeting = deepgram.expect(OBJECTION), wav(tmp_path, "greeting", tone(700, 30))
    bot = {"asr": deepgram.settings(), "tts": openai.settings(), "turns": {"end_silence_ms": 2000}}
    async with calling(tmp_path, greeting=greeting, barge_in=ONLY_WORDS, **bot) as scene:
        await scene.hears(700, 0.5)
        await scene.phone.say(speech)
        await scene.hears(400, 0.3)
    (verdict,), (turn,) = scene.events("interrupted"), scene.events("turn_ended")
    assert (verdict.details["reason"], turn.details["reason"]) == ("interim_words", "end_of_turn")
    assert scene.events("transcript")[0].details["text"] == OBJECTION
