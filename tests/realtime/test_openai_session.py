import numpy as np
import pytest

from gateway.bargein.turns import Turn
from gateway.errors import GatewayError
from tests.conformance.peers import NEW, OLD, SECRET, Speech
from tests.conformance.peers.openai_realtime import CLIENT_EVENT, OpenAiRealtimePeer, validate
from tests.realtime.booking import FRIDAY
from tests.support.waiting import until


@pytest.fixture
def peer():
    return OpenAiRealtimePeer()


def test_the_stand_in_rejects_an_unknown_key_at_any_depth():
    session = {"type": "realtime", "audio": {"input": {"format": {"type": "audio/pcmu", "rate": 8000}}}}
    with pytest.raises((AssertionError, ValueError)):
        validate(CLIENT_EVENT, {"type": "session.update", "session": session})


async def test_the_set_up_has_the_language_and_the_extra_fields(connect, peer):
    await connect(language="de-AT", backend={"extra_setup": {"audio": {"output": {"speed": "1.1"}}}})
    assert peer.request.query["model"] == "gpt-realtime-2.1"
    assert peer.session["audio"]["input"]["transcription"] == {"model": "gpt-transcribe", "languages": ["de"]}
    assert "Speak German (Austria)," in peer.session["instructions"]
    assert peer.session["audio"]["output"] == {"format": {"type": "audio/pcmu"}, "speed": 1.1}


@pytest.mark.parametrize(
    ("model", "hints"),
    [("gpt-transcribe", {"keywords": ["Okafor"]}), ("whisper-1", {"prompt": "Okafor."}), ("gpt-realtime-whisper", {})],
)
async def test_the_transcription_gets_the_vocabulary(connect, peer, model, hints):
    await connect(asr={"vocabulary": ["Okafor"]}, backend={"transcription_model": model})
    sent = peer.session["audio"]["input"]["transcription"]
    assert {name: sent[name] for name in sent.keys() & {"keywords", "prompt"}} == hints


async def test_a_very_short_turn_is_padded_for_its_commit(connect, peer):
    call = await connect()
    call.backend.turn_ended(Turn(0, 8000, [np.full(160, 0.1, np.float32)] * 3))
    await peer.answer()
    assert len(peer.turns[0]) == 800


async def test_transcripts_in_reverse_order_stay_with_their_turns_and_stop_nothing(connect, peer):
    call = await connect()
    await call.reply(await call.ask(), Speech(OLD, 0.5))
    await (answer := await call.object()).send(Speech(NEW, 5))
    await until(lambda: call.seconds(NEW))
    await peer.transcribe(peer.turn_items[1], "The second.")
    await peer.transcribe(peer.turn_items[0], "The first.")
    await answer.end()
    await until(lambda: len(call.events("reply_ended")) == 2)
    assert not call.events("interrupted")
    peer.drop()
    await until(lambda: len(peer.sessions) == 2)
    await peer.is_told("The first.\nold old.\nThe second.\nnew")


async def test_a_response_of_two_items_is_cut_in_the_first_and_loses_the_second(connect, peer):
    call = await connect()
    await (answer := await call.ask()).send(Speech(OLD, 30))
    first, answer.item = answer.item, None
    await answer.send(Speech(NEW, 2))
    await answer.end()
    await until(lambda: call.seconds(OLD) > 1)
    await call.object()
    assert peer.heard_ms == {first: pytest.approx(call.events("interrupted")[0]["heard_ms"], abs=1), answer.item: 0}


async def test_a_reply_that_waits_behind_the_interrupted_one_is_deleted(connect, peer):
    call = await connect()
    await call.long_reply(old := await call.ask())
    await old.end()
    call.backend.keys_entered("1")
    await (behind := await peer.answer()).send(Speech(NEW, 1))
    await behind.end()
    await call.object()
    assert await behind.heard_s() == 0 == call.seconds(NEW)
    assert await old.heard_s() > 1


async def test_a_request_that_meets_a_slow_cancellation_is_repeated(connect, peer):
    call = await connect()
    await call.long_reply(old := await call.ask())
    await call.interrupt()
    await until(lambda: sum(message["type"] == "response.create" for message in peer.received) == 2)
    await peer.error("response_cancel_not_active")
    await old.end()
    await call.reply(await peer.answer(), Speech(NEW, 1))
    assert not call.events("backend_error") + call.events("backend_retry")


async def test_the_calls_of_a_response_that_was_cut_short_are_deleted(connect, peer, service):
    call = await connect()
    answer = await call.ask()
    answer.cancelled = True
    await answer.call("submit_booking", **FRIDAY)
    await peer.answer()
    assert (peer.deleted, call.backend.so_far()["actions"]) == ([answer.call_item], [])


async def test_a_rate_limited_response_is_asked_for_again_in_the_same_session(connect, peer):
    call = await connect()
    error = {"type": "tokens", "code": "rate_limit_exceeded", "message": f"{SECRET}: Please try again in 300ms."}
    await (await call.ask()).end("failed", error=error)
    await call.reply(await peer.answer(), Speech(NEW, 0.5))
    assert "rate limit" in call.events("backend_retry")[0]["cause"]
    assert len(peer.sessions) == len(peer.turns) == 1


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        ({"code": "insufficient_quota", "message": SECRET}, "quota is used up"),
        ({"code": "rate_limit_exceeded", "message": "Please try again in 20.5s."}, "rate limit"),
    ],
)
async def test_a_failure_that_will_not_pass_in_time_ends_the_call(connect, error, cause):
    call = await connect()
    await (await call.ask()).end("failed", error=error)
    with pytest.raises(GatewayError, match=cause):
        await call.running


async def test_a_harmless_error_is_logged_and_an_expired_session_is_replaced(connect, peer):
    call = await connect()
    await peer.error("item_delete_invalid_item_id")
    await peer.error("session_expired")
    await until(lambda: call.events("backend_reconnected"))
    assert "item_delete_invalid_item_id" in call.events("backend_error")[0]["cause"]
    await call.reply(await call.ask(), Speech(NEW, 0.5))


async def test_a_request_that_is_answered_with_a_rate_limit_is_repeated(connect, peer):
    peer.refusals.append("rate_limit_exceeded")
    call = await connect()
    await call.reply(await call.ask(), Speech(NEW, 0.5))
    assert "rate limit" in call.events("backend_retry")[0]["cause"]


async def test_a_turn_whose_words_show_it_to_be_echo_gets_no_answer(connect, peer, monkeypatch):
    call = await connect()
    monkeypatch.setattr(call.line, "transcript", lambda text, turn: False)
    answer = await call.ask(transcript="Shall I book the one")
    await until(lambda: answer.cancelled)
    await answer.send(Speech(OLD, 1))
    await answer.end()
    assert await answer.heard_s() == 0
    await call.wait(1)
    assert not call.seconds(OLD)
    assert peer.requests.empty()
