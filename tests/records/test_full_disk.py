"""A gateway whose writes really fail: on a small tmpfs that is filled up, and under a limit on the size of files."""

import asyncio
import json
import os
import re
import resource
import shutil
import subprocess
import sys
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import aiohttp
import pytest
import soundfile

from gateway.bench.phone import dial
from gateway.example.service import BookingService
from gateway.net import Address
from gateway.records.journal import read_records
from gateway.sip import Uri
from tests.support.servers import ANY_PORT, stream_bot, wav
from tests.support.sounds import tone, tone_seconds
from tests.support.waiting import until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's prlimit and mount namespaces")

EXAMPLE = Path(__file__).parents[2] / "config/booking.yaml"
BEFORE, DURING, AFTER = 400, 900, 1300
MOUNT = ["unshare", "--map-root-user", "--mount", "sh", "-ec", 'mount -t tmpfs -o size=2m none "$0"; exec "$@"']


class SmallDisk:
    def __init__(self, folder):
        self.launcher, self._folder = [*MOUNT, folder], folder
        if not shutil.which("unshare") or subprocess.run([*self.launcher, "true"], check=False).returncode:
            pytest.skip("this machine gives no mount namespace")

    def seen(self, pid):
        return Path(f"/proc/{pid}/root{self._folder}")

    def fill(self, pid):
        with suppress(OSError), (self.seen(pid) / "ballast").open("wb", buffering=0) as file:
            for _ in range(1000):
                file.write(bytes(4096))
        assert shutil.disk_usage(self.seen(pid)).free == 0

    def free(self, pid):
        (self.seen(pid) / "ballast").unlink()


class SizeLimit:
    def __init__(self, folder):
        self.launcher, self._folder = [], folder

    def seen(self, _):
        return self._folder

    def fill(self, pid):
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (100, resource.RLIM_INFINITY))

    def free(self, pid):
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)


@pytest.fixture(params=[SmallDisk, pytest.param(SizeLimit, marks=pytest.mark.slow)])
def disk(request, tmp_path):
    (tmp_path / "data").mkdir()
    return request.param(tmp_path / "data")


@asynccontextmanager
async def gateway_on(disk, folder, bot):
    """Yields its process id, and its log as it grows. That goes through a pipe, which no limit on files touches."""
    (config := folder / "gateway.yaml").write_text(
        json.dumps({"sip": ANY_PORT, "http": ANY_PORT, "bots": {"bot": bot}})
    )
    line = [*disk.launcher, sys.executable, "-B", "-m", "gateway", "serve", "--config", config]
    process, log = await asyncio.create_subprocess_exec(*line, stderr=subprocess.PIPE, limit=1 << 20), {}

    async def read():
        async for text in process.stderr:
            print(text.decode(), end="")
            with suppress(ValueError):
                entry = json.loads(text)
                log[entry["event"]] = entry

    reading = asyncio.create_task(read())
    try:
        await until(lambda: "ready" in log)
        yield process.pid, log
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()
        await reading


