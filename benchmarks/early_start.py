"""How long a language-model bot takes to answer, with and without the early start, and what that start wastes.

From the last sample of the caller's speech to the bot's first sound, on the RTP that the caller receives. The model
and the voice are stand-ins with fixed delays, and so is the recogniser unless --asr names a local one. No first clause
comes twice, so the gateway's cache of audio does not help.
"""

import argparse
import asyncio
import itertools
import json
import signal
import sys
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import uvloop
from aiohttp import web

from gateway.audio.sound import Audio, to_pcm16
from gateway.bench.phone import dial
from gateway.bench.served import served
from gateway.bench.sounds import trimmed
from gateway.bench.voices import voices
from gateway.errors import GatewayError
from gateway.logs import logging_to_stderr
from gateway.records.journal import read_records

# A | is a pause, in which the turn looks finished but is not. None is a bare yes or no, which would end sooner.
TURNS = (
    "I would like to book an installation.",
    "Do you have anything on Tuesday morning?",
    "My router keeps dropping the connection.",
    "That is too early for me. | Can you come in the afternoon?",
    "How much does the visit cost?",
    "Please send me a confirmation by email.",
    "What time do you close on Saturday?",
    "I have moved to a new flat. | The line is dead.",
    "Can I keep my old phone number?",
    "Thank you, that was very helpful.",
)
PAUSE_S = 0.4
TOKEN_S = 0.0125  # 80 tokens a second
VOICE_RATE, VOICE_CHUNK_S, VOICE_PACE = 24000, 0.1, 5  # times as fast as it is played
CLAUSE_S = 0.5
BOT_DONE_S = 0.3
STAGES = ("turn_end", "recognition", "dialog", "synthesis")
HEADER = f"""\
| early start | turns | p50 | p95 | worst | {" | ".join(STAGES)} | model requests wasted |
{"| --- " * (6 + len(STAGES))}|"""


class StandIns:
    def __init__(self, options: argparse.Namespace) -> None:
        self.requests = 0
        self.words = ""  # the caller's so far
        self._recognition_s = options.recognition_ms / 1000
        self._first_token_s, self._first_audio_s = options.first_token_ms / 1000, options.first_audio_ms / 1000

    async def transcribe(self, request: web.Request) -> web.Response:
        words = self.words
        await asyncio.gather(request.read(), asyncio.sleep(self._recognition_s))
        return web.json_response({"text": words})

    async def complete(self, request: web.Request) -> web.StreamResponse:
        self.requests += 1
        tokens = ["Let", " me", " see", f" {self.requests}", ",", " that", " is", " fine", "."]
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        for token, wait_s in zip(
            tokens, itertools.chain([self._first_token_s], itertools.repeat(TOKEN_S)), strict=False
        ):
            await asyncio.sleep(wait_s)
            await response.write(f"data: {json.dumps({'choices': [{'delta': {'content': token}}]})}\n\n".encode())
        await response.write(b"data: [DONE]\n\n")
        return response

    async def speak(self, request: web.Request) -> web.StreamResponse:
        times = np.arange(round(VOICE_CHUNK_S * VOICE_RATE), dtype=np.float32) / VOICE_RATE
        chunk = to_pcm16(0.2 * np.sin(2 * np.pi * 440 * times)).tobytes()
        response = web.StreamResponse(headers={"Content-Type": "audio/pcm"})
        await response.prepare(request)
        for number in range(round(CLAUSE_S / VOICE_CHUNK_S)):
            await asyncio.sleep(VOICE_CHUNK_S / VOICE_PACE if number else self._first_audio_s)
            await response.write(chunk)
        return response

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[str]:
        app = web.Application()
        app.router.add_post("/v1/audio/transcriptions", self.transcribe)
        app.router.add_post("/v1/chat/completions", self.complete)
        app.router.add_post("/v1/audio/speech", self.speak)
        runner = web.AppRunner(app, access_log=None, handler_cancellation=True)
        await runner.setup()
        try:
            await web.TCPSite(runner, "127.0.0.1", 0).start()
            yield f"http://127.0.0.1:{runner.addresses[0][1]}/v1"
        finally:
            await runner.cleanup()


def bot(url: str, asr: str | None, *, early_start: bool) -> dict[str, Any]:
    stand_in = {"type": "openai", "base_url": url, "model": "stand-in"}
    return {
        "greeting": "How can I help?",
        "turns": {"mode": "adaptive"},
        "asr": {"type": asr} if asr else stand_in,
        "tts": stand_in,
        "backend": {"dialog": stand_in | {"type": "llm", "early_start": early_start}},
    }


async def measure(
    turns: list[str], voice: dict[str, Audio], options: argparse.Namespace, folder: Path, *, early_start: bool
) -> str:
    stand_ins, times = StandIns(options), []
    async with (
        stand_ins.serving() as url,
        served({"bots": {"bot": bot(url, options.asr, early_start=early_start)}}, folder) as gateway,
        dial(gateway.uri("bot")) as phone,
    ):
        await phone.bot_speaks()
        before = stand_ins.requests
        for turn in turns:
            await phone.bot_finishes(BOT_DONE_S)
            parts = turn.split(" | ")
            for count, part in enumerate(parts, 1):
                await phone.wait(PAUSE_S if count > 1 else 0)
                stand_ins.words = " ".join(parts[:count])
                ended = await phone.say(voice[part]) + voice[part].seconds
            if not await phone.bot_speaks(10):
                raise GatewayError("the bot did not answer")
            times.append(phone.now - ended)
    print(*(f"{each * 1000:.0f}" for each in times), file=sys.stderr)
    (record,) = read_records(folder / "data")
    stages = [np.median([each["stages_ms"][stage] for each in record["responses"]]) for stage in STAGES]
    ranks = np.percentile(times, [50, 95, 100]) * 1000
    requests = stand_ins.requests - before
    reasons = Counter(event["reason"] for event in record["timeline"] if event["event"] == "turn_ended")
    print("turns ended by:", dict(reasons), file=sys.stderr)
    cells = ("on" if early_start else "off", len(times), *(f"{ms:.0f} ms" for ms in (*ranks, *stages)))
    return f"| {' | '.join(map(str, cells))} | {requests - len(times)} of {requests} |"


async def main(options: argparse.Namespace) -> None:
    turns = list(itertools.islice(itertools.cycle(TURNS), options.turns))
    async with voices("en") as speak:
        voice = {part: trimmed(await speak(part, None, 1)) for turn in TURNS for part in turn.split(" | ")}
    rows = []
    for mode in options.only or ("on", "off"):
        with TemporaryDirectory() as folder:
            rows.append(await measure(turns, voice, options, Path(folder), early_start=mode == "on"))
    print(HEADER, *rows, sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=30, help="in each call (default: 30, and at most 99)")
    parser.add_argument("--asr", choices=("whisper", "parakeet"), help="a real recogniser in place of the stand-in")
    parser.add_argument("--only", choices=("on", "off"), action="append", help="with or without the early start")
    parser.add_argument("--recognition-ms", type=float, default=150, help="(default: 150)")
    parser.add_argument("--first-token-ms", type=float, default=300, help="(default: 300)")
    parser.add_argument("--first-audio-ms", type=float, default=150, help="(default: 150)")
    arguments = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the gateway is stopped too
    if not 0 < arguments.turns < 100:
        parser.error("--turns must be from 1 to 99")
    try:
        with logging_to_stderr("error"):
            uvloop.run(main(arguments))
    except GatewayError as error:
        sys.exit(str(error))
