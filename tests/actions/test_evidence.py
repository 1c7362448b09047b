"""Services whose answers seem to settle a request, and do not."""

import asyncio
import time
from email.utils import formatdate

import pytest
from aiohttp import web

from gateway.actions import Ledger
from gateway.actions.http import exchange
from gateway.actions.interface import Status
from gateway.actions.template import Message
from tests.actions.rig import FRIDAY, SATURDAY, all_closed, answer, book, bots, stored
from tests.support.waiting import until

RECORD = {"id": 7, **FRIDAY}


def reply(status, body=None, **headers):
    return web.json_response(body, status=status, headers={k.replace("_", "-"): v for k, v in headers.items()})


def asked(server):
    return [f"{request.method} {request.target.partition('/requests/')[0]}".strip() for request in server.requests]


@pytest.mark.parametrize("refusal", [409, 400, 422])
async def test_the_refusal_of_a_repeat_says_nothing_about_the_first_try(server, data_dir, refusal):
    server.answers = [(500, {}), (refusal, {})]
    async with Ledger(data_dir, bots(server.url, lookup=None, safe_to_retry=True)) as ledger:
        actions = answer(ledger)
        for values in (FRIDAY, SATURDAY):
            action = await book(actions, values)
            assert (action.status, action.refused) == (Status.UNKNOWN, False)
        await actions.close()
    assert asked(server) == ["POST /bookings"] * 2
    assert stored(data_dir)[0].flag.endswith("a repeat was turned down")


async def test_a_correction_waits_until_an_accepted_create_has_been_carried_out(server, data_dir):
    waiting = [(404, {}), (200, {"id": "job", "status": "queued"}), (202, {"id": "job"})]
    server.answers = [(202, {"id": "job"}), *waiting, (200, RECORD)]
    async with Ledger(data_dir, bots(server.url, safe_to_retry=True, late_commit_s=0)) as ledger:
        actions = answer(ledger)
        await actions.submit("book", FRIDAY)
        await until(lambda: server.requests)
        action = await book(actions, SATURDAY)
    assert (action.status, action.committed) == (Status.SUCCEEDED, SATURDAY)
    assert asked(server) == ["POST /bookings", *["GET"] * 4, "PATCH /bookings/7"]


@pytest.mark.parametrize("status", [202, 303])
@pytest.mark.parametrize("elsewhere", [False, True])
async def test_what_is_accepted_with_nowhere_to_ask_is_flagged(server, service, data_dir, status, elsewhere):
    server.answers = [reply(status, {"id": 7}, **({"Location": f"{service.url}/bookings"} if elsewhere else {}))]
    async with Ledger(data_dir, bots(server.url, lookup=None, amend=None, safe_to_retry=True)) as ledger:
        actions = answer(ledger)
        await book(actions, FRIDAY)
        action = await book(actions, SATURDAY)
    assert action.flag == f"the outcome of the create is unknown: HTTP {status}; it is not safe to send again"
    assert asked(server) == ["POST /bookings"]


async def test_a_service_that_only_ever_says_202_can_be_trusted(server, data_dir):
    server.usual = (202, {"id": 7})
    async with Ledger(data_dir, bots(server.url, lookup=None, trust_202=True)) as ledger:
        assert (await book(answer(ledger), FRIDAY)).status is Status.SUCCEEDED


@pytest.mark.parametrize(
    ("script", "places"),
    [
        (lambda: [reply(202, Location="/bookings/7"), (404, {})], ["/bookings/7"] * 2),
        (lambda: [reply(303, Location="done?n=7")], ["/done?n=7"]),
        (
            lambda: [reply(202, Location="/jobs/1"), (200, {"id": 1}), reply(303, Location="/bookings/7")],
            ["/jobs/1", "/jobs/1", "/bookings/7"],
        ),
    ],
    ids=["the record's own address", "see other", "a job that points to its result"],
)
async def test_a_location_is_followed_to_the_record(server, data_dir, script, places):
    server.answers, server.usual = script(), (200, RECORD)
    create = {"url": f"{server.url}/bookings", "headers": {"X-Key": "k"}, "body": {"day": "{day}", "part": "{part}"}}
    async with Ledger(data_dir, bots(server.url, create=create, lookup=None)) as ledger:
        action = await book(answer(ledger), FRIDAY)
    assert (action.status, action.record_id) == (Status.SUCCEEDED, "7")
    assert asked(server)[1:] == [f"GET {place}" for place in places]
    assert {request.headers["X-Key"] for request in server.requests} == {"k"}


