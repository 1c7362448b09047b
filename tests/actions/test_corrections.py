import asyncio
import json
import sqlite3
import time

import pytest

from gateway.actions import Ledger
from gateway.actions.database import Database
from gateway.actions.interface import Status
from gateway.errors import GatewayError
from gateway.example.service import Fault
from gateway.timeline import Timeline
from tests.actions.rig import FRIDAY, MONDAY, SATURDAY, all_closed, answer, book, bots, methods, slots, stored
from tests.support.waiting import until


@pytest.fixture
async def actions(service, data_dir):
    async with Ledger(data_dir, bots(service.url)) as ledger:
        yield answer(ledger)


@pytest.mark.parametrize(
    ("moment", "sent"), [("before", ["POST"]), ("during", ["POST", "PATCH"]), ("after", ["POST", "PATCH"])]
)
async def test_an_interruption_around_a_write_of_a_second_leaves_one_record(service, actions, moment, sent):
    service.next_faults, service.late_s = [Fault.LATE], 1
    if moment == "before":
        actions.hold()
    await actions.submit("book", FRIDAY)
    if moment == "during":
        await until(lambda: service.writes)
    if moment == "after":
        await actions.settled("book")
    actions.hold()
    await actions.submit("book", SATURDAY)
    actions.release()
    action = await actions.settled("book")
    assert (action.status, action.committed, action.record_id, action.flag) == (Status.SUCCEEDED, SATURDAY, "1", None)
    assert (slots(service), methods(service)) == ([SATURDAY], sent)
    assert len({write.key for write in service.writes}) == len(sent)


async def test_asking_again_books_once_and_another_key_books_another(service, actions):
    await asyncio.gather(*(book(actions, FRIDAY) for _ in range(3)))
    await book(actions, FRIDAY | {"note": "the service never sees this"})
    assert methods(service) == ["POST"]
    await actions.submit("book", MONDAY, key="second")
    await actions.settled("book", "second")
    assert slots(service) == [FRIDAY, MONDAY]
    assert [action.key for action in actions.all()] == ["", "second"]


async def test_two_calls_with_one_call_id_stay_apart(service, data_dir):
    async with Ledger(data_dir, bots(service.url)) as ledger:
        await asyncio.gather(book(answer(ledger), FRIDAY), book(answer(ledger), FRIDAY))
    assert (slots(service), len(stored(data_dir))) == ([FRIDAY, FRIDAY], 2)


async def test_the_request_is_on_disk_before_it_arrives(service, actions, data_dir):
    service.delay_s = 0.4
    await actions.submit("book", FRIDAY)
    await until(lambda: service.writes)
    [entry] = stored(data_dir)
    assert (entry.status, entry.request.id, entry.request.values) == (Status.IN_FLIGHT, service.writes[0].key, FRIDAY)


async def test_a_false_alarm_releases_what_was_held_and_waiting_does_not(service, data_dir):
    async with Ledger(data_dir, bots(service.url, wait_s=0.1)) as ledger:
        actions = answer(ledger)
        actions.hold()
        actions.hold()
        assert ((await book(actions, FRIDAY)).status, methods(service)) == (Status.NOT_SENT, [])
        actions.release()
        await until(lambda: slots(service) == [FRIDAY])


async def test_a_hold_that_comes_while_the_request_is_being_written_still_stops_it(service, actions, monkeypatch):
    loop, save, seen = asyncio.get_running_loop(), Database.save, []

    def save_and_interrupt(database, entry):
        seen.append(entry.status)
        if entry.status is Status.IN_FLIGHT and seen.count(Status.IN_FLIGHT) == 1:
            loop.call_soon_threadsafe(actions.hold)
        return save(database, entry)

    monkeypatch.setattr(Database, "save", save_and_interrupt)
    await actions.submit("book", FRIDAY)
    await until(lambda: Status.IN_FLIGHT in seen and seen[-1] is Status.NOT_SENT)
    await actions.submit("book", SATURDAY)
    actions.release()
    await actions.settled("book")
    assert (slots(service), methods(service)) == ([SATURDAY], ["POST"])


