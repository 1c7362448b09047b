"""What a sender of datagrams can and cannot cost."""

import asyncio
import re
import ssl
from contextlib import closing, suppress
from functools import partial
from types import SimpleNamespace

import pytest
import trustme
from hypothesis import given
from hypothesis import strategies as st

from gateway.config import Config
from gateway.config.numbers import closest, index_claims
from gateway.sip import Credentials, Listener, Options, Tls, UserAgent
from gateway.throttle import Budget, DatagramQueue, TimeShare
from gateway.throttle.datagrams import MOST_WAITING
from tests.isolation.turns import steps_of
from tests.media.rtp_rig import Rig
from tests.server.pbx import eventually, node
from tests.sip.rig import LOOPBACK


async def test_a_flood_of_datagrams_is_worked_off_in_order_and_its_excess_dropped():
    queue, handled = DatagramQueue(TimeShare(), asyncio.create_task), []
    for number in range(3 * MOST_WAITING):
        queue.put(partial(handled.append, number), 500)
    at_once = len(handled)
    with steps_of(handled.__len__) as steps:
        await eventually(lambda: len(handled) >= MOST_WAITING + at_once)
    assert 100 <= at_once < 200
    assert set(steps) == {1}
    queue.put(partial(handled.append, "later"), 500)
    await eventually(lambda: handled[-1] == "later")
    assert handled[:-1] == list(range(MOST_WAITING + at_once))


def test_a_long_pause_earns_one_burst_and_no_more(monkeypatch):
    now = [0]
    monkeypatch.setattr("gateway.throttle.budget.time", SimpleNamespace(monotonic=lambda: now[0]))
    budget, granted = Budget(), []
    for now[0] in (60, 60.25, 120):
        granted.append(sum(budget.covers(1) for _ in range(1000)))
    assert granted == [100, 50, 100]


async def test_the_trunk_does_not_wait_behind_a_strangers_flood(tmp_path, pbx, monkeypatch):
    async def no_time_left(_):
        await asyncio.Future()

    async with node(tmp_path, sip={"listen": "127.0.0.1:0", "allow": ["127.0.0.1"]}) as ours:
        monkeypatch.setattr(TimeShare, "wait", no_time_left)
        stranger, _ = await asyncio.get_running_loop().create_datagram_endpoint(
            asyncio.DatagramProtocol, ("127.0.0.2", 0), tuple(ours.gateway.sip_address)
        )
        with closing(stranger):
            for _ in range(2 * MOST_WAITING):
                stranger.sendto(b"OPTIONS sip:bot SIP/2.0\r\n\r\n")
                await asyncio.sleep(0)
        assert (await pbx.calls(ours)).status == 200


@pytest.fixture
async def tls_port(tmp_path):
    """For those who must authenticate."""
    trustme.CA().issue_cert("pbx.test").private_key_and_cert_chain_pem.write_to_path(pem := tmp_path / "own.pem")
    options = Options(tls=Tls(pem), inbound_credentials=[Credentials("desk", "sesame")])
    agent = await UserAgent.open([Listener(LOOPBACK, "tls")], admits=lambda _: False, options=options)
    yield agent.listeners[0].address
    await agent.close()


async def say_hello(streams):
    """Returns for each connection whether the server goes on with the handshake."""
    with suppress(ssl.SSLWantReadError):
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).wrap_bio(ssl.MemoryBIO(), hello := ssl.MemoryBIO()).do_handshake()
    record = hello.read()
    for _, writer in streams:
        writer.write(record)
    answers = [await reader.read(1) for reader, _ in streams]
    for _, writer in streams:
        writer.close()
    return [answer == record[:1] for answer in answers]


async def test_strangers_tls_handshakes_take_turns_and_all_succeed(tls_port):
    assert all(await say_hello([await asyncio.open_connection(*tls_port) for _ in range(20)]))


async def test_hellos_that_were_held_back_to_come_at_once_are_refused(tls_port, monkeypatch):
    monkeypatch.setattr("gateway.throttle.handshakes.INTERVAL_S", 0.001)
    streams = [await asyncio.open_connection(*tls_port) for _ in range(60)]
    await asyncio.sleep(0.5)
    assert 12 <= sum(await say_hello(streams)) < 30


def test_large_rtp_packets_count_as_several_and_the_rest_are_read_later():
    rig = Rig()
    rig.configure()
    rig.tick()
    for _ in range(20):
        rig.peer.speak(b"\x90" * 4000)
    received = []
    for _ in range(3):
        rig.tick()
        received.append(rig.channel.statistics()["received"])
    rig.close()
    assert received == [10, 20, 20]


@given(st.sets(st.text("12X", min_size=1, max_size=3)), st.text("12Xa", max_size=3))
def test_the_index_of_numbers_finds_what_a_search_would(patterns, number):
    fitting = sorted((each.count("X"), each) for each in patterns if re.fullmatch(each.replace("X", "[0-9X]"), number))
    index = index_claims({pattern: [pattern] for pattern in patterns})
    assert closest(index, number) == (fitting[0][1] if fitting else None)


def test_a_copy_with_other_bots_routes_by_their_numbers():
    old, new = (Config.model_validate({"bots": {name: {"numbers": ["1XX"]}}}) for name in ("old", "new"))
    assert (old.bot_for("123"), old.model_copy(update={"bots": new.bots}).bot_for("123")) == ("old", "new")
