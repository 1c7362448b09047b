"""Calls against a recogniser whose one worker is taken."""

import asyncio
import os
import signal

import psutil
import pytest

from gateway.backends.transcriber import transcriber_for
from gateway.bargein.phrases import Phrases
from gateway.bargein.turns import Turn
from gateway.config import Config, WhisperAsr
from gateway.config.phrases import phrasebook
from gateway.server.gateway import Gateway
from tests.support.servers import ANY_PORT, call, events, records
from tests.support.sounds import RATE, caller_says

pytestmark = pytest.mark.slow


def parrot(folder, max_wait_s):
    speech = {"asr_workers": 1, "max_wait_s": max_wait_s}
    settings = {"sip": ANY_PORT, "http": ANY_PORT, "data_dir": folder, "speech": speech, "bots": {"bot": {}}}
    return Gateway(Config.model_validate(settings))


async def recognizing_worker(gateway, words):
    """The child process that spends CPU time on a recognition."""
    before = {child: child.cpu_times().user for child in psutil.Process().children()}
    await gateway.speech.recognizer(WhisperAsr(), "en").transcribe(words)
    return max(before, key=lambda child: child.cpu_times().user - before[child])


async def test_a_dropped_turn_is_asked_for_again_and_the_next_is_heard(tmp_path, monkeypatch):
    monkeypatch.setattr("gateway.speech.worker.STILL_LOOKS", 100)
    words = caller_says("Good morning to you.")
    async with parrot(tmp_path, 2) as gateway:
        worker = await recognizing_worker(gateway, words)
        os.kill(worker.pid, signal.SIGSTOP)
        blocking = asyncio.create_task(gateway.speech.recognizer(WhisperAsr(), "en").transcribe(words))
        async with call(gateway) as phone:
            await phone.say(words)
            assert await phone.bot_speaks(30)
            os.kill(worker.pid, signal.SIGCONT)
            await blocking
            await phone.bot_finishes(2)
            await phone.say(words)
            assert await phone.bot_speaks(30)
    [record] = records(tmp_path)
    assert phrasebook("en").say.not_understood[:5] in next(
        line["text"] for line in record["transcript"] if line["speaker"] == "bot"
    )
    assert [bool(event["text"]) for event in events(record, "transcript")] == [False, True]


async def test_a_verdict_overtakes_turns_and_a_lull_does_not_queue(tmp_path, monkeypatch):
    monkeypatch.setattr("gateway.speech.local.VERDICT_WAIT_S", 100)
    words = caller_says("Wait, that is the wrong day.")
    async with parrot(tmp_path, 100) as gateway:
        recognizer = gateway.speech.recognizer(WhisperAsr(), "en")
        backlog = [asyncio.create_task(recognizer.transcribe(words)) for _ in range(20)]
        await asyncio.sleep(0)
        transcriber, turn = transcriber_for(recognizer), Turn(0, RATE, [words.samples])
        transcriber.anticipate(turn)  # had it queued, the verdict would share its place
        verdict = await transcriber.words_for_verdict(
            turn, Phrases(phrasebook("en"), gateway.config.bots["bot"].barge_in)
        )
        assert verdict.text
        assert sum(job.done() for job in backlog) < 5
        for job in backlog:
            job.cancel()
