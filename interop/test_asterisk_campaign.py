"""`gateway dial` through Asterisk, with the real speech models. Both it and the gateway are killed on the way."""

import asyncio
import csv
import json
import re
import sys
from collections import Counter
from typing import NamedTuple

import numpy as np
import pytest

from interop.asterisk import asterisk
from interop.support import eventually, running, shipped
from tests.support.servers import events, records, wav
from tests.support.sounds import caller_says, tone, tone_seconds

GREETING = "This is the Riverside Clinic. Can you come tomorrow?"
MESSAGE_HZ = 700
AT_ONCE = 3
SPEECH = {
    "hello": "Hello?",
    "yes": "Yes I can.",
    "no": "No I can't make it.",
    "announcement": "I can't come to the phone right now. Please leave a message after the tone.",
}

# The variable SOUNDS is a folder, and NUMBER is what was dialled.
PHONES = """
[phones]
exten => yes,1,Goto(person,${EXTEN},1)
exten => no,1,Goto(person,${EXTEN},1)
exten => mailbox,1,Answer()
 same => n,Playback(${SOUNDS}/announcement)
 same => n,Wait(0.5)
 same => n,Playback(${SOUNDS}/beep)
 same => n,Record(${SOUNDS}/message-${NUMBER}.sln,0,20,qk)
exten => busy,1,Busy()
exten => busy_once,1,GotoIf(${EXISTS(${GLOBAL(RUNG_${NUMBER})})}?yes,1)
 same => n,Set(GLOBAL(RUNG_${NUMBER})=1)
 same => n,Busy()
exten => away,1,Ringing()
 same => n,Wait(1)
 same => n,Hangup(19)
exten => unknown,1,Hangup(1)
exten => talks_on,1,Answer()
 same => n(again),Playback(${SOUNDS}/announcement)
 same => n,Goto(again)
exten => rings_on,1,Ringing()
 same => n,Wait(60)

[person]
exten => _[a-z].,1,Answer()
 same => n,Wait(0.8)
 same => n,Playback(${SOUNDS}/hello)
 same => n,WaitForNoise(100,1,15)
 same => n,WaitForSilence(1200,1,15)
 same => n,Playback(${SOUNDS}/${EXTEN})
 same => n,WaitForNoise(100,1,15)
 same => n,WaitForSilence(500,1,15)
"""


class Expected(NamedTuple):
    result: str
    tries: int
    outcome: str
    coming: str = ""


EXPECTED = {
    "yes": Expected("answered", 1, "remote_bye", "true"),
    "no": Expected("answered", 1, "remote_bye", "false"),
    "mailbox": Expected("voicemail", 1, "voicemail_left"),
    "busy": Expected("busy", 2, "busy"),
    "busy_once": Expected("answered", 2, "remote_bye", "true"),
    "away": Expected("no_answer", 2, "no_answer"),
    "unknown": Expected("rejected", 1, "rejected"),
    "talks_on": Expected("unfinished", 1, "unfinished"),
    "rings_on": Expected("unfinished", 1, "unfinished"),
}
MIXED = ["yes", "mailbox", "busy", "no", "busy_once", "mailbox", "away", "yes", "busy", "no", "mailbox", "yes", "busy"]
CUT_OFF = ["talks_on", "talks_on", "rings_on"]  # they hold all lines, so it is known which calls the gateway dies in
LIST = {str(number): phone for number, phone in enumerate([*MIXED, *CUT_OFF, *MIXED, "unknown"], 220)}


def dialplan(folder):
    numbers = (
        f"exten => {number},1,Log(NOTICE,phone {number} is rung)\n same => n,Set(NUMBER={number})\n"
        f" same => n,Set(SOUNDS={folder})\n same => n,Goto(phones,{phone},1)\n"
        for number, phone in LIST.items()
    )
    return f"{PHONES}\n[from-internal](+)\n{''.join(numbers)}"


def write_files(folder):
    for name, audio in {"beep": tone(1000, 0.4), **{name: caller_says(text) for name, text in SPEECH.items()}}.items():
        (audio.samples * 32767).astype("<i2").tofile(folder / f"{name}.sln")
    task = {"fields": {"coming": {"type": "yes_no", "ask": "Can you come?"}}, "confirm": False}
    bot = {
        "greeting": GREETING,
        "voicemail": {"message": wav(folder, "message", tone(MESSAGE_HZ, 1))},
        "backend": {"dialog": {"type": "flow", "tasks": {"reminder": task | {"say": {"done": "Thank you."}}}}},
    }
    ours = {"bots": {"bot": bot}, "default_bot": "bot", "data_dir": "data", "outbound": {"allow": ["2XX"]}}
    (folder / "gateway.yaml").write_text(json.dumps(shipped("gateway.yaml") | ours))
    rows = ["Phone;Appointment", *(f"{number};00{number}" for number in LIST)]
    (folder / "list.csv").write_text("\r\n".join(rows), "utf-8-sig")


@pytest.mark.timeout(600)
async def test_a_campaign_of_30_outlives_the_death_of_the_dialer_and_of_the_gateway(tmp_path):
    def gateway(name, *arguments):
        command = (sys.executable, "-m", "gateway", *arguments, "--config", "gateway.yaml")
        return running(*command, log=tmp_path / f"{name}.log")

    def rung():
        return Counter(re.findall(r"phone (\d+) is rung$", pbx.log(), re.MULTILINE))

    await asyncio.to_thread(write_files, tmp_path)
    dial = ("dial", "list.csv", "--at-once", str(AT_ONCE), "--retries", "1", "--retry-after", "2s")
    async with asterisk(tmp_path) as pbx, gateway("first", "serve") as first:
        with (pbx.folder / "extensions.conf").open("a") as extensions:
            extensions.write(dialplan(tmp_path))
        await pbx.cli("dialplan reload")
        for module in ("app_playback", "app_record", "app_waitforsilence", "format_sln"):
            await pbx.cli(f"module load {module}.so")
        await eventually(lambda: '"ready"' in (tmp_path / "first.log").read_text(), 120)
        await pbx.sees_gateway()
        async with gateway("killed", *dial) as dialer:
            await eventually(lambda: len(rung()) >= 8, 90)
            dialer.kill()
        async with gateway("resumed", *dial) as dialer:
            await eventually(lambda: len(rung()) == len(MIXED + CUT_OFF), 120)
            first.kill()
            await first.wait()
            async with gateway("second", "serve"):
                assert await asyncio.wait_for(dialer.wait(), 300) == 0
                async with gateway("again", *dial) as dialer:
                    assert await dialer.wait() == 0

    rows = list(csv.DictReader((tmp_path / "list.results.csv").read_text("utf-8-sig").splitlines(), delimiter=";"))
    results = {row["Phone"]: Expected(row["result"], int(row["tries"]), row["outcome"], row["coming"]) for row in rows}
    assert len(results) == 30 and results == {number: EXPECTED[phone] for number, phone in LIST.items()}
    saved = records(tmp_path / "data")
    assert rung() == Counter(record["dialled"] for record in saved) == {to: one.tries for to, one in results.items()}
    for record in saved:
        assert record["parameters"] == {"Appointment": f"00{record['dialled']}"}
        if record["answered_by"] == "human":
            assert events(record, "reply_ended")[0]["text"] == GREETING
        elif record["answered_by"] == "machine":
            message = np.fromfile(tmp_path / f"message-{record['dialled']}.sln", "<i2") / 32768
            assert tone_seconds(message, MESSAGE_HZ) >= 0.9
