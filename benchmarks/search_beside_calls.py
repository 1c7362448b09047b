"""Holds 50 calls on a real `gateway serve` while it searches, sums up and indexes 20,000 records."""

import asyncio
import time
from contextlib import AsyncExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import aiohttp
import numpy as np
import uvloop
from call_search import SEARCHES, write_records
from isolation import NOISE_DBFS, SETTLE_S, lost_and_gaps

from gateway.bench.load.bot import TalkingBot
from gateway.bench.load.caller import LoadCaller
from gateway.bench.load.generator import call_generator
from gateway.bench.load.run import LOOPBACK, stream_bot
from gateway.bench.load.script import Script
from gateway.bench.served import served
from gateway.logs import logging_to_stderr
from gateway.records.index import Index, delete_index, use_index

CALLS, RECORDS, SECONDS = 50, 20_000, 8
REQUESTS = {
    "nothing": ["/healthz"],
    "searching": [f"/calls?{query}" for query in SEARCHES.values()],
    "summing up": ["/stats"],
    "indexing": ["/calls"],
}


async def measure(folder: Path, data_dir: Path) -> None:
    script = await Script.spoken()
    async with AsyncExitStack() as stack:
        bot = await stack.enter_async_context(TalkingBot(script, LOOPBACK))
        gateway = await stack.enter_async_context(
            served({"bots": {"bot": stream_bot(bot.url, script, folder)}}, folder)
        )
        generator = await stack.enter_async_context(call_generator(gateway.uri("bot")))
        client = await stack.enter_async_context(aiohttp.ClientSession(f"http://{gateway.http}", raise_for_status=True))
        audio = script.caller_audio(noise_dbfs=NOISE_DBFS)
        callers = [LoadCaller(audio, probe=not number % 5) for number in range(CALLS)]
        for caller in callers:
            await stack.enter_async_context(generator.call(gateway.uri("bot"), caller))
            await asyncio.sleep(0.1)
        for name, paths in REQUESTS.items():
            if name == "indexing":
                delete_index(data_dir)
            began = time.time()
            while time.time() < began + SECONDS:
                for path in paths:
                    await (await client.get(path)).read()
                await asyncio.sleep(1 if name in ("nothing", "indexing") else 0)
            await asyncio.sleep(SETTLE_S + 0.2)
            lost, gaps = lost_and_gaps(callers, began, time.time() - 0.2)
            print(f"{name:11} {lost} lost; gaps: p99 {np.percentile(gaps, 99):.0f} ms, longest {gaps.max():.0f} ms")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch, logging_to_stderr("error"):
        write_records(records := Path(scratch, "data"), RECORDS, 90)
        use_index(records, Index.update)
        uvloop.run(measure(Path(scratch), records))