@pytest.mark.parametrize(("moment", "sent"), [("before", []), ("during", ["POST", "DELETE"])])
async def test_dont_submit_that_stops_or_cancels(service, actions, moment, sent):
    assert await actions.cancel("book") is None
    service.delay_s = 0.05
    if moment == "before":
        actions.hold()
    await actions.submit("book", FRIDAY)
    await until(lambda: service.writes or moment == "before")
    await actions.cancel("book")
    actions.release()
    assert (await actions.settled("book")).status is Status.CANCELLED
    assert (slots(service), methods(service)) == ([], sent)
    await book(actions, MONDAY)
    assert slots(service) == [MONDAY]


@pytest.mark.parametrize("amend", [None, {"url": "/bookings/{record_id}", "body": {"part": "{part}"}}])
async def test_a_record_is_replaced_where_no_amend_carries_the_change(service, data_dir, amend):
    amend = amend and amend | {"url": service.url + amend["url"]}
    async with Ledger(data_dir, bots(service.url, amend=amend)) as ledger:
        actions = answer(ledger)
        await book(actions, FRIDAY)
        assert (await book(actions, SATURDAY)).record_id == "2"
    assert (slots(service), methods(service)) == ([SATURDAY], ["POST", "POST", "DELETE"])


@pytest.mark.parametrize("changes", [{}, {"amend": None}])
@pytest.mark.parametrize("then", ["keeps Friday", "hangs up"])
async def test_a_refused_correction_leaves_the_original(service, data_dir, changes, then):
    service.fill(**SATURDAY)
    async with Ledger(data_dir, bots(service.url, **changes)) as ledger:
        actions = answer(ledger)
        await book(actions, FRIDAY)
        action = await book(actions, SATURDAY)
        assert (action.status, action.refused, action.committed, action.flag) == (Status.FAILED, True, FRIDAY, None)
        assert action.response == {"error": "that slot is full"}
        if then == "keeps Friday":
            await book(actions, FRIDAY)
        [state] = await actions.close()
    assert (slots(service), len(service.writes)) == ([FRIDAY], 2)
    assert bool(state["flag"]) == (then == "hangs up")


@pytest.mark.parametrize("told", [True, False])
async def test_a_refused_booking_needs_a_person_only_if_the_dialog_never_saw_it(service, actions, told):
    service.fill(**FRIDAY)
    await (book(actions, FRIDAY) if told else actions.submit("book", FRIDAY))
    [state] = await actions.close()
    assert (state["status"], state["flag"]) == ("failed", None if told else "the create was refused: HTTP 409")


async def test_a_broken_amend_leaves_the_original_and_a_flag(service, actions):
    service.fault = Fault.BROKEN_AMEND
    await book(actions, FRIDAY)
    action = await book(actions, SATURDAY)
    assert (action.status, action.refused, action.committed) == (Status.FAILED, False, FRIDAY)
    assert (action.flag, slots(service)) == ("the amend failed: HTTP 500", [FRIDAY])


async def test_an_old_record_that_will_not_go_is_flagged_and_removed_later(service, data_dir):
    service.fault = Fault.BROKEN_CANCEL
    async with Ledger(data_dir, bots(service.url, amend=None)) as ledger:
        actions = answer(ledger)
        await book(actions, FRIDAY)
        action = await book(actions, SATURDAY)
        assert (action.status, action.flag) == (Status.UNKNOWN, "records 2 and 1 may both exist")
        actions.hold()
        await actions.close()
        service.fault = None
        await until(lambda: all_closed(data_dir))
    assert (slots(service), stored(data_dir)[0].flag) == ([SATURDAY], None)


