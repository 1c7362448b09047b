"""Holds calls on a real `gateway serve` beside one bad peer after another. Exits with 1 if they lose a packet.

All traffic stays on loopback. The peers run in another process, and halfway through each one a new call is placed.
"""

import argparse
import asyncio
import multiprocessing
import signal
import socket
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import uvloop
from bad_peers import PEERS, TOKEN, Target, prepare

from gateway.audio.sound import FRAME_S
from gateway.bench.load.bot import TalkingBot
from gateway.bench.load.caller import LoadCaller
from gateway.bench.load.generator import CallGenerator, call_generator
from gateway.bench.load.run import LOOPBACK, stream_bot
from gateway.bench.load.script import Script
from gateway.bench.served import Served, served
from gateway.errors import GatewayError
from gateway.logs import logging_to_stderr
from gateway.sip import CallFailed

BOTS = 500
NOISE_DBFS = -48
SETTLE_S = 1  # after a peer has left, so that a packet that is only late is not taken for lost
COLUMNS = ("peer", "packets lost", "gap p99, ms", "longest gap, ms", "gateway CPU", "a new call", "the peer")


def settings(good_url: str, bad: socket.socket, script: Script, folder: Path) -> dict[str, Any]:
    good, bad_url = stream_bot(good_url, script, folder), f"ws://127.0.0.1:{bad.getsockname()[1]}/"
    webhook = {"url": bad_url.replace("ws", "http", 1), "secret": TOKEN}
    bots = {
        "good": good,
        "stream": good | {"backend": {"type": "stream", "url": bad_url}, "webhook": webhook},
        "realtime": good | {"backend": {"type": "openai_realtime", "base_url": bad_url}},
    }
    bots |= {f"bot{number}": good for number in range(len(bots), BOTS)}
    return {"bots": bots, "sip": {"allow": ["127.0.0.1"]}, "http": {"token": TOKEN}}


def misbehave(name: str, target: Target) -> str:
    with logging_to_stderr("error"):
        try:
            return uvloop.run(PEERS[name](target))
        except (GatewayError, OSError) as error:
            raise GatewayError(f"{name} could not do its part: {error!r}") from None


async def new_call(gateway: Served, generator: CallGenerator, script: Script, after_s: float) -> str:
    await asyncio.sleep(after_s)
    try:
        async with generator.call(gateway.uri("good"), LoadCaller(script.caller_audio())):
            return "taken"
    except CallFailed as error:
        return f"refused: {error.status or error.reason}"


def lost_and_gaps(callers: list[LoadCaller], began: float, ended: float) -> tuple[int, np.ndarray]:
    """Each caller is owed a packet for every 20 ms. One may fall on either side of an edge."""
    every = (np.array(caller.arrivals) for caller in callers)
    arrivals = [times[(began <= times) & (times < ended)] for times in every]
    lost = sum(max(int((ended - began) / FRAME_S) - 1 - len(times), 0) for times in arrivals)
    return lost, 1000 * np.concatenate([np.diff([began, *times, ended]) for times in arrivals])


async def measure(options: argparse.Namespace, folder: Path) -> list[str]:
    script, loop, faults = await Script.spoken(), asyncio.get_running_loop(), []
    async with AsyncExitStack() as stack:
        pool = stack.enter_context(ProcessPoolExecutor(1, multiprocessing.get_context("spawn")))
        await loop.run_in_executor(pool, prepare)
        bad = stack.enter_context(socket.create_server(LOOPBACK))
        bot = await stack.enter_async_context(TalkingBot(script, LOOPBACK))
        gateway = await stack.enter_async_context(served(settings(bot.url, bad, script, folder), folder))
        generator = await stack.enter_async_context(call_generator(gateway.uri("good")))
        audio = script.caller_audio(noise_dbfs=NOISE_DBFS)
        callers = [LoadCaller(audio, probe=not number % 5) for number in range(options.calls)]
        bot.callers_to_pace.add("paced")
        for number, caller in enumerate(callers):
            user = "paced" if number % 2 else "ahead"
            await stack.enter_async_context(generator.call(gateway.uri("good"), caller, user=user))
            await asyncio.sleep(0.1)
        print("|", " | ".join(COLUMNS), "|\n" + "| --- " * len(COLUMNS) + "|")
        for name in options.peers or PEERS:
            target = Target(gateway.sip, gateway.http, bad, script, options.seconds)
            began, cpu_s = time.time(), gateway.usage().cpu_s
            call, outcome = await asyncio.gather(
                new_call(gateway, generator, script, options.seconds / 2),
                loop.run_in_executor(pool, misbehave, name, target),
            )
            cpu = (gateway.usage().cpu_s - cpu_s) / (time.time() - began)
            await asyncio.sleep(SETTLE_S + 0.2)  # callers read their packets every 0.1 s
            lost, gaps = lost_and_gaps(callers, began, time.time() - 0.2)
            row = (name, lost, f"{np.percentile(gaps, 99):.0f}", f"{gaps.max():.0f}", f"{cpu:.0%}", call, outcome)
            print("|", " | ".join(map(str, row)), "|", flush=True)
            faults += [f"{name}: {lost} packets lost"] * bool(lost) + [f"{name}: a call was {call}"] * (call != "taken")
    return faults


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", nargs="*", metavar="PEER", help=f"default: all of {', '.join(PEERS)}")
    parser.add_argument("--calls", type=int, default=50, choices=range(1, 191), metavar="1-190", help="default: 50")
    parser.add_argument("--seconds", type=float, default=6, help="for each peer; default: 6")
    arguments = parser.parse_args()
    if unknown := set(arguments.peers) - set(PEERS):
        parser.error(f"there is no peer {min(unknown)}; choose from {', '.join(PEERS)}")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the gateway is stopped too
    with TemporaryDirectory() as scratch, logging_to_stderr("error"), suppress(KeyboardInterrupt):
        try:
            found = uvloop.run(measure(arguments, Path(scratch)))
        except GatewayError as error:
            found = [str(error)]
        print(*(f"FAIL {fault}" for fault in found) if found else ["PASS"], sep="\n")
        sys.exit(bool(found))
    sys.exit(130)
