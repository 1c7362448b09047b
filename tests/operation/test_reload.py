import asyncio
import json

import pytest

from gateway.actions import Ledger
from tests.actions.rig import FRIDAY, answer, bodies, book, bots, deliveries
from tests.operation.rig import eventually, from_file, goes_on, metric, reload, status_of_call, talking, write_config
from tests.server.pbx import node
from tests.support.servers import ANY_PORT, call

SECRET = "a-secret-for-tests"


async def test_new_calls_get_the_new_bots_and_a_running_one_keeps_its_own(tmp_path, bot, server):
    hooked = bot | {"webhook": {"url": f"{server.url}/old", "secret": SECRET}}
    async with from_file(tmp_path, {"bot": hooked}) as gateway:
        async with talking(gateway) as phone:
            new = {"new": bot | {"webhook": {"url": f"{server.url}/new", "secret": SECRET}}}
            write_config(tmp_path, new, max_calls=7, sip=ANY_PORT | {"realm": "other"}, log={"level": "error"})
            assert await reload(gateway) == (200, {"bots": ["new"], "needs_restart": ["sip.realm", "log.level"]})
            assert (gateway.config.max_calls, gateway.config.sip.realm) == (7, "voicebot-gateway")
            assert (await status_of_call(gateway), await status_of_call(gateway, "new")) == (404, 200)
            assert await goes_on(phone)
            assert await metric(gateway, "gateway_calls_active", bot="bot") == 1
        await eventually(lambda: len(server.requests) == 2)
    delivered = {request.target: json.loads(request.body)["bot"] for request in server.requests}
    assert delivered == {"/old": "bot", "/new": "new"}


@pytest.mark.slow
async def test_a_bad_file_is_refused_with_its_reason_and_the_old_bots_stay(tmp_path, bot):
    (tmp_path / "broken.py").write_text("raise ValueError('not today')")
    (tmp_path / "hoarse.py").write_text("class Tts:\n    async def synthesize(self, text, rate):\n        return 1 / 0")
    bad = {
        "gateway.yaml:1: bots.new.langauge": {"langauge": "de"},
        "bots.new: broken.py:Asr: cannot be imported: ValueError: not today": {
            "asr": {"type": "python", "class": "broken.py:Asr"},
            "barge_in": {"verdict": "local_asr"},
        },
        "division by zero": {"tts": {"type": "python", "class": "hoarse.py:Tts"}, "greeting": "Hello."},
    }
    async with from_file(tmp_path, {"bot": bot}) as gateway:
        for reason, settings in bad.items():
            path = write_config(tmp_path, {"fine": bot, "new": bot | settings})
            status, body = await reload(gateway)
            assert status == 422
            assert reason in body["error"]
        path.unlink()
        assert "cannot be read" in (await reload(gateway))[1]["error"]
        assert (await status_of_call(gateway), await status_of_call(gateway, "fine")) == (200, 404)
        assert await metric(gateway, "gateway_reload_failed") == 1
        write_config(tmp_path, {"fine": bot})
        assert (await reload(gateway))[0] == await status_of_call(gateway, "fine") == 200
        assert await metric(gateway, "gateway_reload_failed") == 0


@pytest.mark.slow
async def test_max_calls_must_fit_the_ports_that_are_in_use(tmp_path, bot):
    async with from_file(tmp_path, {"bot": bot}, max_calls=50, media={"ports": "24000-24099"}) as gateway:
        write_config(tmp_path, {"bot": bot}, max_calls=51, media={"ports": "24000-24999"})
        assert "room for 50 calls" in (await reload(gateway))[1]["error"]


SLOW_TTS = """
import asyncio, pathlib
import numpy
from gateway.audio import Audio

class Tts:
    async def synthesize(self, text, rate):
        here = pathlib.Path(__file__).parent
        (here / "began").touch()
        while not (here / "go").exists():
            await asyncio.sleep(0.01)
        return Audio(numpy.zeros(rate, numpy.float32), rate)
"""


@pytest.fixture
def slow_bot(tmp_path, bot):
    (tmp_path / "slow.py").write_text(SLOW_TTS)
    return bot | {"tts": {"type": "python", "class": "slow.py:Tts"}, "greeting": "Hello."}


async def test_reloads_take_turns_and_the_last_file_wins(tmp_path, bot, slow_bot):
    async with from_file(tmp_path, {"bot": bot}) as gateway:
        write_config(tmp_path, {"slow": slow_bot})
        first = gateway.reloader.ask()
        await eventually((tmp_path / "began").exists)
        write_config(tmp_path, {"last": bot})
        later = {gateway.reloader.ask() for _ in range(5)}
        assert await status_of_call(gateway) == 200
        (tmp_path / "go").touch()
        assert [done.bots for done in await asyncio.gather(first, *later)] == [["slow"], ["last"]]
        assert list(gateway.board.bots) == ["last"]


async def test_a_shutdown_does_not_wait_for_a_reload(tmp_path, bot, slow_bot):
    async with from_file(tmp_path, {"bot": bot}) as gateway:
        write_config(tmp_path, {"slow": slow_bot})
        asking = asyncio.create_task(reload(gateway))
        await eventually((tmp_path / "began").exists)
    assert await asking == (503, {"error": "the gateway is stopping"})


async def test_without_a_file_there_is_nothing_to_reload(tmp_path):
    async with node(tmp_path) as ours:
        assert (await reload(ours.gateway))[0] == 409


async def test_a_call_keeps_its_actions_and_its_webhook(tmp_path, server):
    def desk(name):
        return bots(f"{server.url}/{name}", webhook={"url": f"{server.url}/{name}", "secret": SECRET, "retry_s": 0.01})

    async with Ledger(tmp_path, old := desk("old")) as ledger:
        actions = answer(ledger)
        ledger.configure(desk("new"))
        await book(actions, FRIDAY)
        await actions.close()
        server.answers = [(500, {})]
        await ledger.report("desk", {}, old["desk"])
        await eventually(lambda: len(server.requests) == 3 and not deliveries(tmp_path))
    assert [request.target for request in server.requests] == ["/old/bookings", "/old", "/new"]


async def test_a_drain_delivers_the_results_of_its_last_calls(tmp_path, bot, server, monkeypatch):
    monkeypatch.setattr("gateway.server.gateway.LAST_RESULTS_S", 60)
    hooked = bot | {"webhook": {"url": server.url, "secret": SECRET}}
    async with from_file(tmp_path, {"bot": hooked}, drain_s=0) as gateway, call(gateway), call(gateway):
        await gateway.drain()
        assert [body["outcome"] for body in bodies(server)] == ["shutdown"] * 2


async def test_an_edited_plug_in_is_loaded_anew(tmp_path, bot, slow_bot):
    (tmp_path / "go").touch()
    async with from_file(tmp_path, {"bot": slow_bot}) as gateway:
        (tmp_path / "slow.py").write_text(SLOW_TTS.replace('"began"', '"edited"'))
        assert (await reload(gateway))[0] == 200
        assert (tmp_path / "edited").exists()
