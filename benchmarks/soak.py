"""Whether a real `gateway serve` leaks under calls that come, go and break. Exits with 1 if it does.

Traffic comes in bouts. After each, with no call left, the gateway must be back where it was after the earlier ones.
"""

import argparse
import asyncio
import secrets
import signal
import socket
import sys
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory

import aiohttp
import uvloop
from prometheus_client.parser import text_string_to_metric_families

from gateway.bench.load.bot import TalkingBot
from gateway.bench.load.caller import LoadCaller
from gateway.bench.load.generator import CallGenerator, call_generator
from gateway.bench.load.run import LOOPBACK, stream_bot
from gateway.bench.load.script import Script
from gateway.bench.served import Served, served
from gateway.errors import GatewayError
from gateway.logs import logging_to_stderr
from gateway.sip import CallFailed

BOUT_S = 20
REST_S = 3
WARM_UP = 0.25  # of the bouts
FEWEST_BOUTS = 4
RING_S = 1.5
TIMEOUT_S = 15
GREETING = "Hello, please tell me what I can do for you today."
CRASHES = ("call_crashed", "backend_crashed")
# The workers' allocators grow in steps, and thread pools fill up by and by.
ALLOWED_GROWTH = {"gateway MB": 5, "all MB": 30, "descriptors": 2, "threads": 2, "tasks": 1, "processes": 0}

Sample = dict[str, float]


@dataclass
class Traffic:
    gateway: Served
    generator: CallGenerator
    bot: TalkingBot
    script: Script
    random: Random
    done: Counter[str] = field(default_factory=Counter)
    failed: Counter[str] = field(default_factory=Counter)

    async def bout(self, lines: int) -> None:
        until = time.monotonic() + BOUT_S
        others = (self.hang_up_during_inference, self.cancel_while_ringing, self.cancel_crossing_200)
        scenarios = [self.stream_call] * lines + list(others)
        await asyncio.gather(self._drop_backends(), *(self._repeat(scenario, until) for scenario in scenarios))

    async def stream_call(self) -> None:
        caller = self._caller(echo=self.random.random() < 0.2)
        async with self.generator.call(self.gateway.uri("stream"), caller) as session:
            await asyncio.wait([session.ended], timeout=self.random.uniform(0.2, 7))

    async def hang_up_during_inference(self) -> None:
        """Recognition begins 0.2 s after the caller's last word, and synthesis follows it."""
        caller = self._caller(echo=False)
        async with self.generator.call(self.gateway.uri("parrot"), caller), asyncio.timeout(2 * TIMEOUT_S):
            for talking in (True, False):
                while caller.talking != talking:  # noqa: ASYNC110 - a caller has no events
                    await asyncio.sleep(0.02)
            await asyncio.sleep(self.random.uniform(0.3, 1.3))

    async def cancel_while_ringing(self) -> None:
        caller, timeout_s = self._caller(echo=False), self.random.uniform(0.3, 1)
        try:
            async with self.generator.call(self.gateway.uri("slow"), caller, timeout_s=timeout_s):
                raise GatewayError("it was answered")
        except CallFailed as error:
            if error.reason != "no_answer":
                raise

    async def cancel_crossing_200(self) -> None:
        """By hand, since a user agent never cancels what it knows to be answered."""
        loop, target, call_id = asyncio.get_running_loop(), self.gateway.uri("stream"), secrets.token_hex(8)
        with socket.socket(type=socket.SOCK_DGRAM) as udp, socket.socket(type=socket.SOCK_DGRAM) as rtp:
            rtp.bind(LOOPBACK)
            udp.connect((target.host, target.port))
            udp.setblocking(False)
            here, to = f"127.0.0.1:{udp.getsockname()[1]}", f"To: <{target}>"

            def send(method: str, number: int, branch: str, to: str, body: str = "") -> None:
                lines = (
                    f"{method} {target} SIP/2.0",
                    f"Via: SIP/2.0/UDP {here};branch=z9hG4bK{call_id}{branch}",
                    f"From: <sip:soak@{here}>;tag=1\r\n{to}\r\nCall-ID: {call_id}\r\nCSeq: {number} {method}",
                    f"Contact: <sip:soak@{here}>\r\nMax-Forwards: 70\r\nContent-Type: application/sdp",
                    f"Content-Length: {len(body)}\r\n\r\n{body}",
                )
                udp.send("\r\n".join(lines).encode())

            async def final(method: str) -> list[str]:
                while True:
                    lines = (await loop.sock_recv(udp, 8192)).decode().split("\r\n")
                    is_ours = any(line.startswith("CSeq") and line.endswith(method) for line in lines)
                    if is_ours and lines[0].startswith("SIP/2.0") and not lines[0].startswith("SIP/2.0 1"):
                        return lines

            sdp = "v=0\r\no=- 1 1 IN IP4 127.0.0.1\r\ns=-\r\nc=IN IP4 127.0.0.1\r\nt=0 0\r\nm=audio {} RTP/AVP 0\r\n"
            async with asyncio.timeout(TIMEOUT_S):
                send("INVITE", 1, "a", to, sdp.format(rtp.getsockname()[1]))
                if " 200 " not in (answer := await final("INVITE"))[0]:
                    raise GatewayError(answer[0])
                tagged = next(line for line in answer if line.startswith("To:"))
                send("CANCEL", 1, "a", to)
                await final("CANCEL")
                send("ACK", 1, "b", tagged)
                send("BYE", 2, "c", tagged)
                await final("BYE")

    async def _drop_backends(self) -> None:
        await asyncio.sleep(self.random.uniform(0.3, 0.9) * BOUT_S)
        self.done["backends dropped"] += self.bot.drop_all()

    async def _repeat(self, scenario: Callable[[], Awaitable[None]], until: float) -> None:
        name = scenario.__name__.replace("_", " ")
        while time.monotonic() < until:
            try:
                await scenario()
                self.done[name] += 1
            except (GatewayError, OSError) as error:
                self.failed[f"{name}: {str(error) or 'timed out'}"] += 1
            await asyncio.sleep(self.random.uniform(0.1, 1))

    def _caller(self, *, echo: bool) -> LoadCaller:
        return LoadCaller(self.script.caller_audio(), probe=self.random.random() < 0.5, echo=echo)


