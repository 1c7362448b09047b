import asyncio
import base64
import json
import subprocess
import sys
import time
from collections import Counter
from functools import partial

import aiohttp
import numpy as np
import pytest
from typer.testing import CliRunner

from gateway.audio.g711 import PCMU
from gateway.audio.g722 import G722Decoder
from gateway.audio.sound import dbfs
from gateway.bench.load import report as load_report
from gateway.bench.load.bot import TalkingBot
from gateway.bench.load.caller import ECHO_TICKS, LoadCaller
from gateway.bench.load.generator import LossyLink
from gateway.bench.load.profile import Profile, Trait, noise_dbfs_of
from gateway.bench.load.report import Measured, Outcome, faults
from gateway.bench.load.run import LOOPBACK, Plan, confirm_from_records, measure
from gateway.bench.load.script import Script, new_encoder, without_pauses
from gateway.cli import app
from gateway.errors import GatewayError
from gateway.sip import Uri
from tests.support.servers import stream_gateway
from tests.support.sounds import tone

SCRIPT = Script(without_pauses(tone(500, 1), 4), without_pauses(tone(900, 1), 2.4))
SILENCE = b"\xff" * 160
RATES = {"PCMU": 8000, "G722": 16000}


def converse(bot_talks, *, lost=(), seconds=8, codec="PCMU", noise_dbfs=None, **kind):
    """`bot_talks` is given the time, and when the caller began to talk. Returns the caller and what it sent."""
    caller, sent, onset = LoadCaller(SCRIPT.caller_audio(codec, noise_dbfs), **kind), [], None
    encode, loud = new_encoder(codec), tone(500, 0.02).at_rate(RATES[codec]).samples
    for tick in range(seconds * 50):
        now = tick / 50
        payload = encode(loud if bot_talks(now, onset) else np.zeros_like(loud))
        if tick not in lost:
            caller.hear([(tick * 160, payload, now)])
        sent.append(caller.speak(now))
        onset = onset or (now if caller.talking else None)
    return caller, sent


def decoded(payloads, codec):
    return np.array(list(map(G722Decoder().decode if codec == "G722" else PCMU.decode, payloads)))


def figures_of(*callers):
    return Measured(0, 8, [Outcome(caller) for caller in callers], {}).figures()


def stopping(now, onset, after_s=0.09, for_s=9):
    return now < 4 and not (onset and after_s < now - onset < for_s)


def test_a_probe_times_a_stop_and_misses_a_bot_that_talks_on_or_only_pauses():
    stopped, _ = converse(stopping, probe=True)
    late, _ = converse(partial(stopping, after_s=1.5), probe=True)
    paused, _ = converse(partial(stopping, for_s=0.4), probe=True)
    deaf, _ = converse(lambda now, _: now < 4, probe=True)
    figures = figures_of(stopped, late, paused, deaf)
    assert (figures["interruptions"], figures["missed_interruptions_pct"], figures["stop_p50_ms"]) == (4, 75, 120)


def test_a_plain_caller_talks_after_the_bot_and_an_echo_line_returns_it():
    caller, sent = converse(lambda now, _: now < 4)
    assert (set(sent[:220]), sent[230] in SCRIPT.utterance, caller.cut_ins) == ({SILENCE}, True, [])
    _, sent = converse(lambda now, _: now < 4, echo=True)
    assert set(sent[: ECHO_TICKS - 1]) == {SILENCE}
    assert dbfs(PCMU.decode(sent[ECHO_TICKS])) == pytest.approx(-35, abs=1)


