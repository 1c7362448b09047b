"""Real servers on loopback: the gateway, in this process or its own, and a stream bot."""

import asyncio
import base64
import json
import subprocess
import sys
import time
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from pathlib import Path

from aiohttp import web

from gateway.audio.g711 import PCMU
from gateway.audio.wav import write_wav
from gateway.bench.phone import dial
from gateway.config import Config
from gateway.records.journal import read_records
from gateway.server.gateway import Gateway
from gateway.sip import Uri
from tests.support.sounds import RATE, tone
from tests.support.virtual import APOLOGY_HZ

ANY_PORT = {"listen": "127.0.0.1:0"}


def wav(folder, name, audio):
    write_wav(path := folder / f"{name}.wav", [audio.samples], RATE)
    return {"audio": str(path)}


def records(data_dir):
    return list(read_records(data_dir))


def events(record, name):
    return [event for event in record["timeline"] if event["event"] == name]


def stream_gateway(folder, url, backend=(), top=(), **bot):
    """Its one bot, `bot`, has a tone for an apology, so that no speech model has to be loaded."""
    bot = {"apology": wav(folder, "apology", tone(APOLOGY_HZ, 0.4)), **bot}
    bot["backend"] = {"type": "stream", "url": url, **dict(backend)}
    settings = {"sip": ANY_PORT, "http": ANY_PORT, "data_dir": folder, "bots": {"bot": bot}, **dict(top)}
    return Gateway(Config.model_validate(settings))


def call(gateway, bot="bot"):
    return dial(Uri.parse(f"sip:{bot}@{gateway.sip_address}"))


class BotSocket:
    def __init__(self, socket, request):
        self.socket, self.request, self.received = socket, request, []

    async def send(self, event, **body):
        await self.socket.send_json({"event": event} | ({event: body} if body else {}))

    async def play(self, audio, **more):
        await self.send("media", payload=base64.b64encode(PCMU.encode(audio.samples)).decode(), **more)

    async def until(self, event):
        """Reads up to that event and returns it, or None if the stream ends first."""
        async for message in self.socket:
            self.received.append(message.json())
            if self.received[-1]["event"] == event:
                return self.received[-1]
        return None

    def audio(self):
        media = (message["media"]["payload"] for message in self.received if message["event"] == "media")
        return PCMU.decode(b"".join(map(base64.b64decode, media)))


@asynccontextmanager
async def stream_bot(script):
    """Runs `script` for each call, then reads on. Yields the URL and the list of its connections."""
    connections, errors = [], []

    async def handle(request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        connections.append(bot := BotSocket(socket, request))
        try:
            await bot.until("start")
            await script(bot)
            await bot.until(None)
        except ConnectionError:
            pass
        except AssertionError as error:
            errors.append(error)
        return socket

    app = web.Application()
    app.router.add_get("/", handle)
    runner = web.AppRunner(app, shutdown_timeout=0.2)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    try:
        yield f"ws://127.0.0.1:{runner.addresses[0][1]}/", connections
    finally:
        await runner.cleanup()
    assert not errors


@dataclass
class Served:
    process: subprocess.Popen
    folder: Path
    sip_address: str
    http_address: str

    def log(self):
        return [json.loads(line) for line in (self.folder / "log").read_text().splitlines()]

    async def record(self, phone):
        async with asyncio.timeout(5):
            while not (found := [r for r in records(self.folder / "data") if r["call_id"] == phone.session.call_id]):  # noqa: ASYNC110
                await asyncio.sleep(0.05)
        return found[0]


@contextmanager
def served(folder, bots, **top):
    """`gateway serve`, as a user starts it."""
    settings = {"sip": ANY_PORT, "http": ANY_PORT, "drain_s": 0, "bots": bots, **top}
    (config := folder / "gateway.yaml").write_text(json.dumps(settings))
    log = folder / "log"
    with log.open("w") as output:
        process = subprocess.Popen([sys.executable, "-m", "gateway", "serve", "--config", config], stderr=output)
    try:
        while not (ready := [line for line in log.read_text().splitlines() if '"ready"' in line]):
            assert process.poll() is None, log.read_text()
            time.sleep(0.1)
        yield Served(process, folder, *(json.loads(ready[0])[key] for key in ("sip", "http")))
    finally:
        process.terminate()
        process.wait(10)
