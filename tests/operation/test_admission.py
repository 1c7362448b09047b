import asyncio
import resource
import socket
import subprocess
import sys
import time
from contextlib import closing

import psutil
import pytest

from gateway.errors import GatewayError
from gateway.media.ports import PortPool
from tests.operation.rig import (
    comes_to,
    eventually,
    from_file,
    get,
    metric,
    options,
    status_of_call,
    talking,
    write_config,
)
from tests.server.pbx import node
from tests.support.servers import ANY_PORT, call, served


def refused(gateway, cause):
    return metric(gateway, "gateway_calls_refused_total", cause=cause)


async def test_a_bot_at_its_limit_leaves_the_others_alone(tmp_path, bot, pbx):
    async with from_file(tmp_path, {"bot": bot | {"max_calls": 1}, "other": bot}, max_calls=2) as gateway:
        async with call(gateway):
            assert await status_of_call(gateway) == 503
            assert await options(pbx, gateway) == 200
            async with call(gateway, "other"):
                assert await status_of_call(gateway, "other") == 503
                assert await options(pbx, gateway) == 503
                assert (await get(gateway, "/healthz"))[0] == (await get(gateway, "/readyz"))[0] == 200
        await gateway.board.idle()
        assert await status_of_call(gateway) == 200
        assert (await refused(gateway, "bot_max_calls"), await refused(gateway, "max_calls")) == (1, 1)


async def test_a_call_without_ports_does_not_reach_the_backend(tmp_path, pbx):
    with closing(PortPool("127.0.0.1", range(25000, 26000)).open()) as pair:  # below those that the system hands out
        media = {"ports": f"{pair.port}-{pair.port + 1}"}
        with pytest.raises(GatewayError, match=r"media\.ports: no RTP port is free"):
            async with node(tmp_path, max_calls=1, media=media):
                pass
    async with node(tmp_path, max_calls=1, media=media) as ours:
        with socket.socket(type=socket.SOCK_DGRAM) as squatter:
            squatter.bind(("127.0.0.1", pair.port))
            response = await pbx.calls(ours)
        assert (response.status, response.headers.get("Retry-After")) == (503, "5")
        assert await refused(ours.gateway, "ports") == 1
        assert not ours.bots


async def test_what_sip_limits_turn_away_is_counted(tmp_path, bot):
    sip = ANY_PORT | {"limits": {"calls_per_second": 0.001, "call_burst": 1}}
    async with from_file(tmp_path, {"bot": bot}, sip=sip) as gateway:
        assert [await status_of_call(gateway) for _ in range(2)] == [200, 503]
        assert await refused(gateway, "sip_limits") >= 1


async def test_a_late_clock_refuses_calls_until_it_has_recovered(tmp_path, bot, pbx, monkeypatch):
    monkeypatch.setattr("gateway.media.clock.SUSTAINED_S", 0.3)
    async with from_file(tmp_path, {"bot": bot}) as gateway, talking(gateway):
        (running,) = gateway.calls
        running.taps.append(lambda *_: time.sleep(0.03))
        await eventually(lambda: comes_to(status_of_call(gateway), 503))
        await eventually(lambda: comes_to(options(pbx, gateway), 503))
        assert await refused(gateway, "clock_late") >= 1
        assert (await get(gateway, "/healthz"))[0] == 200
        running.taps.clear()
        await eventually(lambda: comes_to(status_of_call(gateway), 200))


async def test_a_dead_clock_fails_every_probe(tmp_path, bot, pbx, monkeypatch):
    def die(_):
        raise RuntimeError("the clock's own fault")

    monkeypatch.setattr("gateway.media.clock.DEAD_S", 0.2)
    asyncio.get_running_loop().set_exception_handler(lambda *_: None)
    async with from_file(tmp_path, {"bot": bot}) as gateway:
        assert await get(gateway, "/healthz") == (200, "healthy\n")
        async with talking(gateway):
            gateway.board.engine.clock.on_tick = die
            await eventually(lambda: gateway.board.engine.clock.dead)
            assert await get(gateway, "/healthz") == (503, "the media clock has stopped\n")
            assert (await get(gateway, "/readyz"))[0] == await options(pbx, gateway) == 503
            assert await status_of_call(gateway) == 503
            assert await metric(gateway, "gateway_healthy") == 0


def serve_within(descriptors, config):
    command = f'ulimit -n {descriptors} && ulimit -Sn 128 && exec "$0" -m gateway serve --config "$1"'
    return subprocess.Popen(["sh", "-c", command, sys.executable, config], stderr=subprocess.PIPE, text=True)


def test_too_few_descriptors_for_max_calls_stop_the_start(tmp_path, bot):
    with serve_within(256, write_config(tmp_path, {"bot": bot})) as process:
        complaint = process.stderr.readline()
        if "ready" in complaint:
            process.kill()
    assert process.returncode == 1
    assert complaint.startswith("max_calls: 200 calls need 464 to 864 file descriptors, but this process may open 256")


@pytest.mark.slow
@pytest.mark.skipif(0 <= resource.getrlimit(resource.RLIMIT_NOFILE)[1] < 4096, reason="needs a hard limit of 4096")
def test_2000_calls_start_with_a_warning_where_they_just_fit(tmp_path, bot):
    with serve_within(4096, write_config(tmp_path, {"bot": bot}, max_calls=2000)) as process:
        lines = [process.stderr.readline() for _ in range(2)]
        process.terminate()
    assert "may open 4096" in lines[0]
    assert '"ready"' in lines[1]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
async def test_calls_are_refused_before_the_last_descriptor_is_gone(tmp_path, bot, pbx):
    with served(tmp_path, {"bot": bot}) as ours:
        process = psutil.Process(ours.process.pid)
        async with talking(ours) as phone:
            soft, hard = process.rlimit(resource.RLIMIT_NOFILE)
            process.rlimit(resource.RLIMIT_NOFILE, (process.num_fds() + 8, hard))
            assert await status_of_call(ours) == await options(pbx, ours) == 503
            assert await refused(ours, "descriptors") == 1
        assert (await ours.record(phone))["outcome"] == "remote_bye"
        process.rlimit(resource.RLIMIT_NOFILE, (soft, hard))
        assert await status_of_call(ours) == 200
