import asyncio

import numpy as np
import pytest

from gateway.errors import GatewayError
from tests.conformance.peers import NEW, OLD, SECRET, Speech
from tests.conformance.peers.gemini_live import GeminiLivePeer, validate_client
from tests.realtime.booking import FRIDAY, booked
from tests.support.waiting import until


@pytest.fixture
def peer():
    return GeminiLivePeer()


def test_the_stand_in_rejects_an_unknown_key_at_any_depth():
    with pytest.raises(ValueError, match="rate"):
        validate_client({"realtimeInput": {"audio": {"data": "", "rate": 8000}}})


async def test_the_transcription_gets_the_vocabulary(connect, peer):
    await connect(asr={"vocabulary": ["Okafor"]})
    assert peer.setup["inputAudioTranscription"] == {"customVocabulary": ["Okafor"]}


@pytest.mark.parametrize("rate", [8000, 16000])
async def test_audio_keeps_its_length_and_has_no_seams_at_either_rate(connect, peer, rate):
    call = await connect(rate=rate)
    await call.reply(await call.ask(), Speech(NEW, 1))
    assert 1.2 < len(peer.turns[0]) / 16000 < 2.2
    assert call.events("reply_ended")[0]["heard_ms"] == 1000
    played = call.speaker.samples
    start = np.flatnonzero(np.abs(played) > 0.05)[0] + rate // 10
    wave = played[start : start + rate * 7 // 10]
    residue = wave[2:] - 2 * np.cos(2 * np.pi * 900 / rate) * wave[1:-1] + wave[:-2]  # nil for a pure tone
    assert np.abs(residue).max() < 0.002


async def test_the_note_has_the_words_that_were_heard(connect, peer):
    call = await connect()
    await call.long_reply(await call.ask())
    await call.object()
    assert f'ms: "{call.events("interrupted")[0]["heard_text"]}"]' in peer.told()


async def test_old_audio_after_the_turn_is_dropped_until_the_transcript(connect, peer):
    call = await connect(barge_in={"stale_ms": 60_000})
    await call.long_reply(old := await call.ask())
    new = await call.object()
    heard_s = call.seconds(OLD)
    await old.send(Speech(OLD, 1))
    await peer.content(inputTranscription={"text": "Saturday."})
    await call.reply(new, Speech(NEW, 1))
    assert (call.seconds(OLD), call.seconds(NEW)) == (heard_s, pytest.approx(1, abs=0.05))
    assert call.events("reply_ended")[0]["text"] == "new new new new."


async def test_with_no_sign_at_all_audio_is_dropped_until_the_time_limit(connect):
    call = await connect(barge_in={"stale_ms": 500})
    await call.long_reply(await call.ask())
    new = await call.object()
    await asyncio.sleep(0.5)
    await call.reply(new, Speech(NEW, 1))
    assert call.seconds(NEW) == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("says_interrupted", [True, False])
async def test_a_late_end_of_the_old_turn_does_not_end_the_new_one(connect, peer, says_interrupted):
    peer.says_interrupted = says_interrupted
    call = await connect(barge_in={"stale_ms": 60_000})
    await call.long_reply(old := await call.ask())
    new = await call.object()
    await old.send(Speech(OLD, 1))
    await old.end()
    await call.reply(new, Speech(NEW, 1))
    assert len(call.events("reply_started")) == 2
    assert peer.requests.empty()


async def test_output_after_the_end_of_a_turn_is_a_new_reply(connect, peer):
    call = await connect()
    await (answer := await call.ask()).send(Speech(OLD, 0.5))
    await peer.content(turnComplete=True, interactionStatus="IN_PROGRESS")
    await until(lambda: call.events("reply_ended"))
    await call.reply(answer, Speech(NEW, 0.5))
    assert [event["text"] for event in call.events("reply_ended")] == ["old old.", "new new."]


async def test_a_cancellation_undoes_nothing_but_stops_a_call_that_has_not_begun(connect, peer, service):
    call = await connect()
    await (friday := await call.ask()).call("submit_booking", **FRIDAY)
    await (answer := await peer.answer()).send(Speech(NEW, 3))
    await answer.call("cancel_booking")
    await peer.send(toolCallCancellation={"ids": [friday.call_id, answer.call_id]})
    await until(lambda: call.events("reply_ended"))
    await asyncio.sleep(0.2)
    assert (booked(service), len(service.writes)) == ([FRIDAY], 1)


async def test_after_go_away_the_reply_ends_and_the_session_is_resumed(connect, peer):
    call = await connect()
    answer = await call.ask(transcript="A table, please.")
    await peer.send(goAway={"timeLeft": "50s"})
    await peer.send(sessionResumptionUpdate={"resumable": False})
    await call.reply(answer, Speech(OLD, 1))
    await until(lambda: call.events("backend_reconnected"))
    await call.reply(await call.object(), Speech(NEW, 1))
    assert peer.setups[1]["sessionResumption"] == {"handle": peer.handles[0]}
    assert "A table" not in peer.told(1)
    assert [event["text"] for event in call.events("transcript")] == ["A table, please."]
    assert not call.events("backend_retry")


async def test_a_resumed_session_gets_only_what_came_after_its_handle(connect, peer):
    call = await connect()
    await call.reply(await call.ask(), Speech(OLD, 0.5))
    await call.object()
    await peer.close(1011, "Internal error encountered.")
    await call.reply(await peer.answer(), Speech(NEW, 1))
    assert call.events("backend_reconnected") == [{"resumed": True}]
    assert [len(turn) for turn in peer.turns[2:]] == [len(peer.turns[1])]
    assert "old old" not in peer.told(1)


async def test_a_handle_that_is_refused_gives_way_to_the_history(connect, peer):
    call = await connect()
    await call.reply(await call.ask(), Speech(OLD, 0.5))
    peer.handles.clear()
    peer.drop()
    await until(lambda: call.events("backend_reconnected"))
    await call.object()
    assert call.events("backend_reconnected") == [{"resumed": False}]
    assert '[You said: "old old."]' in peer.told()


async def test_a_close_code_for_the_quota_is_tried_again_and_then_named(connect, peer):
    call = await connect(backend={"max_recoveries": 1})
    await call.ask()
    await peer.close(1011, f"Resource has been exhausted for {SECRET} (e.g. check quota).")
    await peer.answer()
    await peer.close(1011, f"Resource has been exhausted for {SECRET} (e.g. check quota).")
    with pytest.raises(GatewayError, match="code 1011: rate limit"):
        await call.running


async def test_a_slow_answer_after_the_old_turns_late_end_is_not_asked_for_twice(connect, peer, monkeypatch):
    monkeypatch.setattr("gateway.backends.realtime.gemini.EMPTY_TURN_S", 0.01)
    peer.says_interrupted = False
    call = await connect(barge_in={"stale_ms": 60_000})
    await call.long_reply(old := await call.ask())
    new = await call.object()
    await old.end()
    await call.wait(2)
    assert peer.requests.empty()
    await call.reply(new, Speech(NEW, 0.5))


def inputs(peer):
    return [kind for message in peer.received for kind in message.get("realtimeInput", ())]


async def test_the_request_to_greet_is_a_turn_of_text_alone(connect, peer):
    call = await connect(backend={"speaks_first": True})
    await call.reply(await peer.answer(), Speech(NEW, 0.5))
    assert inputs(peer) == ["text"]


async def test_keys_that_stop_the_model_make_an_activity_with_audio(connect, peer):
    call = await connect()
    await call.long_reply(await call.ask())
    peer.received.clear()
    call.line.key_pressed("#")
    await peer.answer()
    assert inputs(peer) == ["activityStart", "text", "audio", "activityEnd"]


async def test_a_thinking_model_talks_on_while_its_tool_runs(connect, peer, service):
    peer.talks_on = True
    call = await connect(backend={"model": "gemini-3.8-live-extended-thinking"})
    await (answer := await call.ask()).send(Speech(OLD, 1))
    await answer.call("submit_booking", **FRIDAY)
    await answer.send(Speech(OLD, 1))
    await peer.content(turnComplete=True, interactionStatus="IN_PROGRESS")
    assert (await answer.result())["status"] == "succeeded"
    await (await peer.answer()).send(Speech(NEW, 1))
    await until(lambda: call.seconds(NEW) > 0.9)
    assert (booked(service), call.seconds(OLD)) == ([FRIDAY], pytest.approx(2, abs=0.1))
    assert peer.requests.empty()
