"""Real calls to stream bots, with prepared audio in place of speech models."""

import asyncio
import json
import signal
import sys
from contextlib import closing
from functools import partial
from importlib.util import find_spec
from random import Random

import numpy as np
import pytest
from typer.testing import CliRunner

from gateway.audio.sound import Audio, dbfs, silence
from gateway.bench.caller import ScriptedCaller
from gateway.bench.line import ECHO_DELAY_S, Line
from gateway.bench.network import Impairment
from gateway.bench.phone import DialOptions, dial
from gateway.bench.results import read_results
from gateway.bench.suite import Suite
from gateway.bench.track import AUDIBLE_DBFS
from gateway.cli import app
from gateway.media.udp import UdpSocket
from gateway.net import Address
from gateway.sip import Uri
from tests.support.servers import ANY_PORT, records, stream_bot, stream_gateway, wav
from tests.support.sounds import FRAME, RATE, tone, tone_seconds

GREETING = Audio(np.concatenate([tone(300 + 50 * note, 0.1).samples for note in range(20)]), RATE)
BUZZ = Audio(sum(tone(130 * n, 0.8, -20 - n).samples for n in range(1, 16)), RATE)  # voiced enough for classic mode


async def silent(bot):
    pass


async def start(folder, *arguments):
    pipe = asyncio.subprocess.PIPE
    command = (sys.executable, "-m", "gateway", *map(str, arguments))
    return await asyncio.create_subprocess_exec(*command, stdout=pipe, stderr=pipe, cwd=folder)


async def finish(process):
    out, err = await process.communicate()
    return process.returncode, out.decode(), err.decode()


async def command(folder, *arguments):
    return await finish(await start(folder, *arguments))


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """Side by side, as each spends seconds listening."""
    folder = tmp_path_factory.mktemp("bench")
    cue = {"interrupt_at_ms": 500, "user_audio": wav(folder, "buzz", BUZZ)["audio"]}
    cases = [
        {"case_id": "STOP_1", **cue, "expected": {"tts_should_stop": True}},
        {"case_id": "QUIET_1", **cue, "matrix": {"level_dbfs": -60}, "expected": {"tts_should_stop": False}},
    ]
    suite = {"turn_gap_ms": 300, "answer_timeout_s": 1, "thresholds": {"max_miss_rate": 0}, "cases": cases}
    (folder / "suite.json").write_text(json.dumps(suite))
    bot = {"greeting": wav(folder, "greeting", GREETING), "barge_in": {"mode": "classic"}}

    def bench(name, *arguments):
        return "bench", "suite.json", "--out", f"{name}.jsonl", *arguments

    async def interrupted(target):
        process = await start(folder, *bench("cut", "--target", target, "--repeats", 50, "--parallel", 1))
        async for line in process.stderr:
            if b"1/100" in line:
                break
        process.send_signal(signal.SIGINT)
        return await finish(process)

    async def run_all():
        async with stream_bot(silent) as (url, _), stream_gateway(folder, url, **bot) as gateway:
            own = bot | {"apology": bot["greeting"], "backend": {"type": "stream", "url": url}}
            (folder / "own.json").write_text(json.dumps({"sip": ANY_PORT, "bots": {"own": own}}))
            target, api, run = (
                f"sip:bot@{gateway.sip_address}",
                f"http://{gateway.http_address}",
                partial(command, folder),
            )
            jobs = {
                "ours": run(*bench("ours", "--target", target, "--api", api, "--json")),
                "off": run(*bench("off", "--config", "own.json", "--barge-in", "mode=off")),
                "cut": interrupted(target),
                "tune": run("tune", "suite.json", "--config", "own.json", "--values", "0.5", "--out", "tune"),
            }
            if find_spec("pjsua2"):
                jobs["pjsip"] = run("call", target, "--stack", "pjsua2", "--play", "buzz.wav", "--at", "0.5s")
            return dict(zip(jobs, await asyncio.gather(*jobs.values()), strict=True))

    return folder, asyncio.run(run_all())


def outcome(runs, name):
    folder, done = runs
    return done[name][0], {result.case_id: result for result in read_results([folder / f"{name}.jsonl"])}


