"""What all peers share: finding them, running them, and a gateway to aim them at."""

import asyncio
import os
import platform
import socket
import sys
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import aiohttp
import pytest
from ruamel.yaml import YAML

from gateway.config import Config
from gateway.server.gateway import Gateway
from tests.support.servers import records, stream_bot, wav
from tests.support.sounds import RATE, tone, tone_seconds

ROOT = Path(__file__).parent.parent
DEPLOY = ROOT / "deploy"
INSTALLED = Path.home() / ".cache/voicebot-gateway"
ISOLATED = [name for _, name in socket.if_nameindex()] == ["lo"]
LINUX_X86 = sys.platform == "linux" and platform.machine() == "x86_64"
GATEWAY = "127.0.0.1:5070"
TOKEN = "a-token-for-these-tests-only"
ATTENDED = {"transfer": {"allow": ["2XX"], "mode": "attended"}}
BOT_HZ, CALLER_HZ, PERSON_HZ, APOLOGY_HZ = 500, 900, 1300, 1700


def need(found, peer, possible=True):
    """Skips without `found`. Under INTEROP_STRICT that fails, unless this machine cannot run the peer at all."""
    if found:
        return found
    if not possible:
        pytest.skip(f"NOT TESTED: this machine cannot run {peer}")
    give_up = pytest.fail if os.environ.get("INTEROP_STRICT") else pytest.skip
    return give_up(f"NOT TESTED: {peer} is not installed; `make peers` installs it")


async def eventually(condition, timeout_s=15):
    for _ in range(round(timeout_s / 0.05)):
        if found := condition():
            return found
        await asyncio.sleep(0.05)
    return pytest.fail(f"still not so after {timeout_s} s")


@asynccontextmanager
async def running(*command, log, **options):
    """The log is printed at the end, for pytest to show if the test fails."""
    with log.open("w") as output:
        process = await asyncio.create_subprocess_exec(
            *command, stdin=asyncio.subprocess.DEVNULL, stdout=output, stderr=output, cwd=log.parent, **options
        )
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()
        print(f"--- {log.name}\n{log.read_text(errors='replace')[-20_000:]}")


def shipped(name):
    return YAML(typ="safe").load(DEPLOY / name)


@dataclass
class Bots:
    """A gateway whose stream bot does nothing but what the test tells it to."""

    gateway: Gateway
    connections: list

    async def call(self, index=0):
        await eventually(lambda: len(self.connections) > index and told(self.connections[index], "start"))
        return self.connections[index]

    async def record(self, index=0):
        return (await eventually(lambda: records(self.gateway.config.data_dir)[index:]))[0]

    async def post(self, path, **body):
        headers = {"Authorization": f"Bearer {TOKEN}"}
        async with aiohttp.request(
            "POST", f"http://{self.gateway.http_address}{path}", json=body, headers=headers
        ) as r:
            return r.status, await r.json()


@asynccontextmanager
async def stream_bots(folder, bot=(), **changes):
    """deploy/gateway.yaml, with a bot that needs no speech model."""
    async with stream_bot(lambda _: asyncio.sleep(0)) as (url, connections):
        bot = {
            "backend": {"type": "stream", "url": url},
            "apology": wav(folder, "apology", tone(APOLOGY_HZ, 0.4)),
            "barge_in": {"mode": "off"},
            "response_timeout_s": None,
            "transfer": {"allow": ["XXX"]},
            **dict(bot),
        }
        ours = {"bots": {"bot": bot}, "default_bot": "bot", "data_dir": folder, "http": {"token": TOKEN}}
        async with Gateway(Config.model_validate(shipped("gateway.yaml") | ours | changes)) as gateway:
            yield Bots(gateway, connections)


def told(bot, event):
    return [message.get(event) for message in bot.received if message["event"] == event]


def keys(bot):
    return "".join(body["digit"] for body in told(bot, "dtmf"))


async def bot_hears(bot, hz):
    await eventually(lambda: tone_seconds(bot.audio(), hz) >= 0.3)


async def phone_hears(phone, hz):
    step = phone.heard.rate // RATE
    assert await phone.until(lambda: tone_seconds(phone.heard.samples[::step], hz) >= 0.3, 15)


async def both_ways(phone, bot):
    await bot.play(tone(BOT_HZ, 1))
    await phone.say(tone(CALLER_HZ, 1))
    await phone_hears(phone, BOT_HZ)
    await bot_hears(bot, CALLER_HZ)