def test_lost_packets_and_dead_or_mute_calls_are_counted():
    lossy, _ = converse(lambda now, _: now < 4, lost=range(5, 400, 10))
    figures = figures_of(lossy)
    assert (figures["failed_calls"], figures["gap_p99_ms"]) == (0, 40)
    assert figures["missing_packets_pct"] == pytest.approx(10, abs=0.3)
    assert faults(figures, {"gap_p99_ms": 40, "missing_packets_pct": 0.5, "stop_p50_ms": 200}) == [
        "missing packets, %: 9.77, and the limit is 0.5",
        "stop p50, ms: not measured, and the limit is 200",
    ]
    dead, mute = converse(lambda *_: True, lost=range(100, 400))[0], converse(lambda *_: False)[0]
    assert list(Measured(0, 8, [Outcome(dead), Outcome(mute)], {}).failures()) == [
        "no RTP came for over 2 s",
        "the bot was never heard",
    ]


def test_refused_calls_miss_no_packets_and_a_call_that_was_dropped_misses_the_rest():
    whole, dropped = converse(lambda *_: True)[0], converse(lambda *_: True, seconds=4)[0]
    outcomes = [
        Outcome(whole, admitted=True),
        Outcome(dropped, admitted=True, failure="it ended early"),
        Outcome(LoadCaller(SCRIPT.caller_audio()), failure="refused with 503"),
    ]
    figures = Measured(0, 8, outcomes, {}).figures()
    assert (figures["failed_calls"], figures["admitted_calls"], figures["missing_packets_pct"]) == (2, 2, 0)
    assert figures["admitted_missing_pct"] == pytest.approx(25, abs=0.2)


def test_mixed_has_its_shares_in_every_ten_calls_and_names_combine():
    def counts(profile, first=0):
        return Counter(trait for call in range(first, first + 10) for trait in Profile.parse(profile).traits_of(call))

    mixed = {"noise": 6, "paced": 5, "srtp": 3, "g722": 2, "recording": 3, "loss": 1}
    assert counts("mixed") == counts("mixed", 130) == mixed
    assert counts("srtp, mixed") == mixed | {"srtp": 10}
    assert counts("worst") == dict.fromkeys(mixed, 10)
    assert (counts("noise,paced"), counts("silent")) == ({"noise": 10, "paced": 10}, {})
    assert {noise_dbfs_of(call) for call in range(10)} == set(range(-52, -43))


def test_a_call_keeps_its_traits_when_others_are_left_out():
    mixed = Profile.parse("mixed")
    drawn = [mixed.traits_of(call) for call in range(200)]
    assert [mixed.without({Trait.SRTP}).traits_of(call) for call in range(200)] == [each - {"srtp"} for each in drawn]
    assert len(set(drawn)) > 20


@pytest.mark.parametrize("codec", RATES)
@pytest.mark.parametrize("echo", [False, True])
@pytest.mark.parametrize("level", [-52, -44])
def test_noise_keeps_its_level_before_and_after_speech_without_a_burst_at_the_joins(codec, echo, level):
    _, sent = converse(lambda *_: False, seconds=14, codec=codec, noise_dbfs=level, echo=echo, first_frame=37)
    levels = np.array([dbfs(frame) for frame in decoded(sent, codec)])
    speech = np.flatnonzero(levels > -30)
    assert (len(speech), speech[-1] - speech[0]) == (120, 119)
    assert levels[speech] == pytest.approx(-20, abs=1.5)
    assert np.delete(levels, [0, 1, 2, *speech, speech[-1] + 1]) == pytest.approx(level, abs=2.5)


@pytest.mark.parametrize("codec", RATES)
def test_noise_lies_under_the_echo_and_the_speech_too(codec):
    sent = partial(converse, lambda now, _: now < 4, codec=codec, echo=True)
    silent, noisy = decoded(sent()[1], codec), decoded(sent(noise_dbfs=-44)[1], codec)
    for ticks, level in ((slice(20, 190), -35), (slice(240, 330), -20)):
        assert dbfs(silent[ticks].ravel()) == pytest.approx(level, abs=1)
        assert dbfs((noisy - silent)[ticks].ravel()) == pytest.approx(-44, abs=1)


def test_a_stop_is_timed_in_g722_as_in_pcmu():
    assert figures_of(converse(stopping, probe=True, codec="G722")[0])["stop_p50_ms"] == 120


