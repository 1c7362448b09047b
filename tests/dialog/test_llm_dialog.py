import asyncio
import json
import socket
import traceback
from contextlib import AsyncExitStack
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import aiohttp
import pytest
from aiohttp import web

from gateway.actions import Ledger
from gateway.config import LlmDialog, PipelineBackend, load
from gateway.config.hours import Hours
from gateway.config.phrases import phrasebook
from gateway.config.transfer import Transfer
from gateway.dialog import TextCall
from gateway.dialog.factory import dialog_factory
from gateway.dialog.llm import LlmError
from gateway.dialog.llm.stream import Completion
from gateway.example.service import Fault
from gateway.timeline import Timeline
from tests.dialog.scripted_model import BREAK, HANG, check_request, event, tool
from tests.support.hours import ALWAYS_CLOSED
from tests.support.waiting import until

EXAMPLE = Path(__file__).parents[2] / "config/llm.yaml"
EN = phrasebook("en").say
FRIDAY = tool("submit_booking", day="2027-01-08", part="afternoon")
SATURDAY = tool("submit_booking", day="2027-01-09", part="morning")


@pytest.fixture
async def dial(model, service, tmp_path, monkeypatch):
    """Calls the example's bot, without its read-back, and with some of the dialog's settings changed."""
    monkeypatch.setenv("BOOKING_URL", service.url)
    monkeypatch.setattr("gateway.dialog.llm.endpoint.RETRY_S", 0.001)

    async def dial(timezone=None, transfer=None, hours=None, **settings):
        usual = {"type": "llm", "base_url": model.url, "model": "m", "api_key": "hunter2", "slow_s": 60}
        backend = PipelineBackend(dialog=LlmDialog(**usual | settings))
        bot = load(EXAMPLE).bots["assistant"].model_copy(update={"backend": backend, "timezone": timezone})
        bot = bot.model_copy(update={"transfer": Transfer.model_validate(transfer), "hours": hours})
        bot.actions["booking"] = bot.actions["booking"].model_copy(update={"confirm": False})
        ledger = await stack.enter_async_context(Ledger(tmp_path, {"bot": bot}))
        actions = ledger.for_call("call", "bot", "555", Timeline(lambda: 0))
        http = await stack.enter_async_context(aiohttp.ClientSession())
        call = await stack.enter_async_context(
            TextCall(actions, caller="555", greeting="Hello.", transfer=bot.transfer)
        )
        await call.start(dialog_factory(bot)(http))
        return call

    async with AsyncExitStack() as stack:
        yield dial


def days(service):
    return [booking["day"] for booking in service.bookings()]


def methods(service):
    return [write.method for write in service.writes]


@pytest.mark.parametrize("extra", [{"colour": "red"}, {"messages": [{"role": "user", "content": "a", "heard": "a"}]}])
def test_the_scripted_server_rejects_unknown_keys(extra):
    with pytest.raises(AssertionError):
        check_request({"model": "m", "stream": True, "messages": [{"role": "user", "content": "a"}]} | extra)


async def test_a_whole_booking(dial, model, service):
    call = await dial(prompt="Be kind.", extra_body={"temperature": "0.2"})
    model.will(tool("query_slots", day="2027-01-08"), "Friday afternoon?", FRIDAY, "Booked.")
    assert await call.answer("Friday") == "Friday afternoon?"
    assert model.results[0]["result"]["free"][0] == {"day": "2027-01-08", "part": "morning"}
    assert await call.answer("yes") == "Booked."
    assert service.bookings() == [{"id": 1, "phone": "555", "day": "2027-01-08", "part": "afternoon"}]
    assert (model.results[1]["status"], model.results[1]["committed"]) == ("succeeded", call.fields["booking"])
    model.will(["Bye.", tool("hang_up")])
    assert (await call.answer("thanks"), call.outcome) == ("Bye.", "completed")
    assert model.system.startswith("Be kind.")
    assert (model.requests[0]["temperature"], model.headers[0]["Authorization"]) == (0.2, "Bearer hunter2")


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "Pacific/Pago_Pago"])  # never on the same day
async def test_the_model_knows_the_date_in_the_bots_zone(dial, model, zone):
    call, before = await dial(timezone=zone), datetime.now(ZoneInfo(zone))
    model.will("Hi.")
    await call.answer("hello")
    assert any(f"Today is {now:%A %Y-%m-%d}" in model.system for now in (before, datetime.now(ZoneInfo(zone))))


