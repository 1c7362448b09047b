"""Pauses in the caller's words, and real calls that show whether the bot waits through them."""

import asyncio
import json

import numpy as np
import pytest
from pytest import approx

from gateway.audio.sound import Audio, Word, silence
from gateway.bench.results import read_results
from gateway.bench.sounds import Sounds
from gateway.bench.trials import plan
from gateway.errors import GatewayError
from tests.bench.test_bench_calls import BUZZ, command
from tests.bench.test_bench_cases import read
from tests.support.servers import ANY_PORT, wav
from tests.support.sounds import RATE, tone, tone_times

CASE = {"case_id": "HESITATION_1", "after_prompt": True, "expected": {"tts_should_stop": False}}
ENGINES = """
from gateway.audio import Audio
from gateway.speech import Transcript
import numpy as np

class Recognizer:
    async def transcribe(self, audio, *, urgent=False):
        return Transcript("I lost my card." if audio.seconds > 2 else "I lost my", 1, 0)

class Voice:
    async def synthesize(self, text, rate):
        return Audio((0.1 * np.sin(np.arange(rate // 4) / 3)).astype(np.float32), rate)
"""


@pytest.mark.parametrize(
    ("text", "spoken", "words"),
    [
        ("I lost [1.2 s] it", "I lost it", ["I", "lost", "it"]),
        ("I lost[1,2s]it", "I lost it", ["I", "lost", "it"]),
        ("我想 [1.2 s] 约", "我想约", ["我", "想", "约"]),
    ],
)
async def test_a_pause_is_cut_into_the_whole_sentence(tmp_path, text, spoken, words):
    async def speak(text, voice, rate):
        assert text == spoken
        samples = np.concatenate([tone(400 + 100 * n, 0.2).samples for n in range(3)])
        return Audio(samples, RATE, tuple(Word(word, 0.2 * n, 0.2 * n + 0.2) for n, word in enumerate(words)))

    [trial] = plan(read(tmp_path, json.dumps({"cases": [CASE | {"user_utterance": text}]})))
    cue = (await Sounds(speak, "en").clips(trial)).cue.samples
    assert [tone_times(cue, hz)[0] for hz in (400, 500, 600)] == approx([0, 0.2, 1.6], abs=0.021)


@pytest.mark.parametrize(
    ("text", "fault"), [("My [800 ms] card", "in seconds"), ("My [99 s] card", "at most"), ("My [1 s]", "and after")]
)
def test_a_pause_that_cannot_be_played_is_refused(tmp_path, text, fault):
    with pytest.raises(GatewayError, match=fault):
        read(tmp_path, json.dumps({"cases": [CASE | {"user_utterance": text}]}))


@pytest.mark.slow
async def test_the_bench_tells_a_bot_that_waits_from_one_that_does_not(tmp_path):
    words = Audio(np.concatenate([BUZZ.samples, silence(round(1.2 * RATE)), BUZZ.samples]), RATE)
    case = CASE | {"interrupt_at_ms": 300, "user_audio": wav(tmp_path, "words", words)["audio"]}
    (tmp_path / "suite.json").write_text(json.dumps({"turn_gap_ms": 300, "answer_timeout_s": 2, "cases": [case]}))
    (tmp_path / "engines.py").write_text(ENGINES)
    bot = {
        "greeting": wav(tmp_path, "greeting", tone(400, 1.5)),
        "barge_in": {"mode": "off"},
        "asr": {"type": "python", "class": "./engines.py:Recognizer"},
        "tts": {"type": "python", "class": "./engines.py:Voice"},
    }
    bots = {mode: bot | {"turns": {"mode": mode}} for mode in ("fixed", "adaptive")}
    (tmp_path / "bots.json").write_text(json.dumps({"sip": ANY_PORT, "bots": bots}))
    arguments = ("bench", "suite.json", "--config", "bots.json", "--json")
    runs = await asyncio.gather(*(command(tmp_path, *arguments, "--bot", it, "--out", f"{it}.jsonl") for it in bots))
    fixed, adaptive = (json.loads(out)["kinds"]["hesitation"] for _, out, _ in runs)
    assert (fixed["cut_off_rate"], fixed["response_latency_p50_ms"]) == (1, None)
    assert (adaptive["cut_off_rate"], adaptive["response_latency_p50_ms"] >= 500) == (0, True)
    assert read_results([tmp_path / "fixed.jsonl"])[0].faults == ["The bot spoke before the caller had finished."]
