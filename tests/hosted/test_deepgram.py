"""Turns go to a stand-in that takes each tone for a word, so lost, repeated or misplaced audio shows in the text."""

import asyncio

import pytest
from deepgram import AsyncDeepgramClient, DeepgramClientEnvironment
from deepgram.listen.v1.types import ListenV1Error
from pytest import approx
from structlog.testing import capture_logs

from gateway.audio.sound import silent_frame
from gateway.backends.transcriber import transcriber_for
from gateway.bargein.turns import Turn
from gateway.config import Bot
from gateway.errors import GatewayError
from gateway.speech.engines import recognizer_for
from tests.hosted.deepgram_listen import VOCABULARY, Listening
from tests.hosted.vendor import KEY, drop, hang, refusal
from tests.support.sounds import RATE, tone
from tests.support.waiting import until

pytestmark = pytest.mark.usefixtures("quick_retries")


class TurnFeeder:
    def __init__(self, transcriber, rate, settings):
        self.settings = settings
        self.transcriber, self.rate, self.interims = transcriber, rate, []

    def begin(self):
        self.turn = Turn(0, self.rate, [silent_frame(self.rate // 50)] * 20)

    def say(self, text, then_s=0.12):
        for word in text.split():
            self._add(tone(VOCABULARY[word], 0.4).at_rate(self.rate).samples.reshape(20, -1), speech=True)
        self.pause(then_s)

    def pause(self, seconds):
        self._add([silent_frame(self.rate // 50)] * round(seconds * 50), speech=False)  # one array, as on a mute line

    def follow(self):
        if interim := self.transcriber.follow(self.turn):
            self.interims.append(interim.text)
        return self.interims[-1:]

    def whole_turn(self, text, then_s=0.12):
        self.begin()
        self.say(text, then_s)
        return self.transcriber.transcribe(self.turn)

    async def text(self):
        return (await self.transcriber.transcribe(self.turn)).text

    def _add(self, frames, speech):
        for frame in frames:
            self.follow()  # a tick's frame is followed after the turn has been acted on
            self.turn.frames.append(frame)
            self.turn.silent_frames = 0 if speech else self.turn.silent_frames + 1


@pytest.fixture
async def connected(deepgram, web):
    made = []

    async def connect(rate=RATE, bot_language="en", **settings):
        bot = Bot.model_validate({"language": bot_language, "asr": deepgram.settings(**settings)})
        made.append(transcriber := transcriber_for(recognizer_for(bot, None, web)))
        await transcriber.connect()
        return TurnFeeder(transcriber, rate, bot.asr)

    yield connect
    deepgram.working.set()
    for transcriber in made:
        await transcriber.close()


async def test_the_request_is_that_of_the_vendors_own_client(deepgram, connected):
    await connected(bot_language="de", base_url=f"ws://{deepgram.address}", parameters={"keyterm": ["Café & Co", "b"]})
    local = dict.fromkeys(("base", "production", "agent", "agent_rest"), f"ws://{deepgram.address}")
    sdk = AsyncDeepgramClient(api_key=KEY, environment=DeepgramClientEnvironment(**local))
    async with sdk.listen.v1.connect(
        model="nova-3",
        language="de",
        encoding="mulaw",
        sample_rate=8000,
        channels=1,
        endpointing=300,
        interim_results="true",
        punctuate="true",
        keyterm=["Café & Co", "b"],
    ):
        ours, theirs = await until(lambda: len(deepgram.connections) == 2 and deepgram.connections)
    assert sorted(ours.query.items()) == sorted(theirs.query.items())


@pytest.mark.parametrize(("rate", "encoding"), [(8000, "mulaw"), (16000, "linear16")])
async def test_a_long_turn_is_joined_from_its_final_pieces(deepgram, connected, rate, encoding):
    caller = await connected(rate)
    caller.begin()
    caller.say("one two")
    await until(lambda: caller.follow() == ["one two"])
    caller.say("three four five one", then_s=0.4)
    caller.say("two three")
    heard = await caller.transcriber.transcribe(caller.turn)
    assert (heard.text, heard.confidence) == ("one two three four five one two three", approx(0.9))
    assert (deepgram.connections[-1].rate, deepgram.connections[-1].query["encoding"]) == (rate, encoding)


@pytest.mark.parametrize(("settings", "tag"), [({}, "zh-CN"), ({"language": "zh-TW"}, "zh-TW")])
async def test_chinese_has_its_tag_and_no_spaces(deepgram, connected, settings, tag):
    caller = await connected(bot_language="zh", **settings)
    assert (await caller.whole_turn("你 好")).text == "你好"
    assert deepgram.connections[0].query["language"] == tag


async def test_words_that_endpointing_has_settled_need_no_round_trip(deepgram, connected):
    caller = await connected()
    caller.begin()
    caller.say("one", then_s=0.4)
    await until(lambda: caller.follow() and deepgram.connections[0].final_s)
    deepgram.working.clear()
    assert await caller.text() == "one"


@pytest.mark.parametrize("least_flush_s", [0.01, 100], ids=["finalized", "in one result"])
async def test_late_words_stay_with_their_own_turn(deepgram, connected, least_flush_s):
    deepgram.least_flush_s = least_flush_s
    caller = await connected(endpointing_ms=900)
    deepgram.working.clear()
    first = caller.whole_turn("one")
    caller.begin()
    caller.say("two")  # it is dismissed, and never transcribed
    caller.begin()
    caller.say("three", then_s=1)
    deepgram.working.set()
    assert (await caller.text(), (await first).text) == ("three", "one")
    assert caller.follow() == caller.interims == ["three"]


async def test_a_turn_that_loses_its_front_loses_those_words(connected):
    caller = await connected()
    caller.begin()
    caller.say("one two", then_s=0.2)
    await until(lambda: caller.follow() == ["one two"])
    caller.say("three", then_s=0)
    caller.turn.begin_at(onset=9.6, now=10)
    caller.say("four")
    assert await caller.text() == "three four"


async def test_the_end_of_a_turn_has_the_words_that_came_after_its_verdict(connected):
    caller = await connected()
    assert (await caller.whole_turn("one")).text == "one"
    caller.say("two", then_s=0)  # cut at `max_utterance_s`
    assert await caller.text() == "one two"


async def test_a_finalize_without_an_answer_is_repeated(deepgram, connected):
    deepgram.least_flush_s = 1.2
    caller = await connected(endpointing_ms=5000)
    recognition = caller.whole_turn("one")
    caller.pause(0.5)
    assert (await recognition).text == "one"
    assert (len(deepgram.connections), deepgram.connections[0].controls) == (1, ["Finalize"] * 2)


async def test_a_quiet_call_is_kept_alive_and_closed_properly(deepgram, connected, monkeypatch):
    monkeypatch.setattr("gateway.speech.hosted.deepgram.KEEP_ALIVE_S", 0.02)
    caller = await connected()
    await until(lambda: deepgram.connections and deepgram.connections[0].controls.count("KeepAlive") > 2)
    await caller.transcriber.close()
    await until(lambda: deepgram.connections[0].controls[-1] == "CloseStream")
    assert deepgram.connections[0].seconds == 0.1


async def abort(listening):
    listening.request.transport.abort()


async def close(listening):
    await listening.socket.close(code=1011, message=f"NET-0000 for {KEY}".encode())


async def complain(listening):
    await listening.send(ListenV1Error, {"type": "Error", "variant": "SchemaError", "description": f"bad {KEY}"})


async def babble(listening):
    await listening.socket.send_str('{"type": "Results", "start": NaN}')


@pytest.mark.parametrize("fault", [abort, close, complain, babble])
async def test_a_connection_lost_in_mid_turn_loses_and_repeats_no_word(deepgram, connected, fault):
    caller = await connected()
    with capture_logs() as log:
        for _ in range(4):  # more than `attempts`
            caller.begin()
            caller.say("one two three four five one", then_s=0)
            await until(lambda: caller.follow() == ["one two three four five one"])
            await fault(deepgram.connections[-1])
            caller.say("two three")
            assert await caller.text() == "one two three four five one two three"
    assert len(deepgram.connections) == 5
    assert [line["event"] for line in log] == ["backend_retry"] * 4
    assert KEY not in str(log)


async def test_turns_that_end_during_an_outage_are_all_recognised(deepgram, connected):
    caller = await connected()
    await until(lambda: deepgram.connections)
    deepgram.faults = [refusal(503)]
    await abort(deepgram.connections[0])
    turns = [caller.whole_turn(text) for text in ("one two", "three", "four")]
    assert [heard.text for heard in await asyncio.gather(*turns)] == ["one two", "three", "four"]


async def test_a_server_that_stops_answering_is_given_up(deepgram, connected, monkeypatch):
    monkeypatch.setattr("gateway.link.socket.FAREWELL_S", 0.01)
    caller = await connected(attempts=2)
    # Only now, so that the first connection gets all the time that it needs.
    monkeypatch.setitem(vars(caller.settings), "timeout_s", 0.2)
    deepgram.working.clear()
    with pytest.raises(GatewayError, match=r"timed out|no answer"):
        await caller.whole_turn("one")
    assert deepgram.hits <= 2


@pytest.mark.parametrize(("status", "hits", "recovers"), [(503, 3, True), (401, 2, False)])
async def test_reconnecting_is_bounded(deepgram, connected, status, hits, recovers):
    caller = await connected()
    await until(lambda: deepgram.connections)
    deepgram.faults = [refusal(status)] * 9
    await abort(deepgram.connections[0])
    with pytest.raises(GatewayError, match=f"HTTP {status}"):
        await caller.whole_turn("one")
    assert deepgram.hits == hits
    deepgram.faults = []
    (later,) = await asyncio.gather(caller.whole_turn("two"), return_exceptions=True)
    assert later.text == "two" if recovers else "refused" in str(later)


@pytest.mark.parametrize(
    ("faults", "settings", "cause"),
    [
        ([], {"api_key": "wrong-key"}, "the key was refused"),
        ([refusal(429)] * 3, {}, "rate limit"),
        ([drop] * 9, {}, "cannot connect"),
        ([hang] * 3, {"timeout_s": 0.05}, "no answer"),
    ],
)
async def test_connecting_names_its_failure(deepgram, connected, faults, settings, cause):
    deepgram.faults = list(faults)
    with pytest.raises(GatewayError, match=cause):
        await connected(**settings)


async def test_a_recording_is_recognised_too(deepgram, web):
    recognizer = recognizer_for(Bot.model_validate({"asr": deepgram.settings()}), None, web)
    assert (await recognizer.transcribe(tone(VOCABULARY["two"], 0.5).at_rate(16000))).text == "two"


async def test_an_utterance_that_has_ended_needs_no_answer_to_its_finalize(deepgram, connected, monkeypatch):
    monkeypatch.setattr("gateway.speech.hosted.deepgram.REMIND_S", 0.02)
    deepgram.least_flush_s = 100
    caller = await connected(attempts=1)
    caller.begin()
    caller.say("one", then_s=0.5)
    caller.turn.silent_frames = 0  # we took a breath after the word for speech
    await until(lambda: caller.follow() and deepgram.connections[0].final_s)
    assert await caller.text() == "one"
    assert len(deepgram.connections) == 1


@pytest.mark.parametrize("duration", [0.0, 1.0])
async def test_a_server_whose_times_stand_still_is_understood(deepgram, connected, monkeypatch, duration):
    async def send(listening, kind, message):
        if message["type"] == "Results":
            message |= {"start": 0.0, "duration": duration}
            message["channel"]["alternatives"][0]["words"] = []
        await original(listening, kind, message)

    original = Listening.send
    monkeypatch.setattr(Listening, "send", send)
    caller = await connected(attempts=1)
    for text in ("one two", "three", "four five"):
        assert (await caller.whole_turn(text)).text == text


async def test_a_finalize_may_be_answered_without_its_flag_and_up_to_the_last_word(connected, monkeypatch):
    async def obey(listening, message):
        if message["type"] == "Finalize" and (words := listening.open_words()):
            await listening.send_results(words, words[-1].end_s - 0.1, is_final=True)

    monkeypatch.setattr(Listening, "obey", obey)
    caller = await connected(attempts=1)
    assert (await caller.whole_turn("one two")).text == "one two"
