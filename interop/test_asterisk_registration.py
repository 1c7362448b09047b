"""Registration and TLS with Asterisk."""

import subprocess
import sys

import pytest

from interop.asterisk import PASSWORD, PBX, PERSON, asterisk, person_accepts
from interop.support import (
    ATTENDED,
    BOT_HZ,
    PERSON_HZ,
    bot_hears,
    both_ways,
    eventually,
    keys,
    phone_hears,
    running,
    stream_bots,
)
from tests.support.sounds import tone
from tests.support.voice import tone_voice

SECRET = "a-trunk-password-for-tests"
AUTH = f"\n[voicebot-auth]\ntype = auth\nusername = voicebot\npassword = {SECRET}\n"
TRUNK = {"server": f"sip:{PBX}", "username": "voicebot", "password": SECRET, "register": True}
OUTBOUND = {"allow": ["2XX"]}


@pytest.fixture
def certificate(tmp_path):
    """Self-signed, and so its own authority. The key is beside it."""
    names = "-subj /CN=pbx -addext subjectAltName=IP:127.0.0.1"
    line = f"openssl req -x509 -newkey rsa:2048 -nodes -days 1 {names} -keyout pbx.key -out pbx.crt"
    subprocess.run(line.split(), cwd=tmp_path, capture_output=True, check=True)
    return tmp_path / "pbx.crt"


def tls_transport(certificate):
    return (
        "\n[tls]\ntype = transport\nprotocol = tls\nbind = 127.0.0.1:5061\nmethod = tlsv1_2\n"
        f"cert_file = {certificate}\npriv_key_file = {certificate.with_suffix('.key')}\n"
    )


async def calls_work(pbx, bots):
    """In, on to a person, and out."""
    await pbx.logs("Endpoint voicebot is now Reachable")
    async with pbx.dial("100") as phone:
        await both_ways(phone, bot := await bots.call(0))
        await bot.send("transfer", to=PERSON)
        await phone_hears(phone, PERSON_HZ)
    await bots.post("/calls", to=PERSON, bot="bot")
    await bot_hears(await bots.call(1), PERSON_HZ)


@pytest.mark.parametrize("transport", ["udp", "tcp"])
async def test_a_registered_gateway_takes_and_places_calls(tmp_path, transport):
    tcp = f"\n[tcp]\ntype = transport\nprotocol = tcp\nbind = {PBX}\n"
    trunk = TRUNK | {"server": f"sip:{PBX};transport={transport}"}
    sip = {"listen": "127.0.0.1:0", "allow": []}  # the registration alone admits Asterisk
    async with asterisk(tmp_path, "register", AUTH + tcp) as pbx:
        async with stream_bots(tmp_path, sip=sip, trunk=trunk, outbound=OUTBOUND) as bots:
            await calls_work(pbx, bots)
        await pbx.logs("Removed contact")


async def test_tls_with_srtp(tmp_path, certificate):
    trunk = TRUNK | {"server": "sip:127.0.0.1:5061;transport=tls"}
    sip = {"listen": "127.0.0.1:0", "allow": [], "tls": {"ca": certificate}}
    async with (
        asterisk(tmp_path, "tls", AUTH + tls_transport(certificate)) as pbx,
        stream_bots(tmp_path, sip=sip, trunk=trunk, media={"srtp": "required"}, outbound=OUTBOUND) as bots,
    ):
        await calls_work(pbx, bots)
        assert "SIP/2.0/TLS" in pbx.log()
        assert "RTP/SAVP" in pbx.log()


async def test_an_attended_transfer_over_tls_with_srtp(tmp_path, certificate):
    trunk = TRUNK | {"server": "sip:127.0.0.1:5061;transport=tls"}
    sip = {"listen": "127.0.0.1:0", "allow": [], "tls": {"ca": certificate}}
    bot = ATTENDED | {"tts": tone_voice()}
    async with (
        asterisk(tmp_path, "tls", AUTH + tls_transport(certificate)) as pbx,
        stream_bots(tmp_path, bot, sip=sip, trunk=trunk, media={"srtp": "required"}) as bots,
    ):
        await pbx.logs("Endpoint voicebot is now Reachable")
        async with pbx.dial("100") as phone:
            await person_accepts(tmp_path, phone, await bots.call())
        assert (await bots.record())["transfers"][0]["outcome"] == "accepted"


async def test_the_registration_is_refreshed(tmp_path):
    brief = "\n[voicebot](+type=aor)\nminimum_expiration = 1\nmaximum_expiration = 4\n"
    async with asterisk(tmp_path, "register", AUTH + brief) as pbx, stream_bots(tmp_path, trunk=TRUNK):
        await eventually(lambda: pbx.log().count(";expires=") >= 3)
        assert pbx.log().count("Added contact") == 1


@pytest.mark.parametrize("pjsip", ["", AUTH.replace(SECRET, "another")], ids=["as shipped", "wrong password"])
async def test_nobody_registers_without_the_password(tmp_path, pjsip):
    async with asterisk(tmp_path, "register", pjsip) as pbx, stream_bots(tmp_path, trunk=TRUNK):
        await pbx.logs("Failed to authenticate" if pjsip else "Error to authenticate")
        assert "Added contact" not in pbx.log()


async def test_a_test_call_goes_through_the_pbx_with_tls_and_srtp(bots, tmp_path, certificate):
    encrypted = "\n[201](+type=endpoint)\nmedia_encryption = sdes\n"
    call = f"-m gateway call sip:100@127.0.0.1:5061;transport=tls --user 201 --password {PASSWORD} --srtp required"
    line = sys.executable, *call.split(), "--ca", certificate, "--dtmf", "7#", "--at", "0.2s"
    async with (
        asterisk(tmp_path, pjsip=tls_transport(certificate) + encrypted),
        running(*line, log=tmp_path / "call.log") as caller,
    ):
        await (bot := await bots.call()).play(tone(BOT_HZ, 0.5))
        await eventually(lambda: keys(bot) == "7#")
        await bot.send("hangup")
        assert await caller.wait() == 0
