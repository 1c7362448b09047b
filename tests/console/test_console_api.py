import asyncio
import json
import re
import socket
import subprocess
import sys

import aiohttp
import pytest
from aioice import stun

from gateway.config import ConfigError, load
from gateway.net import Address
from gateway.server.console import Console
from gateway.server.console.live import KEPT_LEVELS, Viewer
from tests.console.rig import OFFER, call_path, rig
from tests.support.servers import ANY_PORT, call, events
from tests.support.sounds import tone
from tests.support.waiting import until

TOKEN = {"Authorization": "Bearer sesame-sesame"}
GUARDED = ANY_PORT | {"token": "sesame-sesame"}
DATA = ["/console/api/bots", "/console/api/calls", *(call_path("1", rest) for rest in ("", "/live", "/audio"))]
PAGE = ["/", "/console/page/main.js"]


async def test_only_the_pages_own_files_need_no_token(tmp_path):
    async with rig(tmp_path, http=GUARDED) as ours:
        for path in (*DATA, call_path("1", "/pauses/1/case"), "/console/page/%2E%2E/api/bots"):
            assert (await ours.http(path))[0] == 401
        assert (await ours.offer())[0] == 401
        assert (await ours.http("/console/api/bots", headers=TOKEN))[0] == 200
        assert (await ours.http("/console/page/..%2Fapi.py", headers=TOKEN))[0] == 404
        for path in PAGE:
            async with ours.request("GET", path) as response:
                assert response.status == 200
                assert "default-src 'none'" in response.headers["Content-Security-Policy"]


@pytest.mark.parametrize("http", [ANY_PORT, GUARDED])
async def test_other_origins_and_names_are_refused(tmp_path, http):
    async with rig(tmp_path, http=http) as ours:
        own = ours.url.rstrip("/")
        strangers = [
            *({"Origin": origin} for origin in ("http://page.example", "null", "http://127.0.0.1:1", f"{own}0")),
            {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "audio"},
            {"Origin": "http://page.example", "Upgrade": "websocket", "Connection": "Upgrade"},
            {"Host": "page.example", "Origin": "http://page.example", "Sec-Fetch-Site": "same-origin"},
            {"Host": "localhost:x"},
        ]
        for headers in strangers:
            for path in (*PAGE, *DATA):
                assert (await ours.http(path, headers=TOKEN | headers))[0] == 403, (path, headers)
        assert (await ours.http("/calls", {"to": "1"}, headers=TOKEN | strangers[0]))[1]["error"].count("origin")
        assert (await ours.http("/console/api/bots", headers=TOKEN | {"Origin": own}))[0] == 200
        assert (await ours.http("/", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}))[0] == 200


async def test_a_deployment_names_its_hosts(tmp_path):
    async with rig(tmp_path, http=GUARDED, console={"hosts": ["Bots.example"]}) as ours:
        proxied = TOKEN | {"Host": "bots.example", "Origin": "https://bots.example"}
        assert (await ours.http("/console/api/bots", headers=proxied))[0] == 200
        other = TOKEN | {"Host": "other.example"}
        assert "console.hosts" in (await ours.http("/console/api/bots", headers=other))[1]["error"]
        assert (await ours.http("/calls/1", headers=other))[0] == 404


async def test_it_can_be_switched_off(tmp_path):
    async with rig(tmp_path) as ours:
        console = Console(ours.gateway.board, ours.gateway.records)
        assert console.url(Address("::", 80)) == "http://[::1]:80/"
    async with rig(tmp_path, console={"enabled": False}) as ours:
        assert {(await ours.http(path))[0] for path in (*PAGE, *DATA)} == {404}
        assert Console(ours.gateway.board, ours.gateway.records).url(ours.gateway.http_address) is None


@pytest.mark.parametrize("setting", ["media_address: 0.0.0.0", "stun_server: stun.example", "hosts: http://a.example"])
def test_a_setting_that_cannot_work_is_refused(tmp_path, setting):
    (file := tmp_path / "gateway.yaml").write_text(f"bots: {{a: }}\nconsole:\n  {setting}\n")
    with pytest.raises(ConfigError, match=f"console.{setting.partition(':')[0]}.*must be"):
        load(file)


