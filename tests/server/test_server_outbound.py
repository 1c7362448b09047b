import asyncio

import pytest

from tests.server.pbx import node
from tests.sip.wire import OFFER, reply
from tests.support.servers import records

ORDER = {"to": "201", "bot": "bot"}


def dialling(folder, pbx, trunk=(), **top):
    return node(folder, trunk={"server": f"sip:{pbx.address}", **dict(trunk)}, outbound={"allow": ["2XX"]}, **top)


async def test_an_answered_call_reaches_the_bot_with_its_parameters(tmp_path, pbx):
    async with dialling(tmp_path, pbx, {"username": "account", "password": "secret"}) as ours:
        placing = asyncio.create_task(ours.http("/calls", ORDER | {"caller": "+4930", "parameters": {"order": "7"}}))
        await pbx.replies("INVITE", 407, Proxy_Authenticate='Digest realm="pbx", nonce="n"')
        invite = await pbx.replies("INVITE", 200, body=OFFER)
        assert await placing == (201, {"status": "answered", "call_id": invite.call_id})
        assert (invite.uri, invite.from_.uri) == (f"sip:201@{pbx.address}", "sip:+4930@127.0.0.1")
        assert 'username="account"' in invite.headers.get("Proxy-Authorization")
        parameters = (await ours.bot()).received[1]["start"]["customParameters"]
        assert parameters.items() >= {"order": "7", "to_number": "201", "direction": "outbound"}.items()
        await pbx.final("BYE", Call_ID=invite.call_id, From=f"<{invite.uri}>;tag=b", To=invite.headers.get("From"))
        await ours.record(invite.call_id)
        _, record = await ours.http(f"/calls/{invite.call_id}")
    assert record.items() >= {"direction": "outbound", "dialled": "201", "outcome": "remote_bye"}.items()


async def test_a_registered_trunk_calls_from_its_account(tmp_path, pbx):
    async with dialling(tmp_path, pbx, {"username": "account", "register": True}, default_bot="bot") as ours:
        placing = asyncio.create_task(ours.http("/calls", {"to": "201", "caller": "+4930"}))
        invite = await pbx.replies("INVITE", 486)
        await placing
    assert invite.from_.uri == "sip:account@127.0.0.1"
    assert invite.headers.get("P-Asserted-Identity") == "<sip:+4930@127.0.0.1>"


async def test_each_failure_is_named_and_frees_the_line(tmp_path, pbx):
    outcomes = {486: (200, "busy"), 603: (200, "rejected"), 180: (200, "no_answer"), 407: (502, "unauthorized")}
    async with dialling(tmp_path, pbx, max_calls=1) as ours:
        for sip_status, expected in outcomes.items():
            placing = asyncio.create_task(ours.http("/calls", ORDER | {"timeout_s": 0.4 if sip_status == 180 else 5}))
            await pbx.replies("INVITE", sip_status)
            status, answer = await placing
            assert (status, answer["status"]) == expected
            assert (await ours.http(f"/calls/{answer['call_id']}"))[1]["outcome"] == answer["status"]
            if sip_status == 180:
                await pbx.replies("CANCEL", 200)
        assert not any(message["event"] == "start" for bot in ours.bots for message in bot.received)


async def test_a_ringing_call_counts_as_one_and_is_cancelled_at_shutdown(tmp_path, pbx):
    async with dialling(tmp_path, pbx, max_calls=1) as ours:
        placing = asyncio.create_task(ours.http("/calls", ORDER))
        pbx.send(reply(await pbx.expect("INVITE"), 180))
        assert await ours.http("/calls", ORDER) == (503, {"error": "max_calls is reached"})
    await pbx.expect("CANCEL")
    assert (await placing)[1]["status"] == "ended"
    assert [record["outcome"] for record in records(tmp_path)] == ["cancelled"]


async def test_bad_orders_dial_nothing(tmp_path, pbx):
    orders = [
        (ORDER | {"to": "301"}, 403, "outbound.allow"),
        (ORDER | {"to": f"201@{pbx.address}"}, 403, "outbound.allow"),
        (ORDER | {"to": "201\n"}, 403, "outbound.allow"),
        (ORDER | {"bot": "other"}, 400, "one of bot"),
        ({"to": "201"}, 400, "one of bot"),
        (ORDER | {"caller": "1\r\nX: y"}, 400, "caller"),
        (ORDER | {"timeout_s": 0}, 400, "timeout_s"),
        (ORDER | {"too": "201"}, 400, "too"),
        ([], 400, "the body"),
    ]
    async with dialling(tmp_path, pbx) as ours:
        for order, expected, cause in orders:
            status, answer = await ours.http("/calls", order)
            assert status == expected and cause in answer["error"], order
        assert (await ours.http("/calls", data="{", headers={"Content-Type": "application/json"}))[0] == 400
    assert pbx.inbox.empty()


@pytest.mark.parametrize(("allow", "status"), [([], 403), (["2XX"], 400)])
async def test_a_number_needs_a_list_and_a_trunk(tmp_path, allow, status):
    async with node(tmp_path, outbound={"allow": allow}) as ours:
        assert (await ours.http("/calls", ORDER))[0] == status


async def test_audio_can_be_advertised_apart_from_signalling(tmp_path, pbx):
    async with dialling(tmp_path, pbx, media={"advertise": "127.0.0.7"}) as ours:
        placing = asyncio.create_task(ours.http("/calls", ORDER))
        invite = await pbx.replies("INVITE", 486)
        await placing
    assert b"c=IN IP4 127.0.0.7" in invite.body
    assert "127.0.0.1" in invite.headers.get("Contact")


async def test_a_uri_needs_no_trunk(tmp_path, pbx):
    async with node(tmp_path, outbound={"allow": [str(pbx.uri)]}) as ours:
        placing = asyncio.create_task(ours.http("/calls", ORDER | {"to": str(pbx.uri)}))
        await pbx.replies("INVITE", 200, body=OFFER)
        assert (await placing)[0] == 201
