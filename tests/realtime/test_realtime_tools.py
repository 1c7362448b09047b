import asyncio

import pytest

from gateway.backends.base import BackendError
from gateway.bench.phone import dial
from gateway.config import Config
from gateway.server.gateway import Gateway
from gateway.sip import Uri
from tests.conformance.peers import NEW, OLD, Speech
from tests.realtime.booking import FRIDAY, SATURDAY, booked, booking_settings
from tests.support.hours import ALWAYS_CLOSED
from tests.support.servers import ANY_PORT, records, wav
from tests.support.sounds import caller_says, tone
from tests.support.waiting import until

CORRECTION = "Wait, please make it Saturday instead."


def methods(service):
    return [write.method for write in service.writes]


async def outcome(call):
    return await call.backend.result(asyncio.get_running_loop().create_future())


async def test_a_booking_that_is_done_is_amended(connect, peer, service):
    call = await connect()
    await (friday := await call.ask()).call("submit_booking", **FRIDAY)
    assert (await friday.result())["status"] == "succeeded"
    await call.reply(await peer.answer(), Speech(NEW, 0.5))
    await (saturday := await call.ask(CORRECTION)).call("submit_booking", **SATURDAY)
    assert (await saturday.result())["committed"] == SATURDAY
    assert (booked(service), methods(service)) == ([SATURDAY], ["POST", "PATCH"])
    assert call.backend.so_far()["fields"] == (await outcome(call))["fields"] == {"booking": SATURDAY}


async def test_a_booking_in_flight_is_amended(connect, service):
    service.gate.clear()
    call = await connect()
    await (friday := await call.ask()).call("submit_booking", **FRIDAY)
    await service.reached.wait()
    await (saturday := await call.ask(CORRECTION)).call("submit_booking", **SATURDAY)
    assert (await friday.result())["status"] == "in_flight"
    service.gate.set()
    assert (await saturday.result())["status"] == "succeeded"
    assert booked(service) == [SATURDAY]


async def test_a_booking_that_is_not_sent_yet_is_held_from_the_first_sound(connect, service):
    call = await connect()
    friday = await call.ask()
    call.backend.caller_sounding(True)
    await friday.call("submit_booking", **FRIDAY)
    await until(lambda: call.backend.so_far()["actions"])
    saturday = await call.ask(CORRECTION, transcript=CORRECTION)
    await until(lambda: call.events("transcript"))
    assert (await friday.result())["status"] == "not_sent"
    await asyncio.sleep(0.2)  # the model thinks, and the hold lasts
    await saturday.call("submit_booking", **SATURDAY)
    assert (await saturday.result())["status"] == "succeeded"
    assert (booked(service), methods(service)) == ([SATURDAY], ["POST"])


async def test_a_held_booking_goes_out_if_the_words_were_no_correction_and_the_model_learns_of_it(
    connect, peer, service
):
    call = await connect()
    friday = await call.ask()
    call.backend.caller_sounding(True)
    await friday.call("submit_booking", **FRIDAY)
    await until(lambda: call.backend.so_far()["actions"])
    await call.reply(await call.ask("That is very kind of you."), Speech(NEW, 0.5))
    await peer.answer()
    assert 'Tell the caller this outcome: {"action": "booking", "status": "succeeded"' in peer.told()
    assert booked(service) == [FRIDAY]


async def test_a_call_is_void_if_the_caller_interrupts_what_announced_it(connect, service):
    call = await connect()
    await call.long_reply(friday := await call.ask())
    await friday.call("submit_booking", **FRIDAY)
    await (saturday := await call.ask(CORRECTION)).call("submit_booking", **SATURDAY)
    assert "Nothing was done" in (await friday.result())["error"]
    await saturday.result()
    assert (booked(service), methods(service)) == ([SATURDAY], ["POST"])


async def test_a_call_that_comes_after_the_interruption_is_not_acted_on(connect, peer, service):
    call = await connect()
    await call.long_reply(friday := await call.ask())
    await call.interrupt()
    await until(lambda: getattr(friday, "cancelled", None) or getattr(friday, "interrupted", None))
    await friday.call("submit_booking", **FRIDAY)
    await call.reply(await peer.answer(), Speech(NEW, 0.5))
    assert (await outcome(call))["actions"] == methods(service) == []


async def test_the_model_may_speak_while_a_slow_action_goes_on(connect, peer, service):
    service.gate.clear()
    call = await connect(backend={"slow_s": 0.05})
    await (friday := await call.ask()).call("submit_booking", **FRIDAY)
    assert (await friday.result())["status"] in ("not_sent", "in_flight")
    await call.reply(await peer.answer(), Speech(NEW, 0.5))
    service.gate.set()
    await peer.answer()
    assert '"status": "succeeded"' in peer.told()