@pytest.mark.slow
def test_a_stop_is_timed_and_the_gateway_adds_its_own_times(runs):
    status, results = outcome(runs, "ours")
    stop, quiet = results["STOP_1"], results["QUIET_1"]
    assert (status, json.loads(runs[1]["ours"][1])["miss_rate"]) == (0, 0)
    assert stop.tts_started_at < stop.user_speech_started_at < min(stop.vad_triggered_at, stop.tts_stopped_at)
    assert (stop.resumed, quiet.tts_stopped, quiet.vad_triggered_at) == (False, False, None)
    assert stop.audio_path.is_file()
    callers = {record["call_id"]: record["caller"] for record in records(runs[0])}
    assert callers[stop.call_id] == stop.calling_number != quiet.calling_number


@pytest.mark.slow
def test_a_prompt_that_ends_by_itself_is_a_miss(runs):
    status, results = outcome(runs, "off")
    assert (status, results["STOP_1"].tts_stopped) == (1, False)


@pytest.mark.slow
def test_a_call_that_cannot_be_placed_is_an_error(runs):
    async def call_nobody():
        async with stream_gateway(runs[0], "ws://127.0.0.1/", greeting=wav(runs[0], "hello", GREETING)) as gateway:
            target = f"sip:nobody@{gateway.sip_address}"
            arguments = ["bench", str(runs[0] / "suite.json"), "--target", target, "--out", str(out), "--parallel", "1"]
            return await asyncio.to_thread(CliRunner().invoke, app, arguments)

    out = runs[0] / "absent.jsonl"
    assert asyncio.run(call_nobody()).exit_code == 1
    assert ["404" in result.error for result in read_results([out])] == [True, True]


@pytest.mark.slow
def test_ctrl_c_keeps_the_finished_calls(runs):
    status, results = outcome(runs, "cut")
    assert (status, results["STOP_1"].tts_stopped, results["STOP_1"].vad_triggered_at) == (130, True, None)


@pytest.mark.slow
def test_tune_prints_the_settings_to_use(runs):
    status, out, err = runs[1]["tune"]
    assert (status, out.endswith("    barge_in:\n      sensitivity: 0.5\n")) == (0, True), err


@pytest.mark.slow
@pytest.mark.skipif(not find_spec("pjsua2"), reason="needs the pjsua2 extra")
def test_pjsip_places_the_same_call(runs):
    status, out, err = runs[1]["pjsip"]
    assert (status, "went quiet" in out) == (0, True), err
    assert "caller" in {record["caller"] for record in records(runs[0])}


async def test_the_line_reaches_the_bot(tmp_path):
    greeting = wav(tmp_path, "greeting", tone(500, 0.4, -10))
    async with (
        stream_bot(silent) as (url, bots),
        stream_gateway(tmp_path, url, greeting=greeting, barge_in={"mode": "off"}) as gateway,
    ):
        lossy = DialOptions(impairment=Impairment(0.2, 0, Random(1)))
        async with dial(Uri.parse(f"sip:bot@{gateway.sip_address}"), options=lossy) as phone:
            Line(phone, echo_db=-10, background=tone(1500, 0.1, -30))
            await phone.wait(1.2)
    assert min(tone_seconds(bots[0].audio(), hz) for hz in (500, 1500)) > 0.2
    assert dbfs(phone.said.samples[: round(ECHO_DELAY_S * RATE)]) == pytest.approx(-30, abs=1)
    assert records(tmp_path)[0]["media"]["lost"] > 0


async def test_a_prompt_whose_first_packet_is_barely_audible_is_heard_to_its_end(tmp_path):
    faint_start = [silence(FRAME * 21 // 2), tone(500, 0.01, AUDIBLE_DBFS + 1.5).samples, silence(5 * FRAME)]
    greeting = wav(tmp_path, "greeting", Audio(np.concatenate([*faint_start, tone(500, 0.5).samples]), RATE))
    async with (
        stream_bot(silent) as (url, _),
        stream_gateway(tmp_path, url, greeting=greeting) as gateway,
        dial(Uri.parse(f"sip:bot@{gateway.sip_address}")) as phone,
    ):
        caller = ScriptedCaller(phone, Line(phone), Suite())
        await caller.lead_up([])
        await caller.hear_out()
    assert len(caller.line.audible) == 1 + 25


async def test_jitter_swaps_packets_and_loses_none():
    with closing(UdpSocket("127.0.0.1", 0)) as far, closing(UdpSocket("127.0.0.1", 0)) as near:
        Impairment(0, 0.05, Random(1)).apply_to(near)
        for number in range(20):
            near.write(bytes([number]), Address("127.0.0.1", far.port))
        await asyncio.sleep(0.1)
        arrived = [data[0] for data, _, _ in far.read(20)]
    assert arrived != sorted(arrived) == list(range(20))
