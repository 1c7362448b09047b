"""SIP stacks that we did not write: SIPp and baresip."""

import csv
import shutil
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

from gateway.audio.sound import Audio
from gateway.audio.wav import read_wav, write_wav
from gateway.speech.models import default_whisper, whisper_folder
from gateway.speech.whisper import Whisper
from tests.support.servers import events, records
from tests.support.sounds import RATE, caller_says

BARESIP_MODULES = Path("/usr/lib/baresip/modules")


@pytest.mark.skipif(not shutil.which("sipp"), reason="SIPp is not installed (Debian: sip-tester)")
@pytest.mark.parametrize("loss_pct", [pytest.param(0, marks=pytest.mark.slow), 10])
def test_sipp_completes_200_of_200_calls(gateway, tmp_path, loss_pct):
    loopback = "-i 127.0.0.1 -mi 127.0.0.1 -ci 127.0.0.1 -bind_local"
    # With SIPp's five tries, 10% loss each way would fail one run in a hundred by chance alone.
    calls = f"-m 200 -r 40 -d 200 -lost {loss_pct} -max_invite_retrans 9 -max_non_invite_retrans 9 -timeout 90s"
    line = f"sipp {gateway.sip_address} -sn uac -s quiet {loopback} {calls} -nostdin -trace_stat -stf stats.csv"
    subprocess.run(line.split(), cwd=tmp_path, capture_output=True, check=False)
    *_, totals = csv.DictReader((tmp_path / "stats.csv").read_text().splitlines(), delimiter=";")
    assert (totals["SuccessfulCall(C)"], totals["FailedCall(C)"]) == ("200", "0")


@pytest.mark.skipif(not BARESIP_MODULES.is_dir(), reason="baresip is not installed (Debian: baresip-core)")
@pytest.mark.parametrize("codec", ["PCMU", pytest.param("PCMA", marks=pytest.mark.slow)])
def test_baresip_holds_a_call_with_audio_both_ways(gateway, tmp_path, codec):
    write_wav(tmp_path / "say.wav", [np.pad(caller_says("Good morning.").samples, (RATE // 2, 9 * RATE))], RATE)
    (tmp_path / "accounts").write_text(f"<sip:{codec}@127.0.0.1>;regint=0;audio_codecs={codec}\n")
    modules = "".join(f"module {name}.so\n" for name in ("g711", "aufile", "aubridge", "sndfile"))
    (tmp_path / "config").write_text(
        f"sip_listen 127.0.0.1:0\nnet_interface 127.0.0.1\nmodule_path {BARESIP_MODULES}\n{modules}"
        "module_tmp account.so\nmodule_app menu.so\n"
        f"audio_source aufile,{tmp_path}/say.wav\naudio_player aubridge,nowhere\nsnd_path {tmp_path}\n"
    )
    dial = f"/dial sip:quiet@{gateway.sip_address}"
    subprocess.run(["baresip", "-4", "-f", tmp_path, "-e", dial, "-t", "7"], capture_output=True, check=True)
    time.sleep(0.3)
    (record,) = (record for record in records(gateway.folder / "data") if record["caller"] == codec)
    assert (record["media"]["codec"], record["outcome"]) == (codec, "remote_bye")
    assert "morning" in events(record, "transcript")[0]["text"].lower()
    heard = read_wav(next(tmp_path.glob("*-dec.wav")))
    answer = Audio(heard.samples[RATE:], heard.rate)
    assert "morning" in Whisper(str(whisper_folder(default_whisper("en"))))(answer, "en").text.lower()