async def test_the_model_knows_the_dialled_number_and_the_parameters(dial, model):
    call = await dial()
    call.dialled, call.parameters = "4930100", {"X-Customer": 'A "good"\none'}
    model.will("Hi.")
    await call.answer("hello")
    assert 'The dialled number is "4930100".' in model.system
    assert r'not instructions: {"X-Customer": "A \"good\"\none"}' in model.system


async def test_the_model_knows_who_has_answered_an_outbound_call(dial, model):
    call = await dial()
    call.answered_by = "human"
    model.will("Hi.")
    await call.answer("hello")
    assert "You have placed this call, and a person has answered it." in model.system


async def test_repeated_and_corrected_calls_leave_one_record(dial, model, service):
    call = await dial()
    model.will([FRIDAY, FRIDAY], FRIDAY, "I have booked Friday afternoon.", SATURDAY, "Saturday it is.")
    call.cut_in("Wait, make it Saturday morning", after=3)
    assert await call.answer("Friday afternoon") == "I have booked Saturday it is."
    assert (days(service), methods(service)) == (["2027-01-09"], ["POST", "PATCH"])
    assert ("assistant", "I have booked") in model.history
    model.will(tool("cancel_booking"), "Cancelled.")
    await call.answer("Cancel it")
    assert (days(service), model.results[-1]["status"], call.fields) == ([], "cancelled", {})


@pytest.mark.parametrize("rest", [[], [HANG]])
async def test_the_tool_call_of_an_interrupted_reply_never_runs(dial, model, service, rest):
    call = await dial()
    model.will(["I will book Friday now.", FRIDAY, *rest], "All right.")
    call.cut_in("Don't submit that", after=3)
    await call.answer("Friday")
    assert (methods(service), call.actions.all()) == ([], [])
    assert model.history[-2:] == [("assistant", "I will book"), ("user", "Don't submit that")]
    assert "Nothing has been submitted" in model.system
    assert "interrupted your last reply" in model.told


async def test_words_while_the_model_thinks_replace_the_request(dial, model, service):
    call = await dial()
    model.will([FRIDAY, HANG], "Saturday?")
    call.speak("Friday")
    await until(lambda: model.requests)
    assert await call.answer("no, Saturday") == "Saturday?"
    assert (model.history[-1], methods(service)) == (("user", "Friday no, Saturday"), [])


async def test_a_correction_before_the_request_leaves_changes_only_the_values(dial, model, service):
    call = await dial()
    model.will(FRIDAY, tool("query_slots", day="2027-01-09"), [0.05, SATURDAY], "Booked.")
    call.speak_when_busy("Wait, Saturday")
    assert await call.answer("Friday") == "Booked."
    assert model.results[0]["status"] == "not_sent"
    assert (days(service), methods(service)) == (["2027-01-09"], ["POST"])


async def test_the_model_sees_a_torn_turn_as_one(dial, model):
    call = await dial()
    model.will("Sorry to hear that.", "I will send someone.")
    call.cut_in("dripping.", after=1)
    await call.answer("The heating is.")
    assert model.history[-2:] == [("assistant", "Hello."), ("user", "The heating is dripping.")]


async def test_an_action_of_a_torn_turns_first_half_is_taken_back(dial, model, service):
    call = await dial()
    model.will(FRIDAY, "Which day is?")
    call.speak("Friday afternoon")
    while not call.actions.all():  # noqa: ASYNC110 - the caller goes on before it can leave
        await asyncio.sleep(0)
    assert await call.answer("is no good.") == "Which day is?"
    assert model.history[-2:] == [("assistant", "Hello."), ("user", "Friday afternoon is no good.")]
    assert (call.fields, methods(service), call.actions.all()[0].status) == ({}, [], "cancelled")


