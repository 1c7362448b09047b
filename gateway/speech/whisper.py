"""Whisper on CTranslate2, tuned for short utterances. Runs in a worker."""

import math
from pathlib import Path

import ctranslate2
import numpy as np
from faster_whisper.feature_extractor import FeatureExtractor
from tokenizers import Tokenizer

from gateway.audio import Audio, Samples, amplitude, dbfs, silence
from gateway.config.engine_languages import WHISPER
from gateway.config.language import code_among
from gateway.speech.interface import Transcript
from gateway.speech.wording import describes_speech, joined, respells, without_loop, without_tags

RATE = 16000
MIN_WINDOW_S = 10  # a fifth of the usual 30 s window's cost; shorter ones loop and mishear
ROUGH_WINDOW_S = 4  # half the time again, and good enough to tell "yes" from "stop"
MAX_WINDOW_S = 30
TAIL_S = 2  # silence after the speech tells the model to stop
SILENT_DBFS = -70
LEVEL_DBFS = -23
NO_SPEECH = 0.6
SURELY_SPEECH = 0.1
TOKENS_PER_S = {"en": 8, "de": 10, "zh": 12, "fr": 12, "es": 12, "it": 12, "pt": 12, "nl": 12}
MOST_TOKENS_PER_S = 30  # in some scripts each letter takes several
SPARE_TOKENS = 6
MAX_TOKENS = 220
MAX_PROMPT_TOKENS = 210
SIMPLIFIED = "以下是简体中文的对话。"  # without such a lead, Mandarin often comes in traditional characters


class Whisper:
    def __init__(self, folder: str) -> None:
        self._model = ctranslate2.models.Whisper(folder, compute_type="int8", intra_threads=1)
        self._tokenizer = Tokenizer.from_file(str(Path(folder) / "tokenizer.json"))
        self._first_special = self._tokenizer.get_vocab_size(with_added_tokens=False)
        self._mel = FeatureExtractor(feature_size=self._model.n_mels)
        self._decode(silence(RATE // 10), "en", rough=False, vocabulary=())

    def __call__(
        self, audio: Audio, language: str, rough: bool = False, vocabulary: tuple[str, ...] = ()
    ) -> Transcript:
        if audio.seconds < 0.05 or dbfs(audio.samples) < SILENT_DBFS:
            return Transcript("", 0, 1)
        samples = audio.at_rate(RATE).samples
        samples = samples * np.float32(amplitude(LEVEL_DBFS - dbfs(samples)))
        parts = np.array_split(samples, math.ceil(len(samples) / RATE / MAX_WINDOW_S))
        code = code_among(language, WHISPER) or language
        return joined([self._decode(part, code, rough, () if rough else vocabulary) for part in parts])

    def _decode(self, samples: Samples, language: str, rough: bool, vocabulary: tuple[str, ...]) -> Transcript:
        encoded = self._model.encode(self._features(samples, ROUGH_WINDOW_S if rough else MIN_WINDOW_S))
        budget = min(
            SPARE_TOKENS + round(TOKENS_PER_S.get(language, MOST_TOKENS_PER_S) * len(samples) / RATE), MAX_TOKENS
        )
        prompt = self._prompt(language, ())
        # Denied its tags, the model turns a cough into "Yeah." Allowed them, it may only label
        # foreign or unclear speech as such, and is then asked again.
        raw = self._generate(encoded, prompt, budget, allow_tags=True)
        if not without_tags(raw.text) and (raw.no_speech < SURELY_SPEECH or describes_speech(raw.text)):
            raw = self._generate(encoded, prompt, budget, allow_tags=False)
        # A short window overstates `no_speech`.
        text = without_tags(raw.text) if rough or raw.no_speech <= NO_SPEECH else ""
        # Shown a vocabulary, the model hears it in noises and in "no" too, so it may only respell what it has heard.
        if text and vocabulary:
            hinted = self._generate(encoded, self._prompt(language, vocabulary), budget, allow_tags=False)
            if respells(text, respelt := without_tags(hinted.text), vocabulary):
                return Transcript(respelt, hinted.confidence, raw.no_speech)
        return Transcript(text, raw.confidence if text else 0, raw.no_speech)

    def _generate(
        self, encoded: ctranslate2.StorageView, prompt: list[str], budget: int, *, allow_tags: bool
    ) -> Transcript:
        budget = max(budget, len(prompt))
        (result,) = self._model.generate(
            encoded,
            [prompt],
            beam_size=1,
            max_length=2 * budget,  # CTranslate2 keeps half of this for the prompt
            suppress_tokens=[] if allow_tags else [-1],
            return_scores=True,
            return_no_speech_prob=True,
        )
        tokens = result.sequences_ids[0]
        # People repeat words and digits, so a short period is a loop only if it never ended.
        tokens = without_loop(tokens, min_period=1 if len(tokens) >= budget else 8)
        text = self._tokenizer.decode([token for token in tokens if token < self._first_special])
        return Transcript(text, min(math.exp(result.scores[0]), 1), result.no_speech_prob)

    def _prompt(self, language: str, vocabulary: tuple[str, ...]) -> list[str]:
        task = [f"<|{language}|>", "<|transcribe|>"] if self._model.is_multilingual else []
        before = f" {', '.join(vocabulary)}." if vocabulary else ""
        before += SIMPLIFIED if language == "zh" and task else ""
        tokens = self._tokenizer.encode(before, add_special_tokens=False).tokens[-MAX_PROMPT_TOKENS:]
        return [*(["<|startofprev|>", *tokens] if tokens else []), "<|startoftranscript|>", *task, "<|notimestamps|>"]

    def _features(self, samples: Samples, least_s: int) -> ctranslate2.StorageView:
        window_s = min(max(math.ceil(len(samples) / RATE) + TAIL_S, least_s), MAX_WINDOW_S)
        mel = self._mel(np.concatenate([samples, silence(400)]))[:, : window_s * 100]
        # Silence sits at the floor, 80 dB under the peak, so the padding needs no transform.
        floor = max(mel.max() - 2, -1.5)
        mel = np.pad(mel, ((0, 0), (0, window_s * 100 - mel.shape[1])), constant_values=floor)
        return ctranslate2.StorageView.from_array(np.ascontiguousarray(mel[None], np.float32))
