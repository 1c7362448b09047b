"""Two gateways behind Kamailio's dispatcher."""

import asyncio
import signal
import socket
from contextlib import asynccontextmanager
from itertools import count

import aiohttp
import pytest

from gateway.sip import CallFailed
from gateway.sip.message import parse
from interop.asterisk import PERSON, asterisk, person_accepts
from interop.kamailio import PROXY, cluster, node
from interop.support import ATTENDED, BOT_HZ, CALLER_HZ, PERSON_HZ, TOKEN, bot_hears, eventually, phone_hears
from tests.sip.wire import OFFER, request
from tests.support.sounds import tone


@asynccontextmanager
async def stream_of_calls(gateways):
    """A new call every 0.4 s, each of which must hear its bot and last until it hangs up. Yields their ids."""
    finished = []

    async def call():
        async with gateways.dial() as phone:
            await phone_hears(phone, BOT_HZ)
            await phone.wait(0.6)
            assert phone.connected
        finished.append(phone.session.call_id)

    async def keep_calling():
        while True:
            calls.create_task(call())
            await asyncio.sleep(0.4)

    async with asyncio.TaskGroup() as calls:
        calling = calls.create_task(keep_calling())
        yield finished
        calling.cancel()


async def more(finished, number):
    wanted = len(finished) + number
    await eventually(lambda: len(finished) >= wanted, 60)


async def test_draining_one_loses_no_call_and_it_is_used_again_when_it_is_back(tmp_path):
    async with cluster(tmp_path) as gateways:
        async with stream_of_calls(gateways) as finished:
            await more(finished, 4)
            async with gateways.dial() as long:
                leaving = await gateways.node_of(long)
                staying = gateways.nodes[1 - leaving.number]
                leaving.process.send_signal(signal.SIGTERM)
                await eventually(lambda: leaving.has_logged("draining"))
                await gateways.sees(staying.number)
                taken = len(leaving.bots)
                await more(finished, 4)
                await long.say(tone(CALLER_HZ, 1))
                await bot_hears(leaving.bot_of(long), CALLER_HZ)
            assert await asyncio.wait_for(leaving.process.wait(), 20) == 0  # so the BYE got through to it
            assert len(leaving.bots) == taken > 1
            async with node(tmp_path, leaving.number) as back:
                await eventually(back.outcomes, 90)
                back.process.send_signal(signal.SIGTERM)
                await back.process.wait()
        expected = dict.fromkeys([*finished, long.session.call_id], "remote_bye")
        await eventually(lambda: len(leaving.outcomes() | staying.outcomes()) >= len(expected))
        assert leaving.outcomes() | staying.outcomes() == expected


async def test_new_calls_are_answered_after_one_is_killed(tmp_path):
    async with cluster(tmp_path) as gateways:
        async with gateways.dial() as doomed:
            dead = await gateways.node_of(doomed)
            alive = gateways.nodes[1 - dead.number]
            dead.process.kill()
            async with stream_of_calls(gateways) as finished:  # every other one is sent to the dead one at first
                await more(finished, 8)
                await gateways.sees(alive.number)
        await eventually(lambda: alive.outcomes() == dict.fromkeys(finished, "remote_bye"))
        alive.process.kill()
        with pytest.raises(CallFailed) as failure:
            async with gateways.dial():
                pass
        assert failure.value.status == 503


async def test_a_503_goes_to_the_next_gateway_and_the_last_one_to_the_caller(tmp_path):
    async with cluster(tmp_path, {"max_calls": 1}) as gateways, gateways.dial() as first:
        full = await gateways.node_of(first)
        other = gateways.nodes[1 - full.number]
        async with gateways.dial():
            pass
        await eventually(other.outcomes)
        async with gateways.dial() as third:  # it is the full one's turn
            assert await gateways.node_of(third) is other
            with pytest.raises(CallFailed) as failure:
                async with gateways.dial():
                    pass
            assert failure.value.status == 503
            await full.bot_of(first).send("hangup")  # a BYE from a gateway, through Kamailio
            await eventually(lambda: not first.connected)


