"""`gateway serve` in a process of its own, on a host that misbehaves."""

import asyncio
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import AsyncExitStack
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace

import pytest

from gateway.media.udp import UdpSocket
from gateway.net import Address
from tests.actions.rig import bodies
from tests.operation.rig import (
    eventually,
    exit_status,
    get,
    goes_on,
    options,
    reload,
    served_in_a_group,
    status_of_call,
    stream,
    talking,
    write_config,
)
from tests.sip.wire import OFFER
from tests.support.servers import call, records, served

pytestmark = pytest.mark.slow

DAY_S = 86_400


@pytest.fixture
def host(tmp_path, monkeypatch):
    if sys.platform != "linux" or not shutil.which("cc"):
        pytest.skip("needs LD_PRELOAD and a C compiler")
    library, names, step = (tmp_path / name for name in ("mishaps.so", "names", "step"))
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, Path(__file__).with_name("mishaps.c"), "-ldl"], check=True)
    names.touch()
    for name, path in {"LD_PRELOAD": library, "HUNG_NAMES": names, "CLOCK_STEP": step}.items():
        monkeypatch.setenv(name, str(path))

    def set_clock(ahead_s):
        (new := tmp_path / "new").touch()
        os.utime(new, (0, 1_000_000 + ahead_s))
        new.replace(step)

    return SimpleNamespace(hung_names=names.read_text, set_clock=set_clock)


async def test_hung_dns_holds_up_neither_other_calls_nor_the_exit(tmp_path, bot, host):
    backends = ({"type": "stream", "url": f"ws://bot{n}.invalid/", "attempts": 1} for n in range(6))
    lost = {f"lost{n}": bot | {"backend": backend, "ring_s": 0} for n, backend in enumerate(backends)}
    named = stream(tmp_path, bot["backend"]["url"].replace("127.0.0.1", "localhost"))
    hooked = bot | {"webhook": {"url": "http://hook.invalid/", "secret": "s"}}
    trunk = {"server": "sip:trunk.invalid:5060", "username": "account", "register": True}  # with a port, no SRV query
    with served(tmp_path, {"bot": hooked, "named": named, **lost}, trunk=trunk) as node:
        async with talking(node) as phone, AsyncExitStack() as calls:
            assert await status_of_call(node) == 200
            waiting = [await calls.enter_async_context(call(node, name)) for name in lost]
            await eventually(lambda: all(name in host.hung_names() for name in ("bot5", "hook", "trunk")))
            async with talking(node, "named") as other:
                assert await goes_on(other)
            assert (await node.record(other))["outcome"] == "remote_bye"
            await waiting[0].session.ended
            assert (await node.record(waiting[0]))["outcome"] == "backend_failed"
            assert await goes_on(phone)
            node.process.terminate()
            assert await exit_status(node) == 0


@pytest.mark.parametrize("step_s", [3 * DAY_S, -3 * DAY_S])
async def test_a_step_of_the_wall_clock_ends_no_call_and_loses_no_result(tmp_path, bot, host, server, step_s):
    server.usual = (500, {})
    hooked = bot | {"webhook": {"url": server.url, "secret": "s", "retry_s": 0.2}}
    with served(tmp_path, {"bot": hooked}) as node:
        async with talking(node) as phone:
            assert await status_of_call(node) == 200
            await eventually(lambda: "webhook_failed" in (tmp_path / "log").read_text())
            host.set_clock(step_s)

            def stepped():
                stamps = (int(request.headers["Webhook-Timestamp"]) for request in server.requests)
                return sum(abs(stamp - time.time() - step_s) < 600 for stamp in stamps)

            await eventually(lambda: stepped() >= 2)
            server.usual = (200, {})
            assert await goes_on(phone)
            assert (await get(node, "/healthz"))[0] == 200
            async with talking(node) as later:
                assert await goes_on(later)
        for each in (phone, later):
            record = await node.record(each)
            assert record["outcome"] == "remote_bye"
            assert 0 < record["duration_s"] < 600
            assert record["media"]["jitter_ms"] < 1000
        await eventually(lambda: len({body["call_id"] for body in bodies(server)}) == 3)
        assert "webhook_given_up" not in [line["event"] for line in node.log()]


async def test_no_burst_of_rtp_follows_a_stop_of_two_seconds(tmp_path, bot, pbx):
    rtp, packets = UdpSocket("127.0.0.1", 0), []
    offer = "\r\n".join(
        f"m=audio {rtp.port} RTP/AVP 0" if line.startswith("m=") else "c=IN IP4 127.0.0.1" if line[:2] == "c=" else line
        for line in OFFER.split("\r\n")
    )

    async def hear(count):
        wanted = len(packets) + count
        await eventually(lambda: packets.extend(it for it in rtp.read(1000) if len(it[0]) == 172) or packets[wanted:])

    with served(tmp_path, {"bot": bot}) as node:
        address = Address("127.0.0.1", int(node.sip_address.rpartition(":")[2]))
        assert (await pbx.calls(SimpleNamespace(gateway=SimpleNamespace(sip_address=address)), offer)).status == 200
        await hear(25)
        node.process.send_signal(signal.SIGSTOP)
        await asyncio.sleep(2)
        node.process.send_signal(signal.SIGCONT)
        await hear(50)
        assert (await get(node, "/healthz"))[0] == 200
        assert (await pbx.final("BYE", To=pbx.to, cseq=2)).status == 200
    rtp.close()
    arrivals = [arrival for _, _, arrival in packets]  # the kernel's, however late this test reads them
    assert max(later - earlier for earlier, later in pairwise(arrivals)) > 1.5
    assert min(later - earlier for earlier, later in zip(arrivals, arrivals[10:], strict=False)) > 0.08
    numbers, stamps = ([int.from_bytes(data[a:b]) for data, _, _ in packets] for a, b in ((2, 4), (4, 8)))
    assert {(later - earlier) % 2**16 for earlier, later in pairwise(numbers)} == {1}
    assert max((later - earlier) % 2**32 for earlier, later in pairwise(stamps)) > 1.5 * 8000


CHATTY_ASR = """
print("Loading.", flush=True)

class Asr:
    async def transcribe(self, audio, *, urgent=False): ...
"""


@pytest.mark.parametrize("unbuffered", ["", "1"])
async def test_blocked_output_holds_up_neither_calls_nor_the_exit(tmp_path, bot, pbx, monkeypatch, unbuffered):
    monkeypatch.setenv("PYTHONUNBUFFERED", unbuffered)
    (tmp_path / "chatty.py").write_text(CHATTY_ASR)
    chatty = bot | {"asr": {"type": "python", "class": "chatty.py:Asr"}, "barge_in": {"verdict": "local_asr"}}
    with served_in_a_group(write_config(tmp_path, {"bot": bot}), "--sip-trace", blocked=True) as node:
        async with talking(node) as phone:
            write_config(tmp_path, {"bot": chatty}, drain_s=0)
            assert (await reload(node))[0] == 200
            assert await status_of_call(node) == await options(pbx, node) == 200
            assert await goes_on(phone)
            node.process.terminate()
            assert await exit_status(node) == 0
    assert sorted(record["outcome"] for record in records(tmp_path / "data")) == ["remote_bye", "shutdown"]