async def test_queries_cancellations_and_bad_calls_get_their_results(connect, peer, service):
    call = await connect(backend={"max_tool_rounds": 9})
    answer = await call.ask()
    for name, arguments, expected in [
        ("query_slots", {"day": FRIDAY["day"]}, FRIDAY["day"]),
        ("submit_booking", {"day": "Friday", "part": "morning"}, "is not a 'date'"),
        ("submit_booking", FRIDAY | {"caller": "1"}, "Additional properties"),
        ("book", {}, "no such tool"),
        ("cancel_booking", {}, "nothing was submitted"),
        ("submit_booking", FRIDAY, "succeeded"),
        ("cancel_booking", {}, "cancelled"),
    ]:
        await answer.call(name, **arguments)
        assert expected in str(await answer.result())
        answer = await peer.answer()
    assert (booked(service), methods(service)) == ([], ["POST", "DELETE"])


async def test_a_model_that_only_calls_tools_fails(connect, peer):
    call = await connect(backend={"max_tool_rounds": 1})
    await (await call.ask()).call("query_slots", day=FRIDAY["day"])
    for _ in range(3):
        await (await peer.answer()).call("query_slots", day=FRIDAY["day"])
    with pytest.raises(BackendError, match="max_tool_rounds"):
        await call.running


async def test_the_bot_hangs_up_after_a_goodbye_that_it_had_to_be_asked_for(connect, peer):
    call = await connect()
    await (wish := await call.ask()).call("hang_up")
    assert "goodbye" in (await wish.result())["result"]
    await call.reply(await peer.answer(), Speech(NEW, 1))
    await until(lambda: call.line.ending.due)
    assert (await outcome(call))["dialog_outcome"] == "completed"


async def test_a_caller_who_cuts_into_the_goodbye_keeps_the_call(connect):
    call = await connect()
    await call.long_reply(goodbye := await call.ask())
    await goodbye.call("hang_up")
    await call.reply(await call.object(), Speech(NEW, 0.5))
    await asyncio.sleep(0.7)
    assert not call.line.ending.planned


async def test_a_closed_desk_is_not_rung(connect):
    call = await connect(transfer={"fallback": "200"}, hours=ALWAYS_CLOSED)
    await (wish := await call.ask()).call("transfer")
    assert "outside opening hours" in (await wish.result())["error"]
    assert not call.line.ending.planned


async def test_a_transfer_that_fails_is_told_and_not_tried_again(connect, peer):
    call = await connect(transfer={"fallback": "200"})
    await (wish := await call.ask()).send(Speech(OLD, 0.5))
    await wish.call("transfer")
    hand_over = await until(lambda: call.line.ending.due)
    assert (hand_over.to, call.seconds(OLD)) == ("200", pytest.approx(0.5, abs=0.05))
    call.line.ending.hand_over_failed(hand_over, "busy")
    assert "transfer failed" in (await wish.result())["error"]
    await (again := await peer.answer()).call("transfer")
    assert "transfer failed" in (await again.result())["error"]
    assert not call.line.ending.planned


@pytest.mark.slow
async def test_book_friday_wait_saturday_over_sip_ends_in_one_record(peer, service, tmp_path):
    for text in ("Please book Friday morning.", CORRECTION):
        caller_says(text)
    service.gate.clear()
    async with peer.stack:
        bot = await peer.start() | booking_settings(service.url)
        bot |= {"apology": wav(tmp_path, "apology", tone(1500, 0.4)), "response_timeout_s": 60}
        config = Config.model_validate({"sip": ANY_PORT, "http": ANY_PORT, "data_dir": tmp_path, "bots": {"a": bot}})
        async with Gateway(config) as gateway, dial(Uri.parse(f"sip:a@{gateway.sip_address}")) as phone:
            await phone.say(caller_says("Please book Friday morning."))
            await (await peer.answer()).call("submit_booking", **FRIDAY)
            await service.reached.wait()
            await phone.say(caller_says(CORRECTION))
            await (await peer.answer()).call("submit_booking", **SATURDAY)
            service.gate.set()
            await (goodbye := await peer.answer()).send(Speech(NEW, 0.5))
            await goodbye.call("hang_up")
            (record,) = await until(lambda: records(tmp_path))
    assert not peer.errors
    assert (booked(service), record["outcome"]) == ([SATURDAY], "bot_hung_up")
    assert [(action["status"], action["committed"]) for action in record["actions"]] == [("succeeded", SATURDAY)]