@pytest.mark.wall_clock
async def test_calls_go_on_and_their_records_are_written_when_there_is_room(disk, tmp_path):
    async def echo(bot):
        while message := await bot.until("media"):
            await bot.send("media", payload=message["media"]["payload"])

    async def converse(phone, hz):
        await phone.say(tone(hz, 0.6))
        assert await phone.until(lambda: tone_seconds(phone.heard.samples, hz) > 0.1, 20)

    async with stream_bot(echo) as (url, _):
        bot = {"backend": {"type": "stream", "url": url}, "apology": wav(tmp_path, "sorry", tone(300, 0.1))}
        bot |= {"record_audio": True, "barge_in": {"mode": "off"}, "response_timeout_s": None}
        async with gateway_on(disk, tmp_path, bot) as (pid, log):
            data, target = disk.seen(pid), Uri.parse(f"sip:bot@{log['ready']['sip']}")
            async with dial(target) as long:
                await converse(long, BEFORE)
                assert await long.until(lambda: any(one.stat().st_size > 32_000 for one in data.rglob("*.wav")), 20)
                disk.fill(pid)
                async with dial(target) as short:
                    await converse(short, DURING)
                await until(lambda: "record_not_saved" in log and "recording_gap" in log)
                assert list(read_records(data)) == []
                url = f"http://{log['ready']['http']}/calls/{short.session.call_id}"
                async with aiohttp.request("GET", url) as response:
                    assert response.status == 200
                disk.free(pid)
                await until(lambda: list(read_records(data)))
                await converse(long, AFTER)
            await until(lambda: len(list(read_records(data))) == 2)
            lines = [json.loads(line) for day in data.glob("calls/*") for line in day.read_text().splitlines()]
            outcomes = {line["call_id"]: line["outcome"] for line in lines}
            assert outcomes == {phone.session.call_id: "remote_bye" for phone in (short, long)}
            [name] = [line["recording"] for line in lines if line["call_id"] == long.session.call_id]
            caller = soundfile.read(data / name)[0][:, 0]
            assert min(tone_seconds(caller, BEFORE), tone_seconds(caller, AFTER)) > 0.1


async def test_a_booking_that_cannot_be_written_down_is_not_sent_and_the_caller_is_told(disk, tmp_path):
    async def hear(text):
        async with asyncio.timeout(60):
            await chat.stdout.readuntil(text.encode())

    config = shutil.copy(EXAMPLE, tmp_path)
    async with BookingService(":memory:", Address("127.0.0.1", 0)) as service:
        line = [*disk.launcher, sys.executable, "-Bu", "-m", "gateway", "chat", "booking", "--config", config]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        chat = await asyncio.create_subprocess_exec(*line, **pipes, env=os.environ | {"BOOKING_URL": service.url})
        try:
            await hear("What day suits you")
            disk.fill(chat.pid)
            chat.stdin.write(b"Tomorrow morning\nyes\n")
            await hear("did not go through")
            assert not service.writes
            await hear("Shall I try again?")
            disk.free(chat.pid)
            chat.stdin.write(b"yes\n")
            await hear("I have booked")
            assert len(service.writes) == len(service.bookings()) == 1
        finally:
            with suppress(ProcessLookupError):
                chat.kill()
            print(await chat.communicate())


async def test_a_correction_that_found_no_room_is_flagged_after_a_restart(disk, tmp_path):
    program = """
import asyncio, pathlib, sys
from gateway.actions import Ledger
from tests.actions.rig import *

async def wait_for_the_test(word):
    print("step", word, flush=True)
    await asyncio.to_thread(input)

async def main(folder, url):
    async with Ledger(folder, bots(url)) as ledger:
        await book(actions := answer(ledger), FRIDAY)
        await ledger.count_flagged()
        await wait_for_the_test("booked")
        await book(actions, SATURDAY)
        await actions.close()

async def restart(folder, url):
    await wait_for_the_test("stopped")
    async with Ledger(folder, bots(url)):
        print("flag:", stored(folder)[0].flag)

try:
    asyncio.run(main(pathlib.Path(sys.argv[1]), sys.argv[2]))
finally:
    asyncio.run(restart(pathlib.Path(sys.argv[1]), sys.argv[2]))
"""
    async with BookingService(":memory:", Address("127.0.0.1", 0)) as service:
        line = [*disk.launcher, sys.executable, "-Bc", program, tmp_path / "data", service.url]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        process = await asyncio.create_subprocess_exec(*line, **pipes, cwd=EXAMPLE.parents[1])
        try:
            for word, change in ((b"booked", disk.fill), (b"stopped", disk.free)):
                await process.stdout.readuntil(b"step " + word)
                change(process.pid)
                process.stdin.write(b"\n")
            output, complaint = await process.communicate()
        finally:
            with suppress(ProcessLookupError):
                process.kill()
        assert len(service.writes) == 1
    assert re.search(rb"flag: the ledger (cannot|could not) be written", output)
    assert (process.returncode, b"the ledger could not be written (actions: 1" in complaint) == (1, True)
