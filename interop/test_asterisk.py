"""Calls through Asterisk's static trunk."""

import asyncio
import re

import pytest

from interop.asterisk import BUSY, PASSWORD, PBX, PERSON, RINGS, asterisk
from interop.baresip import baresip
from interop.support import (
    BOT_HZ,
    CALLER_HZ,
    GATEWAY,
    PERSON_HZ,
    ROOT,
    bot_hears,
    both_ways,
    eventually,
    keys,
    phone_hears,
    stream_bots,
    told,
)
from tests.support.servers import events
from tests.support.sounds import tone, tone_seconds


def softphone(folder, user):
    return baresip(folder, f"<sip:{user}@{PBX}>;auth_pass={PASSWORD}")


def call_id(bot):
    return told(bot, "start")[0]["customParameters"]["sip_call_id"]


@pytest.mark.parametrize("codec", ["PCMU", "PCMA", "G722"])
async def test_audio_goes_both_ways(tmp_path, codec):
    async with stream_bots(tmp_path, media={"codecs": [codec]}) as bots, asterisk(tmp_path) as pbx:
        async with pbx.dial("100", codecs=("PCMU",)) as phone:  # so Asterisk's own codecs do the converting
            await both_ways(phone, await bots.call())
        record = await bots.record()
    assert (record["media"]["codec"], record["caller"], record["outcome"]) == (codec, "201", "remote_bye")


async def test_a_hold_keeps_the_reply_for_later(bots, pbx, tmp_path):
    async with softphone(tmp_path, "201") as phone:
        phone.command("dial", "100")
        await bot_hears(bot := await bots.call(), CALLER_HZ)
        phone.command("hold")
        await eventually(lambda: told(bot, "hold"))
        await bot.play(tone(BOT_HZ, 1.5))
        await bot.send("mark", name="played")
        await asyncio.sleep(2.2)
        assert not told(bot, "mark")
        phone.command("resume")
        await eventually(lambda: len(told(bot, "hold")) == 2)
        phone.echo()
        await bot_hears(bot, BOT_HZ)
        await eventually(lambda: told(bot, "mark"))
    assert told(bot, "hold") == [{"on": True}, {"on": False}]


async def test_keys_reach_the_bot(bots, pbx, tmp_path):
    async with softphone(tmp_path, "201") as phone:
        phone.command("dial", "100")
        await bot_hears(bot := await bots.call(), CALLER_HZ)
        phone.command("sndcode", "1199#")
        await eventually(lambda: "#" in keys(bot))
    assert keys(bot) == "1199#"


async def test_keys_that_asterisk_plays_as_tones_reach_the_bot_as_keys(bots, tmp_path):
    inband = "\n[voicebot](+type=endpoint)\ndtmf_mode = inband\n"
    async with asterisk(tmp_path, pjsip=inband) as pbx, pbx.dial("100") as phone:
        await both_ways(phone, bot := await bots.call())
        phone.channel.send_digits("1,1,9,#")
        await eventually(lambda: "#" in keys(bot))
    assert keys(bot) == "119#"
    assert tone_seconds(bot.audio(), 1209) == 0


async def test_the_documented_dialplan_dials_out_through_the_pbxs_route(tmp_path):
    documented = re.search(r"\[from-voicebot\]\(\+\)[^`]+", (ROOT / "docs/deploy.md").read_text())[0]
    route = "[from-internal](+)\nexten => _0X.,1,Log(NOTICE,route ${EXTEN} ${CALLERID(num)})\n same => n,Busy()\n"
    async with (
        stream_bots(tmp_path, outbound={"allow": ["+49XXXXXXXXX"]}) as bots,
        asterisk(tmp_path, extensions=documented + route) as pbx,
    ):
        assert (await bots.post("/calls", to="+49305550199"))[1]["status"] == "busy"
        await pbx.logs("route 0305550199 +4930123450")
        assert (await bots.post("/calls", to="+49900555019"))[1]["status"] == "rejected"


async def test_the_bot_presses_keys(bots, pbx, tmp_path):
    async with softphone(tmp_path, "201") as phone:
        phone.command("dial", "100")
        await bot_hears(bot := await bots.call(), CALLER_HZ)
        await bot.send("dtmf", digits="44*")
        assert [(await phone.event("CALL_DTMF_START"))["param"] for _ in range(3)] == list("44*")


