"""What both OpenAI engines send, and what becomes of each answer."""

import math
import socket

import numpy as np
import pytest
from openai import AsyncOpenAI
from pytest import approx
from structlog.testing import capture_logs

from gateway.backends.transcriber import transcriber_for
from gateway.bargein.phrases import Phrases
from gateway.bargein.turns import Turn
from gateway.config import BargeIn, Bot
from gateway.config.phrases import phrasebook
from gateway.errors import GatewayError
from gateway.speech import Transcript
from gateway.speech.engines import recognizer_for, synthesizer_for
from tests.hosted.openai_audio import OpenAiAudio, body, endless, pcm
from tests.hosted.vendor import KEY, drop, hang, refusal
from tests.support.sounds import RATE, tone, tone_seconds

pytestmark = pytest.mark.usefixtures("quick_retries")
SOUND = tone(400, 1)


def recognizer(server, web, language="en", **settings):
    return recognizer_for(Bot.model_validate({"language": language, "asr": server.settings(**settings)}), None, web)


def synthesizer(server, web, **settings):
    return synthesizer_for(Bot.model_validate({"tts": server.settings(**settings)}), None, web)


async def recognizes(server, web, **settings):
    assert (await recognizer(server, web, **settings).transcribe(SOUND)).text == server.words


async def synthesizes(server, web, **settings):
    audio = await synthesizer(server, web, **settings).synthesize("Ten chars.", RATE)
    assert tone_seconds(audio.samples, 400) == approx(0.7, abs=0.03)


both = pytest.mark.parametrize("works", [recognizes, synthesizes])


async def test_the_requests_are_those_of_the_vendors_own_client(openai, web):
    await recognizer(openai, web, "de", prompt="Größe", extra_body={"keywords": ["A b", "c"]}).transcribe(SOUND)
    await synthesizer(openai, web, instructions="Calmly.").synthesize("Grüß Gott.", RATE)
    async with AsyncOpenAI(base_url=openai.url, api_key=KEY) as sdk:
        await sdk.audio.transcriptions.create(
            file=(
                "a.wav",
                (await sdk.audio.speech.create(input="Hi.", model="m", voice="v", response_format="wav")).content,
            ),
            model="gpt-transcribe",
            languages=["de"],
            prompt="Größe",
            keywords=["A b", "c"],
            include=["logprobs"],
            response_format="json",
        )
        await sdk.audio.speech.create(
            input="Grüß Gott.",
            model="gpt-4o-mini-tts",
            voice="marin",
            instructions="Calmly.",
            speed=1,
            response_format="pcm",
        )
    assert openai.forms[0] == openai.forms[1]
    assert openai.speeches[0] == openai.speeches[-1]
    assert openai.recordings[0].samples == approx(SOUND.samples, abs=1e-4)


async def test_the_vocabulary_goes_where_each_family_of_models_takes_it(openai, web):
    for model, fields in [
        ("gpt-transcribe", {"prompt": "A clinic.", "extra_body": {"keywords": ["Dr. Okafor", "Xarelto"]}}),
        ("whisper-1", {"prompt": "Dr. Okafor, Xarelto. A clinic."}),
        ("gpt-4o-transcribe", {"prompt": "Dr. Okafor, Xarelto. A clinic."}),
    ]:
        await recognizes(openai, web, model=model, prompt="A clinic.", vocabulary=["Dr. Okafor", "Xarelto"])
        await recognizes(openai, web, model=model, **fields)
        assert openai.forms[-2] == openai.forms[-1]


@pytest.mark.parametrize(
    ("model", "confidence", "no_speech"),
    [
        ("gpt-transcribe", math.exp(-0.1), 0),
        ("gpt-4o-mini-transcribe", math.exp(-0.1), 0),
        ("Systran/faster-whisper-small", math.exp(-0.5), 0.1),
        ("parakeet", 1, 0),
    ],
)
async def test_each_family_of_models_gives_its_confidence(openai, web, model, confidence, no_speech):
    heard = await recognizer(openai, web, model=model).transcribe(SOUND.at_rate(16000))
    assert heard == Transcript("Hello there.", approx(confidence), no_speech)
    assert openai.recordings[0].rate == 16000


@pytest.mark.parametrize(
    ("words", "no_speech", "text"),
    [
        ("Thank you.", 0.9, ""),
        ("[BLANK_AUDIO]", 0.1, ""),
        ("(coughs) Yes.", 0.1, "Yes."),
        ("(555) 0100", 0.1, "(555) 0100"),
    ],
)
async def test_noise_is_no_words(openai, web, words, no_speech, text):
    openai.words, openai.no_speech = words, no_speech
    assert (await recognizer(openai, web, model="whisper-1").transcribe(SOUND)).text == text


async def test_a_field_that_a_server_refuses_can_be_left_out(openai, web):
    await recognizes(openai, web, extra_body={"include": None, "temperature": "0.2"})
    await synthesizes(openai, web, extra_body={"speed": None, "voice": {"id": "voice_1234"}})
    assert ("include" in openai.forms[0], openai.forms[0]["temperature"]) == (False, "0.2")
    assert ("speed" in openai.speeches[0], openai.speeches[0]["voice"]) == (False, {"id": "voice_1234"})


