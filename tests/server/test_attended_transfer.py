"""A scripted PBX brings the caller, and the person is a SIP phone with real audio."""

import asyncio
import socket
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass
from urllib.parse import quote

import pytest

from gateway.audio.g711 import PCMU
from gateway.bench.phone import Phone
from gateway.media.channel import RtpChannel
from gateway.media.ports import PortPool
from gateway.net import Address
from gateway.server.consultation import RING_HZ
from gateway.server.rtp import follow
from gateway.sip import UserAgent
from tests.server.pbx import Node, eventually, node
from tests.server.test_server_handoffs import notifies, transfers
from tests.sip.rig import LOOPBACK
from tests.sip.wire import OFFER
from tests.support.sounds import tone_seconds
from tests.support.voice import BRIEFING_HZ, OFFER_HZ, tone_voice


@dataclass
class Desk:
    ours: Node
    address: Address
    invitations: asyncio.Queue

    async def rings(self):
        return await asyncio.wait_for(self.invitations.get(), 5)

    @asynccontextmanager
    async def answers(self):
        invitation = await self.rings()
        with closing(RtpChannel(PortPool(LOOPBACK.host).open())) as channel:
            follow(session := invitation.answer(channel.port), channel)
            with (phone := Phone(session, channel)).ticking():
                yield phone

    async def bot_has_the_call_back(self, pbx):
        """Returns the transfer's outcome in the record."""
        bot = await self.ours.bot()
        await eventually(lambda: any(message["event"] == "transfer_failed" for message in bot.received))
        await pbx.final("BYE", To=pbx.to, cseq=9)
        record = await self.ours.record()
        assert record["outcome"] == "remote_bye"
        return record["transfers"][0]["outcome"]


@pytest.fixture
def desk(tmp_path, pbx, monkeypatch):
    monkeypatch.setattr("gateway.server.consultation.LEAD_IN_S", 0.1)

    @asynccontextmanager
    async def rung_for_a_caller(offer=OFFER, voice=(), **transfer):
        invitations = asyncio.Queue()
        agent = await UserAgent.open(LOOPBACK, invitations.put_nowait)
        to = f"sip:desk@{agent.address}"
        bot = {"tts": tone_voice(**dict(voice)), "transfer": {"allow": [to], "mode": "attended", **transfer}}
        try:
            async with node(tmp_path, transfers(to), bot) as ours:
                await pbx.calls(ours, offer)
                yield Desk(ours, agent.address, invitations)
        finally:
            await agent.close()

    return rung_for_a_caller


def hears(phone, hz):
    return phone.until(lambda: tone_seconds(phone.heard.samples, hz) >= 0.2, 5)


async def hung_up_on(phone):
    return await asyncio.wait_for(phone.session.ended, 5) == "remote_bye"


async def test_the_person_is_briefed_and_their_call_replaces_ours_once_they_accept(desk, pbx):
    async with desk() as desk, desk.answers() as person:
        assert await hears(person, BRIEFING_HZ)
        assert await hears(person, OFFER_HZ)
        assert (await desk.ours.http(f"/handoffs/{person.session.call_id}"))[1]["call_id"] == "call-1"
        assert pbx.inbox.empty()
        person.channel.send_digits("51")
        refer = await pbx.replies("REFER", 202)
        theirs = person.session.dialog.id
        replaces = f"{theirs.call_id};to-tag={theirs.local_tag};from-tag={theirs.remote_tag}"
        target, _, escaped = refer.headers.get("Refer-To").strip("<>").partition("?Replaces=")
        assert target.endswith(f"{desk.address}")
        assert escaped == quote(replaces, safe="")
        assert person.connected
        await notifies(pbx, 200)
        await pbx.replies("BYE", 200)
        assert await hung_up_on(person)
        record = await desk.ours.record()
    (transfer,) = record["transfers"]
    assert (record["outcome"], transfer["mode"], transfer["outcome"]) == ("transferred", "attended", "accepted")


async def test_the_key_2_declines(desk, pbx):
    async with desk() as desk, desk.answers() as person:
        await person.wait(0.1)
        person.channel.send_digits("2")
        assert await hung_up_on(person)
        assert await desk.bot_has_the_call_back(pbx) == "declined"


async def test_hanging_up_declines(desk, pbx):
    async with desk() as desk, desk.answers() as person:
        await person.wait(0.1)
        person.session.hang_up()
        assert await desk.bot_has_the_call_back(pbx) == "declined"


async def test_a_mailbox_answers_but_does_not_get_the_caller(desk, pbx, monkeypatch):
    monkeypatch.setattr("gateway.server.consultation.PAUSE_S", 0)
    monkeypatch.setattr("gateway.server.consultation.READINGS", 1)
    async with desk() as desk, desk.answers() as mailbox:
        assert await hung_up_on(mailbox)
        assert await desk.bot_has_the_call_back(pbx) == "no_answer"


@pytest.mark.parametrize(("status", "outcome"), [(486, "busy"), (404, "failed"), (None, "no_answer")])
async def test_a_person_who_is_not_reached(desk, pbx, status, outcome):
    async with desk(timeout_s=0.3) as desk:
        invitation = await desk.rings()
        invitation.reject(status) if status else invitation.ring()
        assert await desk.bot_has_the_call_back(pbx) == outcome


async def test_a_pbx_that_cannot_join_the_calls_leaves_the_caller_with_the_bot(desk, pbx):
    async with desk() as desk, desk.answers() as person:
        await person.wait(0.1)
        person.channel.send_digits("1")
        await pbx.replies("REFER", 405)
        assert await hung_up_on(person)
        assert await desk.bot_has_the_call_back(pbx) == "failed"


async def test_the_caller_hears_it_ring_and_it_stops_ringing_when_they_hang_up(desk, pbx):
    with socket.socket(type=socket.SOCK_DGRAM) as ear:
        ear.bind(LOOPBACK)
        ear.setblocking(False)
        async with desk(OFFER.replace("4000", str(ear.getsockname()[1]))) as desk:
            (invitation := await desk.rings()).ring()
            heard = b""
            async with asyncio.timeout(5):
                while len(heard) < 800 or tone_seconds(PCMU.decode(heard), RING_HZ) < 0.2:
                    heard += (await asyncio.get_running_loop().sock_recv(ear, 2000))[12:]
            await pbx.final("BYE", To=pbx.to, cseq=2)
            await asyncio.wait_for(invitation.cancelled, 5)
            record = await desk.ours.record()
    assert (record["outcome"], record["transfers"][0]["outcome"]) == ("remote_bye", "abandoned")


async def test_a_caller_who_leaves_during_the_briefing_ends_the_persons_call(desk, pbx):
    async with desk() as desk, desk.answers() as person:
        await person.wait(0.1)
        await pbx.final("BYE", To=pbx.to, cseq=2)
        assert await hung_up_on(person)
        assert (await desk.ours.record())["transfers"][0]["outcome"] == "abandoned"


async def test_a_voice_that_fails_costs_the_details_but_not_the_question(desk):
    async with desk(voice={"fails_on": "alice"}) as desk, desk.answers() as person:
        assert await hears(person, OFFER_HZ)
        assert tone_seconds(person.heard.samples, BRIEFING_HZ) == 0