def test_aiortc_is_not_loaded_until_it_is_needed():
    code = "import sys, gateway.server.gateway; sys.exit('aiortc' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


async def test_a_bad_offer_names_its_fault_and_holds_nothing(tmp_path):
    faults = {
        "must be one of bot": {"bot": "nobody"},
        "sensitivity": {"sensitivity": 2},
        "one audio stream": {"sdp": ""},
        "cannot be read": {"sdp": OFFER.replace("audio 9", "audio x")},
        "PCMU": {"sdp": OFFER.replace("PCMU/8000", "opus/48000/2")},
        "fingerprint": {"sdp": re.sub("a=fingerprint.*\n", "", OFFER)},
    }
    async with rig(tmp_path, max_calls=1) as ours:
        for cause, fields in faults.items():
            status, body = await ours.offer(**fields)
            assert (status, cause in body["error"]) == (400, True), body
        assert ours.gateway.board.has_room


async def test_an_offer_that_never_connects_frees_its_place_and_its_port(tmp_path, monkeypatch):
    with socket.socket(type=socket.SOCK_DGRAM) as bystander:
        bystander.bind(("127.0.0.1", 0))
        sdp = f"{OFFER}a=candidate:1 1 udp 1 127.0.0.1 {bystander.getsockname()[1]} typ srflx\n"
        async with rig(tmp_path, max_calls=1) as ours:
            _, answer = await ours.offer(sdp=sdp)
            [(host, port)] = re.findall(r"a=candidate:\S+ 1 udp \d+ (\S+) (\d+)", answer["sdp"])
            assert host == "127.0.0.1"
            assert await ours.offer() == (503, {"error": "max_calls is reached"})
            assert (await ours.http(call_path(answer["call_id"], "/hangup"), {}))[0] == 204
            await ours.gateway.board.idle()
            with socket.socket(type=socket.SOCK_DGRAM) as successor:
                successor.bind((host, int(port)))

            monkeypatch.setattr("gateway.server.console.browser_calls.CONNECT_S", 0.3)
            status, answer = await ours.offer(sdp=sdp)
            assert (status, (await ours.http(call_path(answer["call_id"], "/live")))[0]) == (201, 404)
            await until(lambda: ours.gateway.board.has_room)
        with pytest.raises(BlockingIOError):
            bystander.recv(1500, socket.MSG_DONTWAIT)


