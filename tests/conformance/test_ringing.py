"""The backend connects while the call rings. A scripted PBX sees each SIP message."""

import asyncio
from contextlib import asynccontextmanager

import pytest

from gateway.sip.message import Response
from tests.conformance.handshake_server import handshake_server
from tests.server.pbx import Node, eventually, scripted_pbx
from tests.sip.wire import OFFER, reply
from tests.support.servers import stream_gateway


@asynccontextmanager
async def ringing(folder, timeout_s=60, **bot):
    async with handshake_server(is_open=False) as server, scripted_pbx() as pbx:
        top = {"max_calls": 1, "trunk": {"server": f"sip:{pbx.address}"}, "outbound": {"allow": ["2XX"]}}
        async with stream_gateway(folder, server.url, {"timeout_s": timeout_s}, top, **{"ring_s": 60} | bot) as gateway:
            pbx.gateway = gateway.sip_address
            yield server, pbx, Node(gateway, [])


async def status(pbx, call_id="call-1"):
    """Of the next answer to that INVITE."""
    while True:
        found = await pbx.next()
        is_answer = isinstance(found, Response) and found.status > 100
        if is_answer and (found.cseq.method, found.call_id) == ("INVITE", call_id):
            return found.status


async def test_it_rings_until_the_bot_is_there_and_only_then_starts_it(tmp_path):
    async with ringing(tmp_path, sip_headers=["X-Account", "X-Absent"]) as (server, pbx, _):
        pbx.request("INVITE", body=OFFER, x_account="A-17", X_Other="private")
        assert await status(pbx) == 180
        await eventually(lambda: server.tries)
        server.open.set()
        assert await status(pbx) == 200
        await eventually(lambda: "start" in server.events())
    assert server.events()[:2] == ["connected", "start"]
    told = server.received[1]["start"]["customParameters"]
    assert told.items() >= {"from_number": "alice", "to_number": "bot", "X-Account": "A-17"}.items()
    assert not told.keys() & {"X-Other", "X-Absent"}


async def test_after_ring_s_it_is_answered_and_the_bot_catches_up(tmp_path):
    async with ringing(tmp_path, ring_s=0.5) as (server, pbx, _):
        pbx.request("INVITE", body=OFFER)
        assert [await status(pbx), await status(pbx)] == [180, 200]
        await asyncio.sleep(0.3)
        server.open.set()
        await eventually(lambda: "media" in server.events())
    assert server.events()[:3] == ["connected", "start", "media"]
    assert server.received[2]["media"]["chunk"] == "1"


async def test_with_ring_s_0_it_is_answered_at_once(tmp_path):
    async with ringing(tmp_path, ring_s=0) as (_, pbx, _):
        pbx.request("INVITE", body=OFFER)
        assert await status(pbx) == 200


async def test_a_cancel_frees_the_line_and_the_connection(tmp_path):
    async with ringing(tmp_path) as (server, pbx, node):
        pbx.request("INVITE", branch="one", body=OFFER)
        assert await status(pbx) == 180
        await eventually(lambda: server.tries)
        pbx.request("INVITE", body=OFFER, Call_ID="call-2")
        assert await status(pbx, "call-2") == 503  # a ringing call has its place
        pbx.request("CANCEL", branch="one")
        assert await status(pbx) == 487
        await eventually(lambda: server.request.transport is None)
        pbx.request("INVITE", body=OFFER, Call_ID="call-3")
        assert await status(pbx, "call-3") == 180
        assert not node.gateway.calls


async def rung(server, pbx, node):
    server.open.set()
    placing = asyncio.create_task(node.http("/calls", {"to": "201", "bot": "bot"}))
    invite = await pbx.replies("INVITE", 180)
    await eventually(server.events)
    return placing, invite


async def test_an_outbound_call_that_is_refused_closes_a_bot_that_never_started(tmp_path):
    async with ringing(tmp_path) as (server, pbx, node):
        placing, invite = await rung(server, pbx, node)
        pbx.send(reply(invite, 486))
        assert (await placing)[1]["status"] == "busy"
        await eventually(lambda: server.closed)
    assert server.events() == ["connected"]


@pytest.mark.slow
@pytest.mark.parametrize("pinger", ["gateway", "bot"])
async def test_the_connection_outlives_a_long_ringing(tmp_path, pinger):
    async with ringing(tmp_path, timeout_s=1 if pinger == "gateway" else 60) as (server, pbx, node):
        server.ping_s = 2 if pinger == "bot" else None
        placing, invite = await rung(server, pbx, node)
        await asyncio.sleep(4.5)
        assert (server.events(), server.closed) == (["connected"], 0)
        pbx.send(reply(invite, 200, body=OFFER, Contact=f"<{pbx.uri}>"))
        assert (await placing)[0] == 201
        await eventually(lambda: "media" in server.events())