@pytest.mark.parametrize("codec", RATES)
def test_packets_that_are_read_together_are_judged_one_by_one(codec):
    encode, loud = new_encoder(codec), tone(500, 0.02).at_rate(RATES[codec]).samples
    caller = LoadCaller(SCRIPT.caller_audio(codec))
    caller.hear([(160 * tick, encode(loud * gain), tick) for tick, gain in enumerate([0, 1, 1, 0, 0])])
    assert (list(caller.audible), len(caller.arrivals)) == ([1, 2], 5)


def test_a_lossy_link_loses_and_reorders_its_shares():
    link = LossyLink("load1")
    numbers = [int(packet) for number in range(20000) for packet in link.deliver(b"%d" % number)]
    assert len(set(numbers)) == len(numbers) == pytest.approx(19600, abs=60)
    assert (np.diff(numbers) < 0).sum() == pytest.approx(200, abs=45)


async def test_the_bot_paces_only_the_callers_that_it_was_told_of():
    async def first_messages(caller):
        async with aiohttp.ClientSession() as http, http.ws_connect(bot.url) as socket, asyncio.timeout(10):
            began = time.monotonic()
            await socket.send_json({"event": "start", "start": {"customParameters": {"from_number": caller}}})
            sizes = {len(base64.b64decode((await socket.receive_json())["media"]["payload"])) for _ in range(10)}
            return sizes, time.monotonic() - began

    async with TalkingBot(SCRIPT, LOOPBACK) as bot:
        bot.callers_to_pace.add("paced")
        (paced, seconds), (ahead, _) = await first_messages("paced"), await first_messages("other")
    assert (paced, ahead, bot.paced_callers) == ({320}, {800}, {"paced"})
    assert seconds > 0.35  # never ahead of real time


def test_a_trait_that_left_no_evidence_fails_our_gateway_and_is_a_warning_on_a_target(tmp_path):
    traits = frozenset({Trait.RECORDING, Trait.LOSS})
    outcomes = [Outcome(converse(lambda *_: True)[0], traits) for _ in range(2)]
    records = [{"caller": f"load{n}", "media": {"lost": n - 1}, "recording": f"{n}.wav"} for n in (1, 2)]
    (tmp_path / "calls").mkdir()
    (tmp_path / "calls/day.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records) + '{"torn')
    (tmp_path / "1.wav").write_bytes(bytes(64000))
    confirm_from_records(outcomes, tmp_path)
    assert [outcome.confirmed for outcome in outcomes] == [{"recording"}, {"loss"}]
    measured = Measured(0, 8, outcomes, {}, verifiable=traits)
    own, target = measured.report({}, own_gateway=True), measured.report({}, own_gateway=False)
    assert (own["passed"], target["passed"], own["faults"]) == (False, True, target["warnings"])
    assert own["faults"][0] == "The trait recording took effect on only 1 of 2 calls."


@pytest.mark.slow
async def test_every_trait_takes_effect_on_a_real_gateway():
    measured = await measure(Plan(2, 2, profile=Profile.parse("worst")), SCRIPT, print)
    assert not measured.failures()
    assert measured.traits() == {trait: {"calls": 2, "confirmed": None if trait == "noise" else 2} for trait in Trait}


@pytest.mark.slow
async def test_a_silent_run_shows_no_trait():
    measured = await measure(Plan(2, 1, profile=Profile.parse("silent")), SCRIPT, print)
    assert (measured.failures(), [outcome.confirmed for outcome in measured.outcomes]) == ({}, [set(), set()])


async def test_a_target_that_refuses_a_named_trait_is_an_error(tmp_path):
    async with TalkingBot(SCRIPT, LOOPBACK) as bot, stream_gateway(tmp_path, bot.url) as gateway:
        plan = Plan(1, 1, Uri.parse(f"sip:bot@{gateway.sip_address}"), profile=Profile.parse("mixed,srtp"))
        with pytest.raises(GatewayError, match="does not accept PCMU with SRTP"):
            await measure(plan, SCRIPT, print)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("media", "refused"),
    [
        ({"codecs": ["PCMU"]}, ["g722", "srtp"]),
        ({}, ["srtp"]),
        ({"codecs": ["PCMU"], "srtp": "optional"}, ["g722"]),
        ({"srtp": "optional"}, []),
    ],
)
async def test_what_a_target_cannot_give_is_left_out_and_reported(tmp_path, media, refused):
    async with TalkingBot(SCRIPT, LOOPBACK) as bot, stream_gateway(tmp_path, bot.url, top={"media": media}) as gateway:
        plan = Plan(1, 1, Uri.parse(f"sip:bot@{gateway.sip_address}"), profile=Profile.parse("worst"))
        report = (await measure(plan, SCRIPT, print)).report({"failed_calls": 0}, own_gateway=False)
    left_out = sorted([*refused, "paced", "recording"])
    assert (report["passed"], report["traits_left_out"]) == (True, left_out)
    assert set(report["traits"]) == set(Trait) - set(left_out)
    assert all(any(f"{trait} was left out" in warning for warning in report["warnings"]) for trait in left_out)


