"""Every outbound call has one result, and a key rings once."""

import asyncio
import signal

import aiohttp
import pytest

from gateway.records.attempts import FILE_NAME
from tests.actions.conftest import server  # noqa: F401
from tests.actions.rig import bodies
from tests.server.pbx import eventually, node
from tests.sip.wire import OFFER
from tests.support.servers import records, served, wav
from tests.support.sounds import tone

NUMBER = "0301234567"
ORDER = {"to": NUMBER, "bot": "bot", "parameters": {"appointment": "0017"}}
KEY = {"Idempotency-Key": "reminder/17"}
LOOK_UP = "/attempts/reminder%2F17"


def to(pbx):
    return {"trunk": {"server": f"sip:{pbx.address}"}, "outbound": {"allow": ["030XXXXXXX"]}}


async def placed(ours, pbx, sip_status, **fields):
    placing = asyncio.create_task(ours.http("/calls", ORDER, headers=KEY))
    await pbx.replies("INVITE", sip_status, **fields)
    return await placing


def invites(pbx):
    waiting = [pbx.inbox.get_nowait() for _ in range(pbx.inbox.qsize())]
    return sum(message.startswith(b"INVITE") for message in waiting)


@pytest.mark.parametrize(("sip_status", "outcome"), [(486, "busy"), (480, "no_answer"), (503, "unreachable")])
async def test_a_failed_call_has_a_record_and_a_webhook(tmp_path, pbx, server, sip_status, outcome):  # noqa: F811
    async with node(tmp_path, bot={"webhook": {"url": server.url, "secret": "s"}}, **to(pbx)) as ours:
        _, answer = await placed(ours, pbx, sip_status)
        await eventually(lambda: server.requests)
    expected = {"call_id": answer["call_id"], "outcome": outcome, "sip_status": sip_status, "caller": NUMBER}
    [record], [body] = records(tmp_path), bodies(server)
    assert body["event"] == "call_ended"
    for result in (record, body):
        assert result.items() >= (expected | {"parameters": ORDER["parameters"], "answered_by": None}).items()


async def test_a_key_rings_once_while_it_rings_while_it_talks_and_after_a_restart(tmp_path, pbx):
    async with node(tmp_path, **to(pbx)) as ours:
        assert (await ours.http(LOOK_UP))[0] == 404
        placing = asyncio.gather(*(ours.http("/calls", ORDER, headers=KEY) for _ in range(3)))
        await eventually(pbx.inbox.qsize)
        assert await ours.http(LOOK_UP) == (200, {"status": "ringing", "ended": False})
        invite = await pbx.replies("INVITE", 200, body=OFFER)
        answer = {"status": "answered", "call_id": invite.call_id}
        assert [*await placing, await ours.http("/calls", ORDER, headers=KEY)] == [(201, answer)] * 4
        assert await ours.http(LOOK_UP) == (200, answer | {"ended": False})
    async with node(tmp_path, **to(pbx)) as ours:
        assert await ours.http("/calls", ORDER, headers={"Idempotency-Key": '"reminder/17"'}) == (201, answer)
        _, found = await ours.http(LOOK_UP)
    assert found["ended"] and found["record"]["outcome"] == "shutdown"
    assert not invites(pbx) and len(records(tmp_path)) == 1


async def test_a_failure_is_repeated_and_the_key_fits_no_other_call(tmp_path, pbx):
    async with node(tmp_path, **to(pbx)) as ours:
        first = await placed(ours, pbx, 486)
        assert await ours.http("/calls", ORDER, headers=KEY) == first
        assert (await ours.http("/calls", ORDER | {"to": "0307654321"}, headers=KEY))[0] == 422
    assert not invites(pbx)
    assert NUMBER.encode() not in (tmp_path / FILE_NAME).read_bytes()


async def test_a_refusal_does_not_use_up_the_key(tmp_path, pbx):
    async with node(tmp_path, **to(pbx)) as ours:
        assert (await ours.http("/calls", ORDER | {"to": "1"}, headers=KEY))[0] == 403
        for key in ("", "k" * 256):
            assert (await ours.http("/calls", ORDER, headers={"Idempotency-Key": key}))[0] == 400
        assert (await placed(ours, pbx, 486))[1]["status"] == "busy"
    assert len(records(tmp_path)) == 1


async def test_a_key_that_cannot_be_stored_rings_nobody_but_a_call_without_one_goes_out(tmp_path, pbx):
    async with node(tmp_path, **to(pbx)) as ours:
        (tmp_path / FILE_NAME).mkdir()
        assert (await ours.http("/calls", ORDER, headers=KEY))[0] == 503
        assert not invites(pbx)
        placing = asyncio.create_task(ours.http("/calls", ORDER))
        await pbx.replies("INVITE", 486)
        assert (await placing)[1]["status"] == "busy"


@pytest.mark.slow
async def test_a_call_that_a_crash_cuts_off_is_reported_and_not_placed_again(tmp_path, pbx, server):  # noqa: F811
    bot = {"backend": {"type": "stream", "url": "ws://127.0.0.1:9/"}, "apology": wav(tmp_path, "sorry", tone(500, 1))}
    bot["webhook"] = {"url": server.url, "secret": "s"}

    async def post(gateway):
        async with aiohttp.request("POST", f"http://{gateway.http_address}/calls", json=ORDER, headers=KEY) as response:
            return response.status, await response.json()

    with served(tmp_path, {"bot": bot}, **to(pbx)) as gateway:
        placing = asyncio.create_task(post(gateway))
        invite = await pbx.replies("INVITE", 180)
        gateway.process.send_signal(signal.SIGKILL)
        with pytest.raises(aiohttp.ClientError):
            await placing
    invites(pbx)
    for _ in range(2):
        with served(tmp_path, {"bot": bot}, **to(pbx)) as gateway:
            status, answer = await post(gateway)
            await eventually(lambda: server.requests)
        assert (status, answer["status"], answer["call_id"]) == (200, "unfinished", invite.call_id)
    [record] = records(tmp_path / "data")
    assert (record["outcome"], record["parameters"]) == ("unfinished", ORDER["parameters"])
    assert {request.headers["Webhook-Id"] for request in server.requests} == {invite.call_id}
    assert not invites(pbx)