async def sample_at_rest(gateway: Served) -> Sample:
    """The least of a few looks, since an idle gateway has its chores too."""
    looks = []
    await asyncio.sleep(REST_S)
    async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(TIMEOUT_S)) as http:
        for _ in range(5):
            async with http.get(f"http://{gateway.http}/metrics", raise_for_status=True) as response:
                families = text_string_to_metric_families(await response.text())
            [tasks] = (family.samples[0].value for family in families if family.name.endswith("_tasks"))
            own, every = gateway.usage(workers=False), gateway.usage()
            looks.append((own.memory_mb, every.memory_mb, every.descriptors, every.threads, tasks, every.processes))
            await asyncio.sleep(0.3)
    return dict(zip(ALLOWED_GROWTH, map(min, zip(*looks, strict=True)), strict=True))


def judge(samples: list[Sample]) -> list[str]:
    """Prints the first and the last third of what follows the warm-up, and returns what has grown."""
    warm = samples[round(len(samples) * WARM_UP) :]
    third, grown = max(len(warm) // 3, 1), []
    print("\n| at rest | early | late | growth allowed |\n| --- | --- | --- | --- |")
    for name, allowed in ALLOWED_GROWTH.items():
        early, late = (median(sample[name] for sample in part) for part in (warm[:third], warm[-third:]))
        print(f"| {name} | {round(early, 1):g} | {round(late, 1):g} | {allowed} |")
        if late - early > allowed:
            grown.append(f"{name} grew by {late - early:.1f}")
    return grown


async def soak(options: argparse.Namespace, folder: Path) -> list[str]:
    script, samples = await Script.spoken(), []
    async with TalkingBot(script, LOOPBACK) as bot, TalkingBot(script, LOOPBACK, accept_after_s=RING_S) as slow:
        bots = {name: stream_bot(each.url, script, folder) for name, each in (("stream", bot), ("slow", slow))}
        bots["parrot"] = {"greeting": GREETING}
        async with served({"bots": bots}, folder) as gateway, call_generator(gateway.uri("stream")) as generator:
            traffic, began = Traffic(gateway, generator, bot, script, Random(options.seed)), time.monotonic()
            print(f"{'minute':>12}", *(f"{name:>12}" for name in ALLOWED_GROWTH))
            while time.monotonic() - began < 60 * options.minutes or len(samples) < FEWEST_BOUTS:
                await traffic.bout(options.lines)
                samples.append(await sample_at_rest(gateway))
                row = ((time.monotonic() - began) / 60, *samples[-1].values())
                print(*(f"{round(value, 1):12g}" for value in row), flush=True)
    faults = judge(samples)
    print("\n" + ", ".join(f"{name}: {count}" for name, count in sorted(traffic.done.items())))
    troubles = traffic.failed + Counter(entry["event"] for entry in gateway.log() if entry.get("event") in CRASHES)
    return faults + [f"{count} times {trouble}" for trouble, count in troubles.items()]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=20, help="default: 20; it takes 2 at least")
    parser.add_argument("--lines", type=int, default=8, choices=range(1, 51), metavar="1-50", help="stream calls (8)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="for the gateway's log and records")
    arguments = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the gateway is stopped too
    with TemporaryDirectory() as scratch, logging_to_stderr("error"), suppress(KeyboardInterrupt):
        try:
            (place := arguments.keep or Path(scratch)).mkdir(exist_ok=True)
            found = uvloop.run(soak(arguments, place.resolve()))
        except (GatewayError, OSError, aiohttp.ClientError) as error:
            found = [str(error) or "the gateway stopped answering"]
        print(*(f"FAIL {fault}" for fault in found) if found else ["PASS"], sep="\n")
        sys.exit(bool(found))
    sys.exit(130)