@pytest.mark.parametrize(("cpu", "late", "warned"), [(30, 0, False), (90, 0, True), (30, 5, True)])
def test_a_tester_at_its_limit_says_so(cpu, late, warned):
    assert bool(load_report.tester_warnings({"tester_cpu_pct": cpu, "tester_late_pct": late})) == warned


@pytest.mark.slow
async def test_a_running_gateway_has_no_process_figures_and_its_refusals_are_failures(tmp_path):
    async with TalkingBot(SCRIPT, LOOPBACK) as bot, stream_gateway(tmp_path, bot.url, top={"max_calls": 2}) as gateway:
        target = Uri.parse(f"sip:bot@{gateway.sip_address}")
        with pytest.raises(GatewayError, match="did not connect to the bot"):
            await measure(Plan(1, 1, target, LOOPBACK), SCRIPT, print)
        measured = await measure(Plan(3, 1, target), SCRIPT, print)
    assert measured.failures()["refused with 503"] >= 1
    assert any(outcome.caller.audible for outcome in measured.outcomes)
    assert measured.figures()["cpu_ms_per_call_s"] is None
    assert "not the built-in one" in measured.warnings[0]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("--calls 0", "--calls"),
        ("--bot-listen 127.0.0.1:1", "goes with --target"),
        ("--target sip:a@127.0.0.1 --max-mb 1", "--max-mb"),
        ("--target sip:a@127.0.0.1 --bot-listen 80", "host:port"),
        ("--profile loud", "none of mixed, worst"),
        ("--profile silent,noise", "cannot have noise"),
        ("--target sip:a@127.0.0.1 --profile recording", "record_audio"),
        ("--target sip:a@127.0.0.1 --profile paced", "--bot-listen"),
        ("--max-gap-ms nan", "--max-gap-ms"),
        ("--out no/such/folder.json", "--out"),
    ],
)
def test_bad_options_are_refused_before_any_call(arguments, complaint):
    result = CliRunner().invoke(app, ["bench", "load", *arguments.split()], env={"TERM": "dumb", "COLUMNS": "200"})
    assert (result.exit_code, complaint in result.output) == (2, True)


@pytest.mark.slow
@pytest.mark.timeout(300)
def test_the_command_starts_a_gateway_and_fails_a_threshold(tmp_path):
    options = ["--calls", "3", "--seconds", "16", "--max-cpu-ms", "0", "--json", "--out", tmp_path / "load.json"]
    run = subprocess.run([sys.executable, "-m", "gateway", "bench", "load", *options], capture_output=True, text=True)
    report = json.loads(run.stdout)
    assert report == json.loads((tmp_path / "load.json").read_text())
    assert (run.returncode, report["version"], report["passed"]) == (1, 1, False)
    assert (report["profile"], report["traits_left_out"]) == ("mixed", [])
    assert any("CPU" in fault for fault in report["faults"])
    assert report["figures"]["stop_p50_ms"] is not None
