import asyncio
import json

import pytest
import trustme

from gateway.bench.phone import DialOptions, dial
from gateway.config.network import Trunk
from gateway.net import Address
from gateway.server.signalling import media_host
from gateway.sip import CallFailed, Uri
from tests.server.pbx import eventually, node
from tests.sip.rig import has_ipv6
from tests.sip.wire import OFFER
from tests.support.servers import ANY_PORT, call, events
from tests.support.sounds import tone

PASSWORD = "correct-horse"


async def speak(bot):
    await bot.play(tone(900, 0.3))


def uri(address, parameters=""):
    return Uri.parse(f"sip:bot@{address}{parameters}")


@pytest.mark.parametrize(("transport", "codec"), [("udp", "PCMA"), ("tcp", "G722"), ("tls", "PCMU")])
async def test_a_call_with_a_password_and_srtp(tmp_path, capsys, transport, codec):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(ca := tmp_path / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(ours := tmp_path / "ours.pem")
    sip = ANY_PORT | {"tcp": "127.0.0.1:0", "tls": ANY_PORT | {"certificate": ours}}
    sip |= {"allow": [], "users": {"ann": PASSWORD}}
    options = DialOptions(user="ann", password=PASSWORD, ca=ca, srtp="required", codecs=[codec])
    async with node(tmp_path, speak, sip=sip, media={"srtp": "required"}) as ours:
        async with dial(uri(ours.gateway.sip_addresses[transport], f";transport={transport}"), 5, options) as phone:
            assert await phone.bot_speaks()
            await phone.wait(0.06)
        record = await ours.record(phone.session.call_id)
    assert record["media"].items() >= {"codec": codec, "srtp": True, "transport": transport, "unauthentic": 0}.items()
    assert record["media"]["received"] > 0
    assert (record["caller"], record["direction"]) == ("ann", "inbound")
    assert PASSWORD not in json.dumps(record) + "".join(capsys.readouterr())


@pytest.mark.parametrize(
    ("top", "options", "status"),
    [
        ({"sip": ANY_PORT | {"allow": "192.0.2.0/24"}}, {}, 403),
        ({"sip": ANY_PORT | {"allow": [], "users": {"ann": PASSWORD}}}, {}, 401),
        ({"sip": ANY_PORT | {"allow": [], "users": {"ann": PASSWORD}}}, {"user": "ann", "password": "no"}, 403),
        ({"media": {"srtp": "required"}}, {}, 488),
        ({"media": {"codecs": "G722"}}, {}, 488),
    ],
)
async def test_refusals(tmp_path, top, options, status):
    async with node(tmp_path, **top) as ours:
        with pytest.raises(CallFailed) as caught:
            async with dial(uri(ours.gateway.sip_address), 5, DialOptions(**options)):
                pass
    assert caught.value.status == status


@pytest.mark.skipif(not has_ipv6(), reason="needs ::1")
async def test_a_call_over_ipv6(tmp_path):
    async with node(tmp_path, speak, sip=ANY_PORT | {"listen": "[::1]:0"}) as ours, call(ours.gateway) as phone:
        assert await phone.bot_speaks()


@pytest.mark.parametrize(
    ("hosts", "server", "expected"),
    [
        (["127.0.0.1", "127.0.0.1"], "127.0.0.1;transport=tcp", "127.0.0.1"),
        (["127.0.0.1"], "pbx.example;transport=tls", "0.0.0.0"),
        (["127.0.0.1", "192.0.2.1"], "pbx.example", "0.0.0.0"),
        (["127.0.0.1", "::1"], "pbx.example", "::"),
    ],
)
def test_rtp_is_bound_wherever_signalling_goes(hosts, server, expected):
    assert media_host([Address(host, 5060) for host in hosts], Trunk(server=server)) == expected


async def test_a_refused_or_ended_call_frees_its_line_and_ports(tmp_path, pbx):
    async with node(tmp_path, max_calls=1, media={"ports": "23456-23457"}) as ours:
        assert (await pbx.calls(ours, OFFER.replace("0 8", "18"), Call_ID="g729")).status == 488
        assert b"m=audio 23456 " in (await pbx.calls(ours)).body
        full = await pbx.calls(ours, Call_ID="second")
        assert (full.status, full.headers.get("Retry-After")) == (503, "5")
        await pbx.final("BYE", To=pbx.to, cseq=2)
        await ours.record()
        assert b"m=audio 23456 " in (await pbx.calls(ours, Call_ID="third")).body


@pytest.mark.parametrize("top", [{"sip": ANY_PORT | {"advertise": "127.0.0.7"}}, {"media": {"advertise": "127.0.0.7"}}])
async def test_the_advertised_host_is_in_the_answer(tmp_path, pbx, top):
    async with node(tmp_path, **top) as ours:
        assert b"c=IN IP4 127.0.0.7" in (await pbx.calls(ours)).body


async def test_a_registered_contact_is_admitted_and_routed_by_to(tmp_path, pbx):
    trunk = {"server": f"sip:{pbx.address}", "username": "account", "password": PASSWORD, "register": True}
    async with node(tmp_path, bot={"numbers": ["+4930XX"]}, sip=ANY_PORT | {"allow": []}, trunk=trunk) as ours:
        await pbx.replies("REGISTER", 401, WWW_Authenticate='Digest realm="pbx", nonce="n"')
        assert 'username="account"' in (await pbx.replies("REGISTER", 200)).headers.get("Authorization")
        assert await ours.gateway.registration.wait()
        contact = "sip:account@127.0.0.1"
        assert (await pbx.calls(ours, uri=contact, To="<sip:+4940@pbx>", Call_ID="stray")).status == 404
        assert (await pbx.calls(ours, uri=contact, To="<sip:+493012@pbx>")).status == 200
        await pbx.final("BYE", To=pbx.to, cseq=2)
        record = await ours.record()
        leaving = asyncio.create_task(pbx.replies("REGISTER", 200))
    assert (record["bot"], record["dialled"]) == ("bot", "+493012")
    assert (await leaving).headers.get("Expires") == "0"


async def test_an_invite_without_sdp_gets_its_codec_from_the_ack(tmp_path, pbx):
    async with node(tmp_path, default_bot="bot") as ours:
        assert b"G722" in (await pbx.calls(ours, "", OFFER.replace("0 8", "8"), uri="sip:7@127.0.0.1")).body
        await ours.bot()
    assert (await ours.record()).items() >= {"outcome": "shutdown", "dialled": "7"}.items()
    assert (await ours.record())["media"]["codec"] == "PCMA"


async def test_a_shutdown_does_not_wait_for_a_missing_ack(tmp_path, pbx):
    async with node(tmp_path) as ours:
        pbx.gateway = ours.gateway.sip_address
        assert (await pbx.final("INVITE")).status == 200
    assert (await ours.record())["outcome"] == "shutdown"


async def test_keys_come_by_rtp_and_by_info(tmp_path, pbx):
    def keys(bot):
        return [message["dtmf"]["digit"] for message in bot.received if message["event"] == "dtmf"]

    async with node(tmp_path) as ours:
        await pbx.calls(ours)
        bot = await ours.bot()
        await pbx.final("INFO", To=pbx.to, cseq=2, body="Signal=5\r\n", Content_Type="application/dtmf-relay")
        assert await eventually(lambda: keys(bot)) == ["5"]
        async with call(ours.gateway) as phone:
            await eventually(lambda: ours.bots[1:])
            phone.channel.send_digits("#")
            assert await eventually(lambda: keys(ours.bots[1])) == ["#"]


async def test_keys_go_out_and_a_peer_without_them_keeps_its_call(tmp_path, pbx):
    async def press(bot):
        await bot.send("dtmf", digits="7")

    async with node(tmp_path, press) as ours:
        await pbx.calls(ours)
        async with call(ours.gateway) as phone:
            assert await eventually(lambda: list(phone.channel.keys)) == ["7"]
        await pbx.final("BYE", To=pbx.to, cseq=2)
        assert (await ours.record())["outcome"] == "remote_bye"


async def test_a_dead_call_ends_but_not_while_on_hold(tmp_path, pbx):
    async with node(tmp_path, media={"timeout_s": 0.2}) as ours:
        await pbx.calls(ours, OFFER + "a=sendonly\r\n")
        await asyncio.sleep(0.5)
        assert ours.gateway.calls
        await pbx.reinvites(2, OFFER)
        await pbx.replies("BYE", 200)
        record = await ours.record()
    assert record["outcome"] == "media_timeout"
    assert events(record, "held") and events(record, "resumed")


async def test_a_live_call_ends_at_its_greatest_length(tmp_path):
    async with node(tmp_path, max_call_s=0.2) as ours, call(ours.gateway) as phone:
        assert await phone.session.ended == "remote_bye"
        assert (await ours.record(phone.session.call_id))["outcome"] == "max_call_s"