@pytest.mark.parametrize(
    ("origin", "settings", "hosts"),
    [
        ("-", {}, ["127.0.0.1"]),
        ("-", {"media_address": "::1"}, ["::1"]),
        ("mozilla...THIS_IS_SDPARTA-99.0", {}, ["127.0.0.1", "127.0.0.2"]),
    ],
)
async def test_the_addresses_that_take_audio(tmp_path, monkeypatch, origin, settings, hosts):
    monkeypatch.setattr("aioice.ice.get_host_addresses", lambda **_: ["127.0.0.2"])
    for host in hosts:
        try:
            socket.create_server((host, 0), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
        except OSError:
            pytest.skip(f"this machine does not have {host}")
    async with rig(tmp_path, console=settings) as ours:
        _, answer = await ours.offer(sdp=OFFER.replace("o=-", f"o={origin}"))
    assert re.findall(r"udp \d+ (\S+) \d+ typ host", answer["sdp"]) == hosts


async def test_a_configured_stun_server_gives_the_public_address(tmp_path):
    class Stun(asyncio.DatagramProtocol):
        def datagram_received(self, data, source):
            reply = stun.Message(stun.Method.BINDING, stun.Class.RESPONSE, stun.parse_message(data).transaction_id)
            reply.attributes["XOR-MAPPED-ADDRESS"] = ("127.0.0.9", 4000)
            server.sendto(bytes(reply), source)

    server, _ = await asyncio.get_running_loop().create_datagram_endpoint(Stun, local_addr=("127.0.0.1", 0))
    address = str(Address(*server.get_extra_info("sockname")))
    async with rig(tmp_path, console={"stun_server": address}) as ours:
        assert (await ours.http("/console/api/bots"))[1]["ice_servers"] == [{"urls": f"stun:{address}"}]
        assert "127.0.0.9 4000 typ srflx" in (await ours.offer())[1]["sdp"]
    server.close()


async def test_the_websocket_keeps_the_rules_and_carries_one_call(tmp_path, caplog):
    secret = f"bearer.{b'sesame-sesame'.hex()}"
    bot = {"response_timeout_s": None}
    async with rig(tmp_path, http=GUARDED, bot=bot) as ours, aiohttp.ClientSession() as client:
        order = {"bot": "bot", "sdp": OFFER, "sensitivity": 0.9}
        call_id = (await ours.http("/console/api/calls", order, headers=TOKEN))[1]["call_id"]
        url = ours.url.rstrip("/") + call_path(call_id, "/socket")

        async def refusal(*protocols, **options):
            with pytest.raises(aiohttp.WSServerHandshakeError) as error:
                await client.ws_connect(url, protocols=protocols, **options)
            return error.value.status

        assert [await refusal("pcm", *wrong) for wrong in ([], ["bearer.00"], ["bearer.x"])] == [401] * 3
        assert await refusal("pcm", secret, origin="http://page.example") == 403
        assert await refusal("pcm", secret, headers={"Host": "page.example"}) == 403
        assert await refusal(secret) == 400
        async with client.ws_connect(url, protocols=["pcm", secret]) as line:
            for odd in (b"", b"x", b"xyz"):
                await line.send_bytes(odd)
            await line.send_str("no key")
            assert await line.receive_bytes() == bytes(320)
            assert await refusal("pcm", secret) == 409
        record = await ours.record(call_id)
        assert (record["outcome"], events(record, "sensitivity_changed")[0]["sensitivity"]) == ("remote_bye", 0.9)
    assert secret not in caplog.text


async def test_a_sip_call_is_streamed_while_watched_but_cannot_be_touched(tmp_path):
    async with rig(tmp_path, bot={"response_timeout_s": None}) as ours:
        async with call(ours.gateway) as phone:
            live = await ours.call()
            path, listeners = call_path(live.info.id), list(live.timeline.listeners)
            assert not live.taps
            speaking = asyncio.create_task(phone.say(tone(400, 60, dbfs=-20)))
            async with ours.request("GET", f"{path}/live") as response:
                assert json.loads(await response.content.readline())["events"][0]["event"] == "answered"
                async for line in response.content:
                    if any(row[1:] == [-20, -100] for row in json.loads(line)["levels"]["rows"]):
                        break
            speaking.cancel()
            await until(lambda: not live.taps and live.timeline.listeners == listeners)

            async with ours.request("PATCH", path, json={"sensitivity": 1}) as response:
                assert response.status == 404
            assert (await ours.http(f"{path}/hangup", {}))[0] == 404
            assert [each["call_id"] for each in (await ours.http("/console/api/calls"))[1]["live"]] == [live.info.id]

            viewer = Viewer(live)  # who reads nothing
            for position in range(10 * KEPT_LEVELS):
                viewer.tap(position, [], tone(400, 0.02).samples)
            assert len(json.loads(viewer.update())["levels"]["rows"]) == KEPT_LEVELS
        await ours.record(live.info.id)
        _, ended = await ours.http(path)
        assert (ended["call"]["outcome"], ended["levels"]) == ("remote_bye", None)
        assert await ours.http(f"{path}/audio") == (404, {"error": "there is no recording of this call"})


@pytest.mark.parametrize(
    ("barge_in", "caveat"),
    [
        ({}, "^$"),
        ({"floor_dbfs": -30}, "does not move the floor"),
        ({"min_speech_ms": 300}, "does not change the speech needed"),
        ({"floor_dbfs": -30, "min_speech_ms": 300}, "only changes"),
        ({"floor_dbfs": -30, "min_speech_ms": 300, "mode": "classic"}, "No effect"),
    ],
)
async def test_a_bot_says_what_overrides_its_sensitivity(tmp_path, barge_in, caveat):
    async with rig(tmp_path, bot={"barge_in": barge_in}) as ours:
        [bot] = (await ours.http("/console/api/bots"))[1]["bots"]
    assert re.search(caveat, bot["sensitivity_caveat"] or "")
    assert (len({step["floor_dbfs"] for step in bot["scale"]}) == 1) == ("floor_dbfs" in barge_in)
