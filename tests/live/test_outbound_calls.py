"""Calls that the gateway places to a real phone, where a person or a mailbox answers."""

import asyncio
from contextlib import asynccontextmanager, closing

import aiohttp
import pytest

from gateway.bench.phone import Phone
from gateway.media.channel import RtpChannel
from gateway.media.ports import PortPool
from gateway.server.rtp import follow
from tests.server.pbx import eventually, node
from tests.sip.rig import Rig
from tests.support.servers import events, served, wav
from tests.support.sounds import RATE, caller_says, tone, tone_seconds

GREETING = "This is the Riverside Clinic, about your appointment. Can you come?"
MESSAGE_HZ = 700
BEEP = tone(1000, 0.3)
ANY_PHONE = {"outbound": {"allow": ["sip:201@127.0.0.1:XXXXX"]}}


@asynccontextmanager
async def answered(gateway, bot="bot"):
    invited = asyncio.get_running_loop().create_future()
    agent = await Rig().agent(invited.set_result, codecs=("PCMU",))

    async def place():
        order = {"to": f"sip:201@{agent.address}", "bot": bot}
        async with aiohttp.request("POST", f"http://{gateway.http_address}/calls", json=order) as response:
            assert response.status == 201, await response.text()

    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(place())
        with closing(PortPool("127.0.0.1").open()) as sockets, closing(RtpChannel(sockets, RATE)) as channel:
            follow(session := (await invited).answer(sockets.port), channel)
            with (phone := Phone(session, channel)).ticking():
                yield phone
            session.hang_up()
    await agent.close()


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    """Flows on the real speech models."""
    folder = tmp_path_factory.mktemp("clinic")
    task = {"fields": {"coming": {"type": "yes_no", "ask": "Can you come?"}}, "confirm": False}
    flow = {"type": "flow", "tasks": {"reminder": task | {"say": {"done": "Thank you, {answered_by}."}}}}
    bot = {"greeting": GREETING, "backend": {"dialog": flow}}
    leaves_message = bot | {"voicemail": {"message": wav(folder, "message", tone(MESSAGE_HZ, 1))}}
    with served(folder, {"bot": bot, "leaves_message": leaves_message}, **ANY_PHONE) as running:
        yield running


@pytest.mark.slow
async def test_a_person_who_says_hello_hears_who_calls_and_why(clinic):
    hello, yes = caller_says("Hello?"), caller_says("Yes I can.")
    async with answered(clinic) as phone:
        await phone.wait(0.8)
        await phone.say(hello)
        assert phone.bot_first_heard_at is None
        assert await phone.bot_speaks() and await phone.bot_finishes()
        await phone.say(yes)
        assert await phone.bot_speaks() and await phone.bot_finishes()
    record = await clinic.record(phone)
    greeting, answer, thanks, *_ = (line["text"] for line in record["transcript"])
    assert greeting == GREETING and answer.startswith("Yes") and thanks.startswith("Thank you, human.")
    assert (record["answered_by"], record["fields"]) == ("human", {"coming": True})


@pytest.mark.slow
@pytest.mark.parametrize(
    ("bot", "outcome", "heard_s"), [("leaves_message", "voicemail_left", 1), ("bot", "voicemail_reached", 0)]
)
async def test_a_mailbox_gets_the_message_or_a_hang_up_and_no_dialog(clinic, bot, outcome, heard_s):
    announcement = caller_says("I can't come to the phone so please leave a message after the tone.")
    async with answered(clinic, bot) as phone:
        await phone.say(announcement)
        await phone.say(BEEP)
        assert phone.bot_first_heard_at is None
        await phone.wait(10)
        assert not phone.connected
    record = await clinic.record(phone)
    assert (record["answered_by"], record["outcome"]) == ("machine", outcome)
    assert tone_seconds(phone.heard.samples, MESSAGE_HZ) == pytest.approx(heard_s, abs=0.1)
    assert [event["reply"] for event in events(record, "reply_started")] == ["voicemail"] * heard_s


@pytest.mark.parametrize(("sound", "answered_by"), [(tone(1000, 0), "human"), (BEEP, "machine")])
async def test_a_stream_bot_is_told_who_has_answered(tmp_path, sound, answered_by):
    async with node(tmp_path, bot={"hello_wait_s": 0.6}, **ANY_PHONE) as ours:
        async with answered(ours.gateway) as phone:
            await phone.say(sound)
            bot = await ours.bot()
        await eventually(lambda: bot.received[-1]["event"] == "stop")
        assert (await ours.record(phone.session.call_id))["answered_by"] == answered_by
    assert bot.received[1]["start"]["customParameters"]["answered_by"] == answered_by
    assert answered_by == "human" or not len(bot.audio())