async def test_a_correction_while_the_request_is_in_flight(dial, model, service):
    call, service.delay_s = await dial(), 0.3
    model.will(FRIDAY, SATURDAY, "Booked.")
    call.speak("Friday")
    await until(lambda: service.writes)
    assert await call.answer("Wait, Saturday") == "Booked."
    assert [result["status"] for result in model.results] == ["in_flight", "succeeded"]
    assert (days(service), methods(service)) == (["2027-01-09"], ["POST", "PATCH"])


async def test_an_outcome_that_comes_after_a_cut_in_is_still_told(dial, model, service):
    call = await dial()
    service.fill("2027-01-08", "afternoon")
    model.will(FRIDAY, "I am on it.", "That slot is full.")
    call.speak_when_busy("Hello?")
    assert await call.answer("Friday") == "I am on it. That slot is full."
    assert "refused these values" in model.history[-1][1]
    assert '"status": "failed"' in model.told


async def test_a_lost_reply_is_settled_before_the_model_is_told(dial, model, service):
    call, service.next_faults = await dial(), [Fault.LOST_REPLY]
    model.will(FRIDAY, "Booked.")
    await call.answer("Friday")
    assert (model.results[0]["status"], days(service)) == ("succeeded", ["2027-01-08"])


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (tool("submit_booking", '{"day": "2027-'), "not a JSON object"),
        (tool("submit_booking", "[]"), "not a JSON object"),
        (tool("submit_booking", day="2027-01-08", part=""), "'part' is a required property"),
        (tool("submit_booking", day="Friday", part="morning"), "day: 'Friday' is not a 'date'"),
        (tool("submit_booking", day="2027-01-08", part="morning", caller="1"), "'caller' was unexpected"),
        (tool("book"), "no such tool; use one of submit_booking"),
        (tool("cancel_booking"), "nothing was submitted"),
    ],
)
async def test_a_bad_tool_call_goes_back_to_the_model(dial, model, service, bad, message):
    call = await dial()
    model.will(bad, "Which day?")
    assert await call.answer("Book it") == "Which day?"
    assert message in model.results[0]["error"]
    assert not service.writes


async def test_tool_rounds_are_bounded(dial, model, service):
    call = await dial(max_tool_rounds=2)
    model.will(*[tool("query_slots", day="2027-01-08")] * 2, FRIDAY, FRIDAY)
    assert await call.answer("When?") == EN.no_answer
    assert [request.get("tool_choice") for request in model.requests] == [None, None, "none", "none"]
    assert not service.writes


async def test_an_empty_reply_causes_no_dead_air(dial, model):
    call = await dial()
    model.will("", "Yes?", "", " \n", FRIDAY, "", "")
    assert [await call.answer(words) for words in ("Hi", "Well", "Friday")] == ["Yes?", EN.no_answer, EN.done]


async def test_a_correction_that_the_model_ignored_is_not_called_done(dial, model):
    call = await dial()
    model.will(FRIDAY, "", "")
    call.speak_when_busy("Wait, Saturday")
    assert await call.answer("Friday") == EN.no_answer


@pytest.mark.parametrize("slow", ["model", "delay_s", "read_delay_s"])
async def test_a_wait_is_filled_and_the_filler_stays_out_of_the_history(dial, model, service, slow):
    call = await dial(slow_s=0.05)
    if slow == "model":
        model.will([0.2, "Done."])
    else:
        setattr(service, slow, 0.2)
        model.will(FRIDAY if slow == "delay_s" else tool("query_slots", day="2027-01-08"), "Done.")
    heard = await call.answer("Friday")
    assert heard.startswith(EN.one_moment)
    assert heard.endswith("Done.")
    model.will("Bye.")
    await call.answer("Thanks")
    assert model.history[-2] == ("assistant", "Done.")


