"""The gateway and the PBX of docker-compose.yml, without Docker, and with the real speech models."""

import asyncio
import os
import sys

from gateway.bench.cut_in import cut_in
from gateway.bench.results import read_results
from interop.asterisk import PASSWORD, PBX, asterisk
from interop.baresip import baresip
from interop.support import CALLER_HZ, DEPLOY, TOKEN, eventually, phone_hears, running
from tests.support.servers import events, records
from tests.support.sounds import caller_says

SUITE = """
cases:
  - {case_id: speech, interrupt_at_ms: 1500, user_utterance: Wait a moment please., expected: {tts_should_stop: true}}
  - {case_id: silence, matrix: {echo_db: [-10]}, expected: {tts_should_stop: false}}
"""


async def test_the_conversation_goes_on_after_a_declined_transfer_and_the_next_is_accepted(tmp_path):
    speech = await asyncio.to_thread(caller_says, "I would like to come on Saturday, please.")
    config = tmp_path / "gateway.yaml"
    config.write_text((DEPLOY / "booking.yaml").read_text().replace('"200"}', '"200", mode: attended}'))
    log, data = tmp_path / "gateway.log", tmp_path / "data"
    serve = (sys.executable, "-m", "gateway", "serve", "--config", config)
    async with (
        asterisk(tmp_path) as pbx,
        running(*serve, log=log, env=os.environ | {"STATE_DIRECTORY": str(data)}),
        baresip(tmp_path, f"<sip:200@{PBX}>;auth_pass={PASSWORD}") as person,
    ):
        await eventually(lambda: '"ready"' in log.read_text(), 90)
        await pbx.sees_gateway()
        async with pbx.dial("101") as phone:
            assert await phone.bot_speaks() and await phone.bot_finishes()
            await phone.say(speech)
            for decision in "21":
                assert await phone.bot_speaks() and await phone.bot_finishes(1.5)
                phone.channel.send_digits("0")
                await person.event("CALL_ESTABLISHED")
                await phone.wait(1.5)
                person.command("sndcode", decision)
            (record,) = await eventually(lambda: records(data))
            await phone_hears(phone, CALLER_HZ)  # which the person hums
    assert [transfer["outcome"] for transfer in record["transfers"]] == ["declined", "accepted"]
    said = " ".join(line["text"] for line in record["transcript"] if line["speaker"] == "bot")
    assert said.endswith("I'm sorry, I couldn't reach anyone. Morning or afternoon?")
    assert "briefing_failed" not in log.read_text()


async def test_a_caller_interrupts_and_is_handed_over_and_the_bench_runs_through_the_pbx(tmp_path):
    speech = await asyncio.to_thread(caller_says, "I would like to come on Saturday, please.")
    config = tmp_path / "gateway.yaml"
    config.write_text((DEPLOY / "booking.yaml").read_text().replace("\nhttp:\n", f"\nhttp:\n  token: {TOKEN}\n"))
    log, data = tmp_path / "gateway.log", tmp_path / "data"
    serve = (sys.executable, "-m", "gateway", "serve", "--config", config)
    async with (
        asterisk(tmp_path) as pbx,
        running(*serve, log=log, env=os.environ | {"STATE_DIRECTORY": str(data)}),
        baresip(tmp_path, f"<sip:200@{PBX}>;auth_pass={PASSWORD}") as person,
    ):
        await eventually(lambda: '"ready"' in log.read_text(), 90)
        await pbx.sees_gateway()
        async with pbx.dial("101", codecs=("G722",)) as phone:
            result = await cut_in(phone, speech, at_s=1.5)
            assert not any(start < result.ended_at < end for start, end in phone.heard.talkspurts())
            assert result.bot_answered_at > result.ended_at
            phone.channel.send_digits("0")
            ringing = await person.event("CALL_ESTABLISHED")
        (record,) = await eventually(lambda: records(data))
        assert (record["bot"], record["outcome"], record["media"]["codec"]) == ("booking", "transferred", "G722")
        assert "visit" not in events(record, "interrupted")[0]["heard_text"]
        assert ringing["peerdisplayname"] == f"Bot {record['fields']['day']}"
        assert TOKEN not in pbx.log()

        (suite := tmp_path / "suite.yaml").write_text(SUITE)
        through_pbx = ("--target", f"sip:100@{PBX}", "--user", "201", "--password", PASSWORD)
        bench = (sys.executable, "-m", "gateway", "bench", suite, *through_pbx, "--out", tmp_path / "bench.jsonl")
        assert await (await asyncio.create_subprocess_exec(*bench)).wait() == 0
        stopped = {result.case_id: result.tts_stopped for result in read_results([tmp_path / "bench.jsonl"])}
        assert stopped == {"speech": True, "silence": False}
