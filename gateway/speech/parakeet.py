"""NVIDIA's Parakeet TDT on ONNX Runtime. Runs in a worker.

The model cannot be told a language, and takes a short reply for Spanish or Russian as readily as for English. So it
first hears a second of speech in the bot's language, the lead-in, and may write only that language's letters.
Beside that speech it also takes far fewer noises for words.
"""

import json
import math
import re
import string
import unicodedata
from functools import lru_cache
from pathlib import Path

import numpy as np
import onnxruntime
from faster_whisper.feature_extractor import FeatureExtractor
from numpy.lib.stride_tricks import sliding_window_view
from tokenizers import Tokenizer

from gateway.audio import Audio, Samples, amplitude, dbfs, silence
from gateway.audio.wav import read_wav
from gateway.config.language import primary
from gateway.speech.biasing import Terms
from gateway.speech.interface import Transcript
from gateway.speech.transducer import BeamSearch, Floats, Tokens
from gateway.speech.wording import joined, only_interjects

RATE = 16000
HOP, WINDOW, FFT = 160, 400, 512
FRAME = 8 * HOP  # of the encoder's output
PREEMPHASIS = 0.97
MAX_WINDOW_S = 30
SILENT_DBFS = -70
LEVEL_DBFS = -23
GUESS = 0.5  # below this confidence, an "Oh" or a "Yeah" is a dog or a door
# Besides those of ASCII and of the vocabulary. Any other language may use any letter of its script, and has no lead-in.
LETTERS = {
    "en": "é",
    "de": "éäöüß",
    "fr": "àâæçéèêëîïôœùûüÿ",
    "es": "áéíñóúü¿¡",
    "it": "àèéìòù",
    "pt": "áàâãçéêíóôõú",
    "nl": "áéèëíïóöü",
}
SCRIPTS = {"bg": "CYRILLIC", "ru": "CYRILLIC", "uk": "CYRILLIC", "el": "GREEK"}  # the others' is Latin
# A lone yes is too short for the lead-in to settle its language.
MISSPELT_YES = {"de": (r"^Yeah\b", "Ja"), "fr": (r"^We\b", "Oui")}
LEAD_INS = Path(__file__).with_name("lead_in")
NOTHING = Transcript("", 0, 1)


class Parakeet:
    def __init__(self, folder: str) -> None:
        self._config = json.loads((Path(folder) / "config.json").read_bytes())
        self._tokenizer = Tokenizer.from_file(str(Path(folder) / "tokenizer.json"))
        self._encoder, self._predictor, self._joint = (
            _session(Path(folder) / f"{name}.onnx") for name in ("encoder", "predictor", "joint")
        )
        self._filters = FeatureExtractor.get_mel_filters(RATE, FFT, self._config["encoder_config"]["num_mel_bins"])
        self._lead_ins = {language: _levelled(read_wav(LEAD_INS / f"{language}.wav")) for language in LETTERS}
        self._search_for = lru_cache(maxsize=64)(self._make_search)
        self._decode(self._encode(silence(RATE // 10), "en"), "en", ())

    def __call__(
        self, audio: Audio, language: str, rough: bool = False, vocabulary: tuple[str, ...] = ()
    ) -> Transcript:
        """There is no rough way, since a short sound costs little as it is."""
        if audio.seconds < 0.05 or dbfs(audio.samples) < SILENT_DBFS:
            return NOTHING
        language = primary(language)
        parts = np.array_split(_levelled(audio), math.ceil(audio.seconds / MAX_WINDOW_S))
        return joined([self._decode(self._encode(part, language), language, vocabulary) for part in parts])

    def _encode(self, samples: Samples, language: str) -> Floats:
        lead_in = self._lead_ins.get(language, silence(0))
        samples = np.concatenate([lead_in, samples])
        emphasised = np.append(samples[0], samples[1:] - PREEMPHASIS * samples[:-1])
        frames = sliding_window_view(np.pad(emphasised, WINDOW // 2), WINDOW)[::HOP][: len(samples) // HOP]
        mel = np.log(np.abs(np.fft.rfft(frames * np.hanning(WINDOW), FFT)) ** 2 @ self._filters.T + 2**-24)
        mel = (mel - mel.mean(axis=0)) / (mel.std(axis=0, ddof=1) + 1e-5)
        encoded: Floats = self._encoder.run(None, {"mel": mel.astype(np.float32)})[0]
        return encoded[len(lead_in) // FRAME :]

    def _decode(self, encoded: Floats, language: str, vocabulary: tuple[str, ...]) -> Transcript:
        blank = self._config["blank_token_id"]
        at_rest = np.zeros(2 * self._config["num_decoder_layers"] * self._config["decoder_hidden_size"], np.float32)
        predictions: dict[Tokens, Floats] = {}
        states: dict[Tokens, Floats] = {}

        def step(frame: int, transcripts: list[Tokens]) -> Floats:
            if new := [tokens for tokens in transcripts if tokens not in predictions]:
                latest = [tokens[-1] if tokens else blank for tokens in new]
                before = np.stack([states[tokens[:-1]] if tokens else at_rest for tokens in new])
                predicted, after = self._predictor.run(None, {"tokens": latest, "state": before})
                predictions.update(zip(new, predicted, strict=True))
                states.update(zip(new, after, strict=True))
            predicted = np.stack([predictions[tokens] for tokens in transcripts])
            logits: Floats = self._joint.run(None, {"encoded": encoded[frame], "predicted": predicted})[0]
            return logits

        best = self._search_for(language, vocabulary)(step, len(encoded))
        text = self._tokenizer.decode(list(best.tokens)).lstrip(" .,?!")
        if not any(map(str.isalnum, text)) or (best.confidence < GUESS and only_interjects(text)):
            return NOTHING
        if language in MISSPELT_YES:
            text = re.sub(*MISSPELT_YES[language], text)
        return Transcript(text, best.confidence, 0)

    def _make_search(self, language: str, vocabulary: tuple[str, ...]) -> BeamSearch:
        alphabet = {*string.ascii_lowercase, *string.digits, *" .,:?!'-/%$€£", *LETTERS.get(language, "")}
        alphabet |= (own := set("".join(vocabulary).lower()))

        def is_allowed(letter: str) -> bool:
            if language in LETTERS or not letter.isalpha():
                return letter in alphabet
            return letter in own or unicodedata.name(letter, "").startswith(SCRIPTS.get(language, "LATIN"))

        tokens = range(self._config["blank_token_id"])
        pieces = (str(self._tokenizer.id_to_token(token)).replace("▁", " ") for token in tokens)
        allowed = [piece if all(map(is_allowed, piece.lower())) else None for piece in pieces]
        return BeamSearch(allowed, self._config["durations"], Terms(vocabulary))


def _levelled(audio: Audio) -> Samples:
    samples = audio.at_rate(RATE).samples
    return samples * np.float32(amplitude(LEVEL_DBFS - dbfs(samples)))


def _session(file: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])