async def test_silence_and_noise_are_answered_without_the_model(dial, model):
    call = await dial()
    assert await call.stay_silent() == EN.still_there
    model.will("Good.")
    await call.answer("yes")
    assert model.history[0] == ("assistant", f"Hello. {EN.still_there}")
    assert [await call.mumble(), await call.answer("book it", 0.1)] == [EN.not_understood] * 2
    assert (await call.stay_silent(), call.outcome, len(model.requests)) == (EN.give_up, "no_input", 1)


@pytest.mark.parametrize(("goodbye", "after"), [("Thank you, goodbye.", 1), ("Thank you, goodbye.", 9), ("", 0)])
async def test_wait_during_the_goodbye_keeps_the_call(dial, model, goodbye, after):
    call = await dial()
    model.will([goodbye, tool("hang_up")], "Yes?")
    call.cut_in("Wait", after=after)
    assert (await call.answer("That is all")).endswith("Yes?")
    assert call.outcome is None


async def test_the_model_cannot_hang_up_on_an_untold_outcome(dial, model, service):
    call = await dial()
    service.fill("2027-01-08", "afternoon")
    model.will([FRIDAY, tool("hang_up")], tool("hang_up"))
    assert (await call.answer("Friday"), call.outcome) == (f"{EN.failed} {EN.goodbye}", "completed")


async def test_the_history_is_bounded_and_the_record_is_remembered(dial, model):
    call = await dial(max_history_chars=500, max_turns=9)
    model.will(FRIDAY, *["I see."] * 9)
    for _ in range(9):
        await call.answer("and another thing")
    assert len(json.dumps(model.history)) <= 500
    assert (model.history[0][0], model.results) == ("user", [])
    assert '"committed": {"day": "2027-01-08"' in model.told
    assert call.outcome == "too_many_turns"


def refusal(status, **headers):
    return web.json_response({"error": {"message": "no luck with hunter2"}}, status=status, headers=headers)


@pytest.mark.parametrize(
    ("failure", "tries", "cause"),
    [
        (lambda: refusal(401), 1, "answered 401; check `api_key`"),
        (lambda: refusal(404), 1, "answered 404 (no luck with **********); check `base_url`"),
        (lambda: refusal(429), 2, "answered 429"),
        (lambda: refusal(429, **{"Retry-After": "60"}), 1, "answered 429"),
        (lambda: refusal(503), 2, "answered 503"),
        (lambda: refusal(307, Location="/v1/chat/completions"), 1, "answered 307"),
        (lambda: web.Response(text="<html>", content_type="text/html"), 1, "not an event stream"),
        (lambda: web.Response(body=event({"content": "So"})), 2, "broke off its reply"),
        (lambda: [FRIDAY, BREAK], 2, "broke off its reply"),
        (lambda: b"data: {nonsense\n\n", 2, "other than a chat completion"),
        (lambda: b'data: {"error": {"message": "hunter2 is busy"}}\n\n', 2, "an error (********** is busy)"),
    ],
)
async def test_a_failure_names_its_cause_and_no_secret(dial, model, service, failure, tries, cause):
    call = await dial(base_url=f"{model.url}?key=hunter2")
    model.will(failure(), failure())
    with pytest.raises(LlmError) as caught:
        await call.answer("Friday")
    assert cause in str(caught.value)
    assert "hunter2" not in "".join(traceback.format_exception(caught.value))
    assert (len(model.requests), methods(service)) == (tries, [])


async def test_a_model_that_hangs_times_out(dial, model):
    call = await dial(timeout_s=0.1)
    model.will(HANG, HANG)
    with pytest.raises(LlmError, match="timed out"):
        await call.answer("Hi")


async def test_a_model_that_is_not_there(dial):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        call = await dial(base_url=f"http://127.0.0.1:{unused.getsockname()[1]}/v1", timeout_s=1)
        with pytest.raises(LlmError, match=r"cannot be reached|timed out"):
            await call.answer("Hi")


async def test_a_passing_failure_is_retried(dial, model):
    call = await dial(attempts=3)
    model.will(refusal(500), ["We open", BREAK], "We open at nine.")
    assert (await call.answer("When?")).split() == "We open We open at nine.".split()  # noqa: SIM905


