"""`gateway serve` with the real speech models."""

import os
import signal
from types import SimpleNamespace

import psutil
import pytest

from gateway.records.journal import read_records
from tests.operation.rig import (
    comes_to,
    eventually,
    exit_status,
    from_file,
    get,
    goes_on,
    metric,
    options,
    reload,
    served_in_a_group,
    status_of_call,
    talking,
    write_config,
)
from tests.support.servers import call, served
from tests.support.sounds import caller_says

pytestmark = [pytest.mark.slow, pytest.mark.timeout(300)]

SPEECH = {"asr_workers": 1, "tts_workers": 1, "max_calls": "off", "max_wait_s": 60}


def workers(node):
    return psutil.Process(node.process.pid).children()


async def is_parroted(phone):
    await phone.say(caller_says("Please make it Saturday morning."))
    return await phone.bot_speaks(60)


async def health(node):
    return (await get(node, "/healthz"))[0]


async def test_crashed_workers_are_replaced_and_a_hung_one_fails_the_probes(tmp_path, pbx):
    with served(tmp_path, {"bot": {}}, speech=SPEECH) as node:
        async with call(node) as phone:
            for worker in workers(node):
                worker.kill()
            assert await is_parroted(phone)
        assert await health(node) == await options(pbx, node) == 200

        (hung := workers(node)[0]).suspend()
        await eventually(lambda: comes_to(health(node), 503))
        assert "hung" in (await get(node, "/healthz"))[1]
        assert await options(pbx, node) == await status_of_call(node) == 503
        await eventually(lambda: comes_to(health(node), 200))
        assert not hung.is_running()
        async with call(node) as phone:
            assert await is_parroted(phone)


async def test_a_reload_brings_models_in_and_a_drain_of_the_group_keeps_them(tmp_path, bot):
    def configure(**bots):
        return write_config(tmp_path, bots, speech=SPEECH, drain_s=1000)

    (tmp_path / "voice.onnx").write_text("no model")
    (tmp_path / "voice.onnx.json").write_text("{}")
    (tmp_path / "broken.py").write_text("raise ValueError")
    mute = {"tts": {"voice": "./voice.onnx"}}
    with served_in_a_group(configure(bot=bot), blocked=False) as node:
        async with talking(node) as phone:
            configure(mute=mute)
            status, body = await reload(node)
            assert (status, "voice.onnx" in body["error"]) == (422, True)
            configure(mute=mute, broken={"backend": {"dialog": {"type": "python", "class": "broken.py:Dialog"}}})
            assert (await reload(node))[0] == 422
            configure(parrot={})
            assert await reload(node) == (200, {"bots": ["parrot"], "needs_restart": []})
            assert await goes_on(phone)
        async with call(node, "parrot") as phone:
            before = workers(node)
            os.killpg(node.process.pid, signal.SIGTERM)
            assert await is_parroted(phone)
            assert workers(node) == before
        assert await exit_status(node) == 0
    assert not any(worker.is_running() for worker in before)


async def test_a_call_that_local_speech_has_no_room_for_gets_503(tmp_path, bot, pbx):
    async with from_file(tmp_path, {"bot": {}, "remote": bot}, speech=SPEECH | {"max_calls": 1}) as gateway:
        async with call(gateway):
            assert await status_of_call(gateway) == 503
            assert await metric(gateway, "gateway_calls_refused_total", cause="speech") == 1
            assert await status_of_call(gateway, "remote") == await options(pbx, gateway) == 200
        await gateway.board.idle()
        assert await status_of_call(gateway) == 200


async def test_signals_to_the_group_end_a_call_whose_peer_is_gone_at_the_deadline(tmp_path, pbx):
    config = write_config(
        tmp_path, {"bot": {"greeting": "Hello."}}, speech=SPEECH, drain_s=1, media={"timeout_s": 1000}
    )
    with served_in_a_group(config, blocked=False) as node:
        before = workers(node)
        host, _, port = node.sip_address.rpartition(":")
        node.sip_address = host, int(port)
        assert (await pbx.calls(SimpleNamespace(gateway=node))).status == 200
        os.killpg(node.process.pid, signal.SIGHUP)
        assert (await reload(node))[0] == 200
        assert workers(node) == before
        os.killpg(node.process.pid, signal.SIGTERM)
        assert await exit_status(node) == 0  # though its BYE gets no answer
        await pbx.expect("BYE")
    assert [record["outcome"] for record in read_records(tmp_path / "data")] == ["shutdown"]
    assert not any(worker.is_running() for worker in before)
