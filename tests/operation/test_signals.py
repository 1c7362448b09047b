"""`gateway serve` in a process of its own."""

import signal

import pytest

from tests.operation.rig import eventually, exit_status, get, goes_on, status_of_call, talking, write_config
from tests.support.servers import served

NEVER_S = 1000


def logged(node, event):
    return eventually(lambda: f'"{event}"' in (node.folder / "log").read_text())


@pytest.mark.slow
async def test_sighup_reloads_and_sigterm_waits_for_the_call(tmp_path, bot):
    with served(tmp_path, {"bot": bot}, drain_s=NEVER_S) as node:
        async with talking(node) as phone:
            (tmp_path / "gateway.yaml").write_text("bots: [")
            node.process.send_signal(signal.SIGHUP)
            await logged(node, "reload_refused")
            write_config(tmp_path, {"new": bot}, drain_s=NEVER_S)
            node.process.send_signal(signal.SIGHUP)
            await logged(node, "reloaded")
            assert await status_of_call(node, "new") == 200
            node.process.terminate()
            await logged(node, "draining")
            assert (await get(node, "/readyz"))[0] == await status_of_call(node, "new") == 503
            assert (await get(node, "/healthz"))[0] == 200
            assert await goes_on(phone)
        assert await exit_status(node) == 0
    assert (await node.record(phone))["outcome"] == "remote_bye"


@pytest.mark.slow
@pytest.mark.parametrize("signals", [["SIGINT"], ["SIGTERM", "SIGTERM"], ["SIGTERM", "SIGINT"]])
async def test_ctrl_c_or_a_second_signal_hangs_up(tmp_path, bot, signals):
    with served(tmp_path, {"bot": bot}, drain_s=NEVER_S) as node:
        async with talking(node) as phone:
            for name in signals:
                node.process.send_signal(signal.Signals[name])
                if name == "SIGTERM":
                    await logged(node, "draining")
            assert await phone.session.ended == "remote_bye"
        assert await exit_status(node) == 0
    assert (await node.record(phone))["outcome"] == "shutdown"


@pytest.mark.slow
async def test_without_calls_there_is_nothing_to_wait_for(tmp_path, bot):
    with served(tmp_path, {"bot": bot}, drain_s=NEVER_S) as node:
        node.process.terminate()
        assert await exit_status(node) == 0