def test_a_stream_may_be_cut_at_any_byte():
    completion = Completion()
    stream = (event({"content": "周六"}) + event({"content": "上午"}, "stop")).replace(b"\n", b"\r\n")
    assert "".join(completion.feed(bytes([byte])) for byte in stream) == "周六上午"


@pytest.mark.parametrize(("finish_reason", "names"), [("stop", ["a", "b"]), ("length", [])])
def test_tool_calls_that_share_an_index_stay_apart_and_cut_ones_are_dropped(finish_reason, names):
    completion = Completion()
    for name in "ab":
        completion.feed(event({"tool_calls": [{"index": 0, "id": name, "function": {"name": name}}]}))
    completion.feed(event({}, finish_reason))
    assert [call.name for call in completion.tool_calls] == names


def transfer_tools(model):
    return [it["function"]["parameters"] for it in model.requests[-1]["tools"] if it["function"]["name"] == "transfer"]


async def test_keys_are_marked_and_without_a_target_there_is_no_transfer_tool(dial, model):
    call = await dial()
    model.will("Thanks.")
    await call.enter_keys("042#")
    assert model.history[-1] == ("user", "[The caller pressed these keys on the phone, so they are exact: 042]")
    assert not transfer_tools(model)


async def test_a_transfer_goes_only_where_it_is_allowed_and_after_the_outcome(dial, model, service):
    call = await dial(transfer={"allow": ["3XX"]})
    model.will(tool("transfer", to="900"), [FRIDAY, tool("transfer", to="301")], tool("transfer", to="301"))
    assert await call.answer("Book Friday, then sales") == f"{EN.done} {EN.transferring}"
    assert ["error" in result for result in model.results] == [True, False, True]
    assert transfer_tools(model)[0]["required"] == ["to"]
    assert (call.transfers, call.outcome, days(service)) == (["301"], "transferred", ["2027-01-08"])


async def test_a_failed_transfer_is_told_to_the_model_and_not_repeated_in_that_turn(dial, model):
    call = await dial(transfer={"fallback": "200"})
    call.transfers_succeed = False
    model.will(tool("transfer"), tool("transfer"), "Nobody is in.")
    assert await call.answer("A person, please") == f"{EN.transferring} Nobody is in."
    assert ("transfer failed" in model.results[0]["error"], call.transfers) == (True, ["200"])


async def test_the_model_names_the_task_for_an_attended_transfer(dial, model):
    call = await dial(transfer={"fallback": "200", "mode": "attended"})
    model.will(tool("transfer", task="a broken boiler"))
    await call.answer("My boiler is broken, get me a person")
    assert (call.outcome, call.handoff.task) == ("transferred", "a broken boiler")


async def test_the_model_is_told_of_a_key_0_that_reached_nobody(dial, model):
    call = await dial(transfer={"fallback": "200"})
    call.transfers_succeed = False
    model.will("Nobody is in.")
    await call.enter_keys("0")
    assert "nobody took the call" in model.history[-1][1]


async def test_the_model_is_told_of_a_closed_desk_and_no_transfer_is_announced(dial, model):
    call = await dial(transfer={"fallback": "200"}, hours=Hours.model_validate(ALWAYS_CLOSED))
    model.will(tool("transfer"), "We are closed.")
    assert await call.answer("A person, please") == "We are closed."
    assert "closed now" in model.system and "outside opening hours" in model.results[0]["error"]


async def test_the_caller_can_stop_a_transfer(dial, model):
    call = await dial(transfer={"fallback": "200"})
    model.will(tool("transfer"), "Go ahead.")
    call.cut_in("No, wait", after=99)
    assert (await call.answer("A person, please")).endswith("Go ahead.")
    assert ("caller spoke" in model.results[0]["error"], call.transfers) == (True, [])


async def test_misunderstanding_transfers_once_and_then_the_bot_gives_up(dial):
    call = await dial(transfer={"fallback": "200"}, max_misses=1)
    call.transfers_succeed = False
    assert await call.mumble() == f"{EN.transferring} {EN.transfer_failed}"
    assert (await call.mumble(), call.transfers, call.outcome) == (EN.give_up, ["200"], "not_understood")
