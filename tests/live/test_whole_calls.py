"""`gateway serve` in its own process, with the real models."""

import asyncio
import subprocess
import sys
import urllib.request

import pytest
import soundfile

from gateway import __version__
from gateway.audio.sound import Audio
from gateway.bench.cut_in import cut_in
from gateway.call.call import ROUTINE
from gateway.speech.models import default_whisper, whisper_folder
from gateway.speech.whisper import Whisper
from tests.support.servers import call, events, served, stream_bot, wav
from tests.support.sounds import RATE, caller_says, tone


def command(*arguments):
    return subprocess.run([sys.executable, "-m", "gateway", *arguments], capture_output=True, text=True, check=False)


@pytest.mark.parametrize("bot", ["parrot", "classic"])
async def test_the_bot_speaks_is_interrupted_and_answers(gateway, bot):
    speech = caller_says("Please make it Saturday morning.")
    async with call(gateway, bot) as phone:
        result = await cut_in(phone, speech, 1.2)
    assert result.began_at < result.bot_stopped_at < result.ended_at < result.bot_answered_at
    answer = Audio(phone.heard.samples[round(result.ended_at * RATE) :], RATE)
    assert "saturday morning" in Whisper(str(whisper_folder(default_whisper("en"))))(answer, "en").text.lower()

    record = await gateway.record(phone)
    assert record.items() >= {"version": 1, "gateway_version": __version__, "bot": bot, "outcome": "remote_bye"}.items()
    assert len(record["settings_hash"]) == 12
    assert events(record, "interrupted")[0]["heard_text"].startswith("Hello and")
    assert events(record, "transcript")[0]["text"].lower().startswith("please make it")
    logged = [line["event"] for line in gateway.log() if line.get("call_id") == record["call_id"]]
    assert logged == [event["event"] for event in record["timeline"] if event["event"] not in ROUTINE]


def test_ready(gateway):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    assert direct.open(f"http://{gateway.http_address}/readyz").status == 200


@pytest.mark.slow
def test_the_call_command(gateway, tmp_path):
    recording = tmp_path / "call.wav"
    done = command(
        "call", f"sip:classic@{gateway.sip_address}", "--say", "Not today", "--at", "1s", "--record", recording
    )
    assert done.returncode == 0, done.stderr
    assert "went quiet" in done.stdout
    assert abs(soundfile.read(recording)[0]).max(axis=0).round(1).all()
    assert soundfile.info(recording).channels == 2


def test_the_call_command_names_a_refusal(gateway):
    done = command("call", f"sip:nobody@{gateway.sip_address}")
    assert (done.returncode, "404" in done.stderr, "Traceback" in done.stderr) == (1, True, False)


async def test_sigterm_hangs_up_after_drain_s_and_keeps_the_record(tmp_path):
    async with stream_bot(lambda bot: bot.play(tone(400, 20))) as (url, _):
        bot = {"apology": wav(tmp_path, "beep", tone(400, 1)), "backend": {"type": "stream", "url": url}}
        with served(tmp_path, {"bot": bot}, drain_s=0.2) as node:
            async with call(node) as phone:
                await phone.bot_speaks()
                node.process.terminate()
                await phone.wait(5)
                assert not phone.connected
            assert await asyncio.to_thread(node.process.wait, 10) == 0
    assert (await node.record(phone))["outcome"] == "shutdown"
