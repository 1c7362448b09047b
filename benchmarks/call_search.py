"""How long a search of many calls takes, and how much memory. docs/search.md has the figures.

    python benchmarks/call_search.py [--calls 100000] [--days 90]

The records are copies of a few real ones, each with its own id, caller and time, and a few words from a list of 20,000.
The searches are requests to a running gateway, and the commands are whole processes.
"""

import argparse
import asyncio
import json
import os
import random
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import aiohttp
import psutil

from gateway.audio.sound import TELEPHONE_RATE, silent_frame
from gateway.audio.wav import write_wav
from gateway.records.index import FILE_NAME
from gateway.records.journal import day_of, encode

REAL_RECORDS = Path(__file__).parents[1] / "tests/records/release_063f37e.jsonl"
REPEATS = 7
SEARCHES = {
    "the latest": "",
    "a caller": "caller=030 10000123",
    "the end of a number": "caller=*0123",
    "a bot and a result": "bot=bot-1&result=abandoned",
    "an outcome that none has": "outcome=no_ack",
    "a flag": "flag=not_understood",
    "the last week": "since=7d",
    "a rare word": "words=word12345",
    "a word in most calls": "words=suits",
    "a phrase in most calls": 'words="what day suits you"',
    "the start of 20,000 words": "words=wo",
    "words, bot, result and flag": "words=friday please&bot=bot-1&result=done&flag=interrupted",
}


def write_records(folder: Path, calls: int, days: int) -> None:
    real, chance = [json.loads(line) for line in REAL_RECORDS.read_bytes().splitlines()], random.Random(0)
    (folder / "calls").mkdir(parents=True)
    midnight = time.time() // 86_400 * 86_400
    with ExitStack() as stack:
        files = {}
        for number in range(calls):
            record, at = chance.choice(real), round(midnight - days * 86_400 * (1 - number / calls), 3)
            words = " ".join(f"word{chance.randrange(20_000)}" for _ in range(5))
            own = {"call_id": f"call-{number}", "caller": f"+493010{chance.randrange(calls):06}", "started_at": at}
            own |= {"bot": f"bot-{number % 3}", "recording": None}
            own["transcript"] = [*record["transcript"], {"at": 1, "speaker": "caller", "text": words}]
            if (day := day_of(at)) not in files:
                files[day] = stack.enter_context((folder / f"calls/{day}.jsonl").open("wb"))
            files[day].write(encode(record | own) + b"\n")


def run_command(folder: Path, *line: str) -> None:
    began = time.monotonic()
    command = [sys.executable, "-m", "gateway", "calls", *line, "--data-dir", str(folder)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0, command
    print(f"gateway calls {' '.join(line):36} {time.monotonic() - began:6.1f} s {usage.ru_maxrss / 1024:5.0f} MB")


async def run_searches(folder: Path) -> None:
    write_wav(folder / "apology.wav", [silent_frame(160)], TELEPHONE_RATE)
    bot = {"apology": {"audio": "apology.wav"}, "backend": {"type": "stream", "url": "ws://127.0.0.1:9/"}}
    anywhere = {"listen": "127.0.0.1:0"}
    (config := folder / "gateway.yaml").write_text(json.dumps({"sip": anywhere, "http": anywhere, "bots": {"a": bot}}))
    line = ("-m", "gateway", "serve", "--config", config)
    gateway = await asyncio.create_subprocess_exec(sys.executable, *line, stderr=subprocess.PIPE)
    try:
        while (logged := json.loads(await gateway.stderr.readline()))["event"] != "ready":
            pass
        memory = psutil.Process(gateway.pid).memory_info
        before = memory().rss
        async with aiohttp.ClientSession(f"http://{logged['http']}", raise_for_status=True) as client:
            paths = {name: f"/calls?{query}" for name, query in SEARCHES.items()}
            for name, path in (paths | {"statistics of a week": "/stats?since=7d", "of all": "/stats"}).items():
                times = []
                for _ in range(REPEATS):
                    began = time.monotonic()
                    answer = await (await client.get(path)).json()
                    times.append((time.monotonic() - began) * 1000)
                assert answer["complete"]
                found = answer["total"] if "calls" in answer else answer["total"]["calls"]
                print(f"{name:30} {found:7} calls  median {median(times):5.0f} ms  worst {max(times):5.0f} ms")
        print(f"The gateway's memory went from {before >> 20} to {memory().rss >> 20} MB.")
    finally:
        gateway.terminate()
        await gateway.communicate()


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    options.add_argument("--calls", type=int, default=100_000)
    options.add_argument("--days", type=int, default=90)
    given = options.parse_args()
    with TemporaryDirectory() as name:
        data_dir = Path(name, "data")
        write_records(data_dir, given.calls, given.days)
        run_command(data_dir, "index")
        records = sum(path.stat().st_size for path in data_dir.glob("calls/*.jsonl"))
        print(f"Records: {records >> 20} MB. Index: {(data_dir / 'calls' / FILE_NAME).stat().st_size >> 20} MB.")
        asyncio.run(run_searches(Path(name)))
        for line in (["list"], ["list", "--limit", "0"], ["stats"], ["erase", "--yes", "--call-id", "call-1"]):
            run_command(data_dir, *line)


if __name__ == "__main__":
    main()