async def test_a_transfer_reaches_a_person_with_the_handoff_id(bots, pbx):
    async with pbx.dial("100") as phone:
        await (bot := await bots.call()).send("transfer", to=PERSON)
        await phone_hears(phone, PERSON_HZ)
        record = await bots.record()
    assert (record["outcome"], record["transfers"][0]["outcome"]) == ("transferred", "unconfirmed")
    await pbx.logs(f"person takes handoff <{call_id(bot)}> from <>")  # a stream bot has no field to show


async def test_the_bot_keeps_a_call_whose_transfer_is_refused(bots, pbx):
    async with pbx.dial("100") as phone:
        await (bot := await bots.call()).send("transfer", to="999")
        await eventually(lambda: told(bot, "transfer_failed"))
        await both_ways(phone, bot)
    assert events(await bots.record(), "transfer_failed")


async def test_a_transfer_to_a_busy_person_returns_to_the_bot_once(bots, pbx):
    async with pbx.dial("100") as phone:
        await (await bots.call(0)).send("transfer", to=BUSY)
        await both_ways(phone, again := await bots.call(1))
        await again.send("transfer", to=BUSY)
        await phone.until(lambda: not phone.connected, 15)
        assert not phone.connected
    assert len(bots.connections) == 2


async def test_an_outbound_call_is_answered_and_can_be_transferred(bots, pbx, tmp_path):
    async with softphone(tmp_path, "201") as phone:
        status, answer = await bots.post("/calls", to="201", bot="bot")
        assert (status, answer["status"]) == (201, "answered")
        await bot_hears(bot := await bots.call(), CALLER_HZ)
        phone.echo()
        await bot.play(tone(BOT_HZ, 1))
        await bot_hears(bot, BOT_HZ)
        await bot.send("transfer", to=PERSON)
        await pbx.logs(f"person takes handoff <{call_id(bot)}>")
    assert (await bots.record())["outcome"] == "transferred"


@pytest.mark.parametrize(("number", "result"), [(BUSY, "busy"), (RINGS, "no_answer"), ("299", "rejected")])
async def test_an_outbound_call_that_fails_says_why(bots, pbx, number, result):
    _, answer = await bots.post("/calls", to=number, bot="bot", timeout_s=2)
    assert answer["status"] == result
    assert not any(message["event"] == "start" for bot in bots.connections for message in bot.received)


async def test_a_full_gateway_sends_the_caller_to_the_fallback(tmp_path):
    async with (
        stream_bots(tmp_path, max_calls=1) as bots,
        asterisk(tmp_path) as pbx,
        softphone(tmp_path, "200"),
        pbx.dial("100"),
        pbx.dial("100") as second,
    ):
        await phone_hears(second, CALLER_HZ)
        assert len(bots.connections) == 1
        await pbx.logs("did not take the call: CONGESTION")


@pytest.mark.parametrize(("noticed", "status"), [(False, "NOANSWER"), (True, "CHANUNAVAIL")])
async def test_a_dead_gateway_sends_the_caller_to_the_fallback(tmp_path, noticed, status):
    unnoticed = "" if noticed else "\n[voicebot](+type=aor)\nqualify_frequency = 0\n"
    async with asterisk(tmp_path, pjsip=unnoticed) as pbx, softphone(tmp_path, "200"):
        if noticed:
            await pbx.sees_gateway(reachable=False)
        async with pbx.dial("100") as phone:
            await phone_hears(phone, CALLER_HZ)
        await pbx.logs(f"did not take the call: {status}")


async def test_asterisk_answers_the_gateways_challenge(tmp_path):
    account = f"\n[to-gateway]\ntype = auth\nusername = pbx\npassword = {PASSWORD}\n"
    pjsip = f"{account}\n[voicebot](+type=endpoint)\noutbound_auth = to-gateway\n"
    sip = {"listen": GATEWAY, "allow": [], "users": {"pbx": PASSWORD}}
    async with stream_bots(tmp_path, sip=sip) as bots, asterisk(tmp_path, pjsip=pjsip) as pbx, pbx.dial("100") as phone:
        await both_ways(phone, await bots.call())
        assert 'Authorization: Digest username="pbx"' in pbx.log()


async def test_direct_media_keeps_audio_both_ways(bots, tmp_path):
    direct = "".join(f"\n[{name}](+type=endpoint)\ndirect_media = yes\n" for name in ("voicebot", "201"))
    async with asterisk(tmp_path, pjsip=direct) as pbx, pbx.dial("100") as phone:
        assert await phone.until(lambda: phone.session.media.remote.port >= 20002, 15)  # one of the gateway's own
        await both_ways(phone, await bots.call())
