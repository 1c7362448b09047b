"""Refusals, time-outs and lost connections, for either model."""

import asyncio
import weakref

import pytest

from gateway.bargein.turns import Turn
from gateway.bench.phone import dial
from gateway.config import Config
from gateway.errors import GatewayError
from gateway.server.gateway import Gateway
from gateway.sip import Uri
from tests.conformance.peers import HZ, NEW, OLD, SECRET, Speech
from tests.conformance.peers.gemini_live import GeminiLivePeer
from tests.conformance.peers.openai_realtime import OpenAiRealtimePeer
from tests.realtime.booking import FRIDAY, booked, booking_settings
from tests.realtime.fast_call import FastCall
from tests.support.servers import ANY_PORT, wav
from tests.support.sounds import caller_says, tone, tone_seconds
from tests.support.waiting import until


@pytest.mark.parametrize(
    ("settings", "statuses", "cause", "sessions"),
    [
        ({"api_key": SECRET + "x"}, [], "the key was refused", 1),
        ({"model": "nonsense"}, [], "the model was refused", 1),
        ({}, [401], "the key was refused", 0),
        ({}, [429, 429], "rate limit", 0),
        ({"attempts": 1}, [503], "HTTP 503", 0),
    ],
)
async def test_connecting_names_the_cause_and_no_secret(prepare, peer, settings, statuses, cause, sessions):
    peer.statuses += statuses
    _, backend, _ = await prepare(settings)
    with pytest.raises(GatewayError, match=cause) as caught:
        await backend.connect()
    assert SECRET not in str(caught.value)
    assert (len(peer.sessions), len(peer.statuses)) == (sessions, 0)


async def test_a_set_up_that_is_never_confirmed_times_out(prepare, peer):
    peer.mute = True
    _, backend, _ = await prepare({"timeout_s": 0.3})
    with pytest.raises(GatewayError, match=r"in 0\.3 s"):
        await backend.connect()


async def test_a_passing_refusal_is_tried_again(connect, peer):
    peer.statuses.append(429)
    call = await connect()
    await call.reply(await call.ask(), Speech(NEW, 0.5))


async def test_a_new_session_is_told_the_call_so_far_and_hears_the_open_question_again(connect, peer, service):
    peer.resumable = False
    call = await connect()
    await (await call.ask(transcript="Friday, please.")).call("submit_booking", **FRIDAY)
    await until(lambda: call.events("transcript"))
    await call.long_reply(old := await peer.answer())
    await old.end()
    await call.object()
    peer.drop()
    await call.reply(await peer.answer(), Speech(NEW, 1))
    told = peer.told(1)
    assert told.index("Friday, please.") < told.index('"succeeded"') < told.index("old old")
    assert told.count("old") < 30, "it was told words that the caller never heard"
    assert (peer.turns[1] == peer.turns[2]).all()
    assert call.events("backend_reconnected") == [{"resumed": False}]
    assert booked(service) == [FRIDAY]


async def test_a_reply_that_a_drop_breaks_off_is_played_and_continued(connect, peer):
    call = await connect()
    await (await call.ask()).send(Speech(OLD, 2))
    await until(lambda: call.seconds(OLD) > 0.5)
    peer.drop()
    await (rest := await peer.answer()).send(Speech(NEW, 1))
    await rest.end()
    await until(lambda: call.seconds(NEW) > 0.9)
    assert call.seconds(OLD) == pytest.approx(2, abs=0.05)
    assert "Go on from where it ended" in peer.told(1)


async def test_a_result_outlives_the_session_that_asked_for_it(connect, peer, service):
    service.gate.clear()
    call = await connect()
    await (await call.ask()).call("submit_booking", **FRIDAY)
    await service.reached.wait()
    peer.drop()
    await until(lambda: len(peer.sessions) == 2)
    service.gate.set()
    await peer.is_told("Your call of submit_booking")
    assert (booked(service), len(service.writes)) == ([FRIDAY], 1)


async def test_a_server_that_drops_every_request_is_given_up(connect, peer):
    call = await connect(backend={"max_recoveries": 2})
    await call.ask()
    for _ in range(2):
        peer.drop()
        await peer.answer()
    peer.drop()
    with pytest.raises(GatewayError, match="connection to"):
        await call.running
    assert len(peer.sessions) == 3


async def test_a_session_that_is_lost_while_the_call_rings_is_replaced_at_the_answer(prepare, peer):
    bot, backend, timeline = await prepare({"speaks_first": True})
    await backend.connect()
    peer.drop()
    running = asyncio.create_task(backend.run(FastCall(peer, bot, backend, timeline, 8000).line))
    await peer.answer()
    running.cancel()
    assert peer.told(1).count("Greet the other party") == 1


@pytest.mark.slow
async def test_one_vendor_takes_over_from_the_other_and_knows_the_record(service, tmp_path):
    question = caller_says("Please book Friday morning.")
    first, second = OpenAiRealtimePeer(), GeminiLivePeer()
    prompt = wav(tmp_path, "prompt", tone(1500, 0.4))
    async with first.stack, second.stack:
        bot = await first.start(max_recoveries=0) | {"fallback_backend": (await second.start())["backend"]}
        bot |= booking_settings(service.url) | {"apology": prompt, "response_timeout_s": 60}
        config = Config.model_validate({"sip": ANY_PORT, "http": ANY_PORT, "data_dir": tmp_path, "bots": {"a": bot}})
        async with Gateway(config) as gateway, dial(Uri.parse(f"sip:a@{gateway.sip_address}")) as phone:
            await phone.say(question)
            await (await first.answer()).call("submit_booking", **FRIDAY)
            await first.answer()
            await first.fail()
            await (answer := await second.answer()).send(Speech(NEW, 1))
            await answer.end()
            await until(lambda: tone_seconds(phone.heard.samples, HZ[NEW]) > 0.5)
    assert '"status": "succeeded"' in second.told()
    assert (booked(service), first.errors, second.errors) == ([FRIDAY], [], [])


async def test_a_closed_backend_lets_go_of_the_callers_audio(connect, peer):
    call = await connect()
    turn = Turn(0, 8000, [tone(400, 0.02).samples] * 10)
    kept = weakref.ref(turn)
    call.backend.turn_ended(turn)
    del turn
    await peer.answer()
    call.running.cancel()
    await asyncio.wait([call.running])
    await call.backend.close()
    assert kept() is None
