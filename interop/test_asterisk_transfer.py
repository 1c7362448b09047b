"""Attended transfers through Asterisk. The caller is the phone 201, and the person is baresip as 200."""

from contextlib import asynccontextmanager

import pytest

from interop.asterisk import BUSY, PASSWORD, PBX, VERSIONS, asterisk
from interop.baresip import baresip
from interop.support import ATTENDED, BOT_HZ, CALLER_HZ, both_ways, eventually, phone_hears, stream_bots, told
from tests.support.sounds import tone, tone_seconds
from tests.support.voice import tone_voice


@pytest.fixture(params=VERSIONS)
def office(request, tmp_path):
    @asynccontextmanager
    async def with_a_caller(to):
        async with (
            stream_bots(tmp_path, ATTENDED | {"tts": tone_voice()}) as bots,
            asterisk(tmp_path, version=request.param) as pbx,
            baresip(tmp_path, f"<sip:200@{PBX}>;auth_pass={PASSWORD}") as person,
            pbx.dial("100") as phone,
        ):
            await (await bots.call()).send("transfer", to=to)
            yield bots, pbx, phone, person

    return with_a_caller


def outcomes(record):
    return record["outcome"], [transfer["outcome"] for transfer in record["transfers"]]


async def test_a_person_who_accepts_is_joined_to_the_caller(office):
    async with office("200") as (bots, pbx, phone, person):
        ringing = await person.event("CALL_ESTABLISHED")
        await phone.wait(1)
        assert tone_seconds(phone.heard.samples, CALLER_HZ) == 0  # which the person hums
        person.command("sndcode", "1")
        assert outcomes(await bots.record()) == ("transferred", ["accepted"])
        await phone_hears(phone, CALLER_HZ)
        person.echo()
        await phone.say(tone(BOT_HZ, 1))
        await phone_hears(phone, BOT_HZ)
        assert "PJSIP/voicebot" not in await pbx.cli("core show channels concise")
    assert ringing["peeruri"].startswith("sip:201@")


async def test_a_person_who_declines_leaves_the_caller_in_the_same_call(office):
    async with office("200") as (bots, _, phone, person):
        await person.event("CALL_ESTABLISHED")
        await phone.wait(0.5)
        person.command("sndcode", "2")
        await person.event("CALL_CLOSED")
        await eventually(lambda: told(bots.connections[0], "transfer_failed"))
        await both_ways(phone, bots.connections[0])
        phone.session.hang_up()
        assert outcomes(await bots.record()) == ("remote_bye", ["declined"])
    assert len(bots.connections) == 1


async def test_a_busy_person_leaves_the_caller_in_the_same_call(office):
    async with office(BUSY) as (bots, _, phone, _):
        await eventually(lambda: told(bots.connections[0], "transfer_failed"))
        await both_ways(phone, bots.connections[0])
        phone.session.hang_up()
        assert outcomes(await bots.record()) == ("remote_bye", ["busy"])