@pytest.mark.parametrize(
    ("status", "place", "found"),
    [
        (202, "/jobs/7", RECORD),
        (202, "/bookings/7", RECORD | {"state": "IN_PROGRESS"}),
        (303, "/bookings/7", RECORD | SATURDAY),
        (303, "/login", {"id": 7}),
    ],
    ids=["a job that repeats the values", "unfinished", "another record", "no record"],
)
async def test_what_only_looks_like_the_record_proves_nothing(server, data_dir, status, place, found):
    server.answers, server.usual = [reply(status, Location=place)], (200, found)
    async with Ledger(data_dir, bots(server.url, lookup=None)) as ledger:
        actions = answer(ledger)
        await actions.submit("book", FRIDAY)
        await until(lambda: len(server.requests) > 3)
        assert actions.all()[0].status is Status.IN_FLIGHT
    async with Ledger(data_dir, bots(server.url, lookup=None)):
        await until(lambda: all_closed(data_dir))
    assert stored(data_dir)[0].status is Status.UNKNOWN


async def test_a_cancel_that_finds_nothing_is_repeated_while_the_record_may_yet_appear(server, data_dir):
    server.answers = [(201, RECORD), (404, {}), (404, {}), (200, RECORD)]
    async with Ledger(data_dir, bots(server.url)) as ledger:
        actions = answer(ledger)
        await book(actions, FRIDAY)
        await actions.cancel("book")
        assert (await actions.settled("book")).status is Status.CANCELLED
    assert asked(server)[1:] == ["DELETE /bookings/7"] * 3
    assert len({request.headers["Idempotency-Key"] for request in server.requests}) == 4


@pytest.mark.parametrize(("earlier", "changes"), [([], {"late_commit_s": 0}), ([(504, {})], {})])
async def test_a_cancels_404_counts_once_it_has_another_explanation(server, data_dir, earlier, changes):
    server.answers = [(201, RECORD), *earlier, (404, {})]
    async with Ledger(data_dir, bots(server.url, lookup=None, **changes)) as ledger:
        actions = answer(ledger)
        await book(actions, FRIDAY)
        await actions.cancel("book")
        assert (await actions.settled("book")).status is Status.CANCELLED
    assert len(server.requests) == 2 + len(earlier)


async def test_a_lookup_may_lag_behind_the_write(server, data_dir):
    server.answers = [(500, {}), (404, {}), (404, {}), (200, RECORD)]
    async with Ledger(data_dir, bots(server.url, lookup_lag_s=60, safe_to_retry=True)) as ledger:
        assert (await book(answer(ledger), FRIDAY)).status is Status.SUCCEEDED
    assert asked(server) == ["POST /bookings", *["GET"] * 3]


async def test_a_request_that_turns_up_after_it_was_called_failed_is_flagged(server, data_dir):
    server.answers = [(500, {}), (404, {}), (201, {"id": 8})]
    async with Ledger(data_dir, bots(server.url)) as ledger:
        actions = answer(ledger)
        assert [(await book(actions, FRIDAY)).status for _ in range(2)] == [Status.FAILED, Status.SUCCEEDED]
        await actions.close()
    later = time.time() + 60
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("gateway.actions.clock.now", lambda: later)
        async with Ledger(data_dir, bots(server.url)):
            await until(lambda: all_closed(data_dir))
    [entry] = stored(data_dir)
    assert (entry.status, entry.record.id) == (Status.UNKNOWN, 8)
    assert entry.flag.endswith("seemed to have failed, but was carried out, on record 7")


async def test_retry_after_is_obeyed_and_a_caller_does_not_wait_for_a_long_one(server, data_dir):
    server.answers = [reply(429, Retry_After="0.3"), (201, RECORD), reply(429, Retry_After="600")]
    async with Ledger(data_dir, bots(server.url, wait_s=500)) as ledger:
        actions, began = answer(ledger), time.monotonic()
        assert (await book(actions, FRIDAY)).status is Status.SUCCEEDED
        assert time.monotonic() - began >= 0.29
        assert (await book(actions, SATURDAY)).flag == "the amend failed: HTTP 429"
        await actions.submit("book", SATURDAY)
        await asyncio.sleep(0.1)
    assert len(server.requests) == 3


@pytest.mark.parametrize(("header", "seconds"), [("120", 120), ("date", 3600), ("soon", 0), ("-5", 0), ("nan", 0)])
async def test_retry_after_in_each_form(server, header, seconds):
    server.answers = [
        reply(429, Retry_After=formatdate(time.time() + 3600, usegmt=True) if header == "date" else header)
    ]
    found = await exchange(Message("GET", server.url, {}, None), 30)
    assert found.retry_after_s == pytest.approx(seconds, rel=0.02)