@pytest.mark.parametrize(("last", "status"), [(204, Status.FAILED), (409, Status.UNKNOWN)])
async def test_a_replacement_is_taken_back_if_the_original_may_not_be_cancelled(server, data_dir, last, status):
    server.answers = [(201, {"id": "a"}), (201, {"id": "b"}), (409, {}), (last, {})]
    async with Ledger(data_dir, bots(server.url, amend=None)) as ledger:
        actions = answer(ledger)
        await book(actions, FRIDAY)
        action = await book(actions, SATURDAY)
    assert [request.target for request in server.requests[2:]] == ["/bookings/a", "/bookings/b"]
    assert (action.status, action.committed, action.record_id, bool(action.flag)) == (status, FRIDAY, "a", True)


async def test_a_service_that_overwrites_by_itself_keeps_its_record(server, data_dir):
    async with Ledger(data_dir, bots(server.url, amend=None)) as ledger:
        actions = answer(ledger)
        await book(actions, FRIDAY)
        assert (await book(actions, SATURDAY)).committed == SATURDAY
    assert [request.method for request in server.requests] == ["POST", "POST"]


async def test_what_the_action_cannot_do_goes_to_a_person(service, data_dir):
    async with Ledger(data_dir, bots(service.url, amend=None, cancel=None)) as ledger:
        actions = answer(ledger)
        await book(actions, FRIDAY)
        assert (await book(actions, SATURDAY)).flag == "the action has no way to change day, part"
        await actions.cancel("book")
        assert (await actions.settled("book")).flag == "the action has no `cancel`"
    assert (slots(service), methods(service)) == ([FRIDAY], ["POST"])


async def test_a_hang_up_in_mid_action_finishes_the_correction(service, actions):
    service.delay_s = 0.05
    waiting = asyncio.create_task(book(actions, FRIDAY))
    await until(lambda: service.writes)
    waiting.cancel()
    await actions.submit("book", SATURDAY)
    [state] = json.loads(json.dumps(await actions.close()))
    assert (state["status"], state["committed"], state["flag"]) == ("succeeded", SATURDAY, None)
    assert slots(service) == [SATURDAY]


async def test_what_is_held_at_the_hang_up_is_flagged_and_never_sent(service, actions, data_dir):
    actions.hold()
    await actions.submit("book", FRIDAY)
    [state] = await actions.close()
    actions.release()
    await until(lambda: all_closed(data_dir))
    assert (state["status"], methods(service)) == ("not_sent", [])
    assert state["flag"].startswith("held back")


async def test_an_action_that_cannot_be_written_down_is_not_sent(service, actions, data_dir, monkeypatch):
    def full(*_):
        raise sqlite3.OperationalError("database or disk is full")

    with monkeypatch.context() as patch:
        patch.setattr(Database, "save", full)
        action = await book(actions, FRIDAY)
    assert (action.status, action.flag) == (Status.FAILED, "the ledger cannot be written")
    await until(lambda: [entry.status for entry in stored(data_dir)] == [Status.FAILED])
    assert methods(service) == []
    assert (await book(actions, FRIDAY)).status is Status.SUCCEEDED


async def test_the_timeline_has_each_step(service, data_dir):
    timeline = Timeline(time.monotonic)
    async with Ledger(data_dir, bots(service.url)) as ledger:
        actions = answer(ledger, timeline)
        await actions.submit("book", FRIDAY)
        await actions.settled("book")
    assert [event.details.get("status", event.name) for event in timeline] == [
        *("action_wanted", "not_sent", "in_flight", "action_sent", "action_answered", "succeeded")
    ]


async def test_misuse_is_named(actions):
    with pytest.raises(GatewayError, match="no action `boko`"):
        await actions.submit("boko", FRIDAY)
    with pytest.raises(GatewayError, match="plain JSON"):
        await actions.submit("book", {"day": object()})
    with pytest.raises(GatewayError, match="not been submitted"):
        await actions.settled("book")
    await actions.close()
    with pytest.raises(GatewayError, match="after the call"):
        await actions.submit("book", FRIDAY)
