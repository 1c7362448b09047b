"""examples/minimal, started as its docstring says."""

import asyncio
import socket
import sys
from pathlib import Path

import pytest

from gateway.config import load
from gateway.config.network import Http, Sip
from gateway.server.gateway import Gateway
from tests.support.servers import ANY_PORT, call, events, records
from tests.support.sounds import caller_says
from tests.support.waiting import until

EXAMPLE = Path(__file__).parents[2] / "examples/minimal"


@pytest.mark.slow
async def test_it_plays_back_stops_for_the_caller_and_hangs_up_on_hash(tmp_path, monkeypatch):
    first = caller_says("I would like to book a table for four people on Friday evening if that is possible.")
    second = caller_says("Please make it Saturday morning.")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    monkeypatch.setenv("BOT_URL", f"ws://127.0.0.1:{port}/")
    ours = {"sip": Sip(**ANY_PORT), "http": Http(**ANY_PORT), "data_dir": tmp_path}
    command = (sys.executable, "-u", EXAMPLE / "bot.py", str(port))
    bot = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.PIPE)
    try:
        assert b"Running" in await bot.stdout.readline()
        config = load(EXAMPLE / "gateway.yaml").model_copy(update=ours)
        async with Gateway(config) as gateway, call(gateway, "minimal") as phone:
            (live,) = await until(lambda: set(gateway.calls))

            def ended():
                return {event.details["reply"] for event in live.timeline if event.name == "reply_ended"}

            assert await phone.until(ended, 30)
            await phone.say(first)
            assert await phone.bot_speaks(30)
            await phone.wait(1)
            await phone.say(second)
            assert await phone.until(lambda: "r2" in ended(), 30)
            phone.channel.send_digits("#")
            await phone.wait(30)
    finally:
        bot.kill()
        output, _ = await bot.communicate()
    (record,) = records(tmp_path)
    assert record["outcome"] == "bot_hung_up"
    assert events(record, "reply_ended")[-1]["heard_ms"] / 1000 == pytest.approx(second.seconds + 0.5, abs=0.7)
    assert b"caller calls minimal" in output
    assert b"r1 was interrupted after" in output