async def test_asterisk_transfers_a_call_and_takes_one_through_it(tmp_path):
    async with (
        cluster(
            tmp_path, outbound={"allow": ["2XX"]}, http={"listen": "127.0.0.1:808${GATEWAY_NODE}", "token": TOKEN}
        ) as gateways,
        asterisk(tmp_path, TRUNK_PORT=str(PROXY[1])) as pbx,
    ):
        await pbx.sees_gateway()
        async with pbx.dial("100") as phone:
            await phone_hears(phone, BOT_HZ)
            [taker] = [node for node in gateways.nodes if node.bots]
            await taker.bots[0].send("transfer", to=PERSON)
            await phone_hears(phone, PERSON_HZ)
        assert list((await eventually(taker.outcomes)).values()) == ["transferred"]
        await pbx.logs("Record-Route: <sip:127.0.0.1:5090;lr")

        order = {"json": {"to": PERSON}, "headers": {"Authorization": f"Bearer {TOKEN}"}}
        async with aiohttp.request("POST", f"http://127.0.0.1:808{taker.number}/calls", **order) as response:
            assert response.status == 201
        await bot_hears(await eventually(lambda: taker.bots[1:] and taker.bots[1]), PERSON_HZ)
        await pbx.cli("channel request hangup all")
        await eventually(lambda: list(taker.outcomes().values()) == ["transferred", "remote_bye"])


async def test_an_attended_transfer_goes_through_it(tmp_path):
    async with cluster(tmp_path, ATTENDED) as gateways, asterisk(tmp_path, TRUNK_PORT=str(PROXY[1])) as pbx:
        await pbx.sees_gateway()
        async with pbx.dial("100") as phone:
            await phone_hears(phone, BOT_HZ)
            [taker] = [node for node in gateways.nodes if node.bots]
            await person_accepts(tmp_path, phone, taker.bots[0])
        assert list((await eventually(taker.outcomes)).values()) == ["transferred"]


async def test_it_relays_for_no_stranger_and_to_nothing_but_a_gateway(tmp_path):
    numbers = count()

    def status(source, method, **fields):
        with socket.socket(type=socket.SOCK_DGRAM) as peer:
            peer.bind((source, 0))
            peer.settimeout(15)
            own, number = "{}:{}".format(*peer.getsockname()), next(numbers)
            via = f"SIP/2.0/UDP {own};branch=z9hG4bK{number}"
            fields |= {"Via": via, "Call_ID": f"call-{number}", "Contact": f"<sip:{own}>", "Max_Forwards": 70}
            peer.sendto(request(method, elsewhere, **fields), PROXY)
            while (found := parse(peer.recv(9000)).status) < 200:
                pass
            return found

    async with cluster(tmp_path) as gateways:
        with socket.socket(type=socket.SOCK_DGRAM) as bystander:
            bystander.bind(("127.0.0.1", 0))
            elsewhere = "sip:100@{}:{}".format(*bystander.getsockname())
            ours, in_dialog = "<sip:{}:{};lr>".format(*PROXY), {"To": "<sip:100@127.0.0.1>;tag=made-up"}
            for expected, source, method, fields in [
                (403, "127.0.0.2", "INVITE", {"body": OFFER}),
                (403, "127.0.0.2", "OPTIONS", {}),
                (403, "127.0.0.2", "BYE", {**in_dialog, "Route": ours}),
                (403, "127.0.0.1", "INVITE", {**in_dialog, "Route": ours}),
                (403, "127.0.0.1", "BYE", {**in_dialog, "Route": f"{ours}, <{elsewhere};lr>"}),
                (481, "127.0.0.1", "BYE", in_dialog),
                (405, "127.0.0.1", "REGISTER", {}),
                (200, "127.0.0.1", "OPTIONS", {}),
                (200, "127.0.0.1", "INVITE", {"body": OFFER, "Route": f"<{elsewhere};lr>"}),  # answered by a gateway
            ]:
                assert await asyncio.to_thread(status, source, method, **fields) == expected, (source, method, fields)
            await eventually(lambda: sum(len(node.bots) for node in gateways.nodes) == 1)
            with pytest.raises(BlockingIOError):
                bystander.recv(9000, socket.MSG_DONTWAIT)
