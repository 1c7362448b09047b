"""What carriers and hosted PBXs send and want, played by a scripted peer."""

import asyncio
import re
from pathlib import Path

import pytest

from gateway.config import load
from gateway.config.network import Trunk
from gateway.server.transfer import refer_target
from gateway.sip import Uri
from tests.server.pbx import node


@pytest.mark.parametrize(
    ("uri", "number"),
    [
        ("sip:+15550199;npdi;rn=+15550000@host;user=phone", "+15550199"),
        ("sip:%2B1-555-0199@host", "+15550199"),
        ("sip:555.0199;phone-context=+1@host;user=phone", "5550199"),
        ("sip:5550199;tgrp=a@host", "5550199"),
        ("tel:+1(555)0199;cpc=ordinary", "+15550199"),
        ("sip:10-1@host", "10-1"),
        ("sip:front-desk;a@host", "front-desk;a"),
    ],
)
def test_a_telephone_number_loses_its_parameters_and_punctuation(uri, number):
    assert Uri.parse(uri).number == number


async def test_a_ported_number_finds_its_bot(tmp_path, pbx):
    async with node(tmp_path, bot={"numbers": ["+15550199"]}, default_bot=None) as ours:
        caller = "<sip:+15550100;cpc=ordinary@host;user=phone>;tag=a"
        assert (await pbx.calls(ours, uri="sip:+15550199;npdi@host;user=phone", From=caller)).status == 200
        (call,) = (await ours.bot()) and ours.gateway.calls
        assert (call.info.dialled, call.info.caller) == ("+15550199", "+15550100")


async def test_the_authentication_id_may_differ_from_the_extension(tmp_path, pbx):
    account = {"username": "150", "auth_username": "a1B2", "password": "secret", "register": True}
    async with node(tmp_path, trunk={"server": f"sip:{pbx.address}", **account}):
        await pbx.replies("REGISTER", 407, Proxy_Authenticate='Digest realm="3CXPhoneSystem", nonce="n"')
        register = await pbx.replies("REGISTER", 403)
    assert register.to.uri == "sip:150@127.0.0.1"
    assert 'username="a1B2"' in register.headers.get("Proxy-Authorization")


async def test_the_number_to_show_may_be_a_preferred_identity(tmp_path, pbx):
    trunk = {"server": f"sip:{pbx.address}", "identity_header": "P-Preferred-Identity"}
    async with node(tmp_path, trunk=trunk, outbound={"allow": ["201"]}) as ours:
        placing = asyncio.create_task(ours.http("/calls", {"to": "201", "bot": "bot", "caller": "4930"}))
        headers = (await pbx.replies("INVITE", 486)).headers
        await placing
    assert (headers.get("P-Preferred-Identity"), headers.get("P-Asserted-Identity")) == ("<sip:4930@127.0.0.1>", "")


@pytest.mark.parametrize(
    ("form", "to", "target"),
    [
        ("auto", "+15550199", "sip:+15550199@carrier.example"),
        ("auto", "0305550199", "sip:0305550199@carrier.example"),
        ("auto", "200", "sip:200@172.18.0.9:5060"),
        ("peer", "+15550199", "sip:+15550199@172.18.0.9:5060"),
        ("server", "200", "sip:200@carrier.example"),
        ("tel", "+15550199", "tel:+15550199"),
        ("tel", "sip:desk@pbx.example", "sip:desk@pbx.example"),
    ],
)
def test_a_transfer_names_a_number_as_the_trunk_wants_it(form, to, target):
    trunk = Trunk(server="sip:carrier.example", refer_to=form)
    assert str(refer_target(to, Uri.parse("sip:172.18.0.9:5060;transport=udp"), trunk)) == target


def test_the_documented_settings_load(tmp_path, monkeypatch):
    monkeypatch.setenv("TRUNK_PASSWORD", "for-this-test")
    page = (Path(__file__).parents[2] / "docs/carriers.md").read_text(encoding="utf-8")
    configs = []
    for block in re.findall(r"```yaml\n(.*?)```", page, flags=re.S):
        (file := tmp_path / "gateway.yaml").write_text(block + "bots: {parrot: {}}\n")
        configs.append(load(file))
    assert [list(config.warnings()) for config in configs] == [[]] * 3