async def test_verdict_pause_and_end_share_one_request(openai, web):
    transcriber, turn = transcriber_for(recognizer(openai, web)), Turn(0, RATE, [SOUND.samples], last_speech_at=1)
    verdict = await transcriber.words_for_verdict(turn, Phrases(phrasebook("en"), BargeIn()))
    transcriber.anticipate(turn)
    assert await transcriber.transcribe(turn) == verdict
    assert openai.hits == 1


@pytest.mark.parametrize("anticipate", [True, False])
async def test_a_turn_is_sent_at_its_pause_unless_that_is_switched_off(openai, web, anticipate):
    transcriber = transcriber_for(recognizer(openai, web, anticipate=anticipate))
    transcriber.anticipate(turn := Turn(0, RATE, [SOUND.samples], last_speech_at=1))
    turn.frames.append(SOUND.samples)  # it shows when the audio was taken
    await transcriber.transcribe(turn)
    assert [audio.seconds for audio in openai.recordings] == [1 if anticipate else 2]


@both
@pytest.mark.parametrize("ending", ["", "/", "/v1/"])
async def test_a_server_of_ones_own_needs_no_key(web, works, ending):
    async with OpenAiAudio(key=None) as server:
        await works(server, web, base_url=f"http://{server.address}{ending}")


async def test_a_server_that_sends_wav_or_another_rate(openai, web):
    await synthesizes(openai, web, format="wav")
    openai.faults = [body(pcm(tone(400, 0.7), 16000))]
    await synthesizes(openai, web, sample_rate=16000)


async def test_the_lexicon_changes_what_is_sent_and_not_the_transcript(openai, web):
    audio = await synthesizer(openai, web, lexicon={"Nguyen": "Win"}).synthesize("Mrs Nguyen.", RATE)
    assert (openai.texts, [word.text for word in audio.words]) == (["Mrs Win."], ["Mrs", "Nguyen."])


async def test_a_text_is_synthesised_once(openai, web):
    engine = synthesizer(openai, web)
    first, again, mute = [await engine.synthesize(text, RATE) for text in ("Good day.", "Good day.", "...")]
    assert np.array_equal(first.samples, again.samples)
    assert ([word.text for word in again.words], mute.seconds, openai.texts) == (["Good", "day."], 0, ["Good day."])


@pytest.mark.parametrize("make", [recognizer, synthesizer])
async def test_connecting_tries_the_key_unless_it_has_just_worked(openai, web, make):
    with pytest.raises(GatewayError, match="the key was refused"):
        await make(openai, web, api_key="sk-wrong").connect()
    engine = make(openai, web)
    await engine.connect()
    await engine.connect()
    assert openai.hits == 2


TRUNCATED = body(b'{"text": "Hel' + bytes(3001), drop, **{"Content-Length": "99999"})


@both
@pytest.mark.parametrize("fault", [refusal(500), refusal(429, **{"Retry-After": "0"}), drop, TRUNCATED, body()])
async def test_a_passing_fault_is_retried(openai, web, works, fault):
    openai.faults = [fault, fault]
    await works(openai, web)
    assert openai.hits == 3


@both
@pytest.mark.parametrize(
    ("fault", "cause", "tries"),
    [
        (refusal(401, f"Incorrect API key provided: {KEY[:-3]}***"), r"HTTP 401 \(the key was refused\)$", 1),
        (refusal(400, f"No such voice\nfor {KEY}"), r"HTTP 400 \(No such voice for \*+\)", 1),
        (refusal(404), "check `base_url` and `model`", 1),
        (refusal(429, **{"Retry-After": "60"}), "rate limit", 1),
        (refusal(429), "rate limit", 3),
        (refusal(503), "HTTP 503", 3),
        (refusal(307, Location="/elsewhere"), "HTTP 307", 1),
        (TRUNCATED, "broke off", 3),
        (endless(b" " * 60000, "audio/pcm"), "endless answer|more than 13 s of audio", 1),
    ],
)
async def test_a_lasting_fault_names_its_cause_and_no_secret(openai, web, works, fault, cause, tries):
    openai.faults = [fault] * 5
    with capture_logs() as log, pytest.raises(GatewayError, match=cause) as failure:
        await works(openai, web, base_url=f"{openai.url}?token=hush-hush")
    assert openai.hits == tries
    assert openai.url in str(failure.value)
    assert not [secret for secret in (KEY[:12], "hush") if secret in f"{failure.value} {log}"]


async def test_a_transcription_of_too_many_values_is_refused(openai, web):
    openai.faults = [body(b'{"text": "Hi", "segments": [' + b"{}," * 30_000 + b"{}]}", content_type="application/json")]
    with pytest.raises(GatewayError, match="too many values"):
        await recognizes(openai, web)


@both
@pytest.mark.parametrize("fault", [hang, body(bytes(100), hang)])
async def test_silence_times_out(openai, web, works, fault):
    openai.faults = [fault] * 2
    with pytest.raises(GatewayError, match=r"timed out \(`timeout_s` is 0.1\)"):
        await works(openai, web, timeout_s=0.1, attempts=2)


@both
async def test_a_web_page_is_no_answer(openai, web, works):
    openai.faults = [body(b"<html>Please log in</html>", content_type="text/html")] * 3
    with pytest.raises(GatewayError, match=r"text/html instead of PCM|other than a transcription"):
        await works(openai, web)


@both
async def test_a_closed_port(openai, web, works):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(GatewayError, match="Connection refused"):
            await works(openai, web, base_url=f"http://127.0.0.1:{unused.getsockname()[1]}/v1")
