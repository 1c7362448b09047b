"""NVIDIA's Parakeet TDT on ONNX Runtime. Runs in a worker."""

import json
import math
from pathlib import Path
from statistics import fmean

import numpy as np
import onnxruntime
from faster_whisper.feature_extractor import FeatureExtractor
from numpy.lib.stride_tricks import sliding_window_view
from tokenizers import Tokenizer

from gateway.audio import Audio, Samples, amplitude, dbfs, silence
from gateway.config.schema import Language
from gateway.speech.interface import Transcript

RATE = 16000
HOP, WINDOW, FFT = 160, 400, 512
PREEMPHASIS = 0.97
MAX_WINDOW_S = 30
SILENT_DBFS = -70
LEVEL_DBFS = -23


class Parakeet:
    def __init__(self, folder: str) -> None:
        self._config = json.loads((Path(folder) / "config.json").read_bytes())
        self._tokenizer = Tokenizer.from_file(str(Path(folder) / "tokenizer.json"))
        self._encoder, self._predictor, self._joint = (
            _session(Path(folder) / f"{name}.onnx") for name in ("encoder", "predictor", "joint")
        )
        self._filters = FeatureExtractor.get_mel_filters(RATE, FFT, self._config["encoder_config"]["num_mel_bins"])
        self._decode(self._encode(silence(RATE // 10)))

    def __call__(
        self, audio: Audio, language: Language, rough: bool = False, vocabulary: tuple[str, ...] = ()
    ) -> Transcript:
        if audio.seconds < 0.05 or dbfs(audio.samples) < SILENT_DBFS:
            return Transcript("", 0, 1)
        samples = audio.at_rate(RATE).samples
        samples = samples * np.float32(amplitude(LEVEL_DBFS - dbfs(samples)))
        parts = np.array_split(samples, math.ceil(len(samples) / RATE / MAX_WINDOW_S))
        tokens = self._decode(np.concatenate([self._encode(part) for part in parts]))
        text = self._tokenizer.decode([token for token, _ in tokens]).strip()
        if not any(map(str.isalnum, text)):
            return Transcript("", 0, 1)
        return Transcript(text, math.exp(fmean(score for _, score in tokens)), 0)

    def _encode(self, samples: Samples) -> Samples:
        emphasised = np.append(samples[0], samples[1:] - PREEMPHASIS * samples[:-1])
        frames = sliding_window_view(np.pad(emphasised, WINDOW // 2), WINDOW)[::HOP][: len(samples) // HOP]
        mel = np.log(np.abs(np.fft.rfft(frames * np.hanning(WINDOW), FFT)) ** 2 @ self._filters.T + 2**-24)
        mel = (mel - mel.mean(axis=0)) / (mel.std(axis=0, ddof=1) + 1e-5)
        encoded: Samples = self._encoder.run(None, {"mel": mel.astype(np.float32)})[0]
        return encoded

    def _decode(self, encoded: Samples) -> list[tuple[int, float]]:
        config, frame = self._config, 0
        tokens: list[tuple[int, float]] = []
        blank = config["blank_token_id"]
        state = np.zeros((1, 2 * config["num_decoder_layers"] * config["decoder_hidden_size"]), np.float32)
        predicted, state = self._predictor.run(None, {"tokens": [blank], "state": state})
        while frame < len(encoded) and len(tokens) < 2 * len(encoded):
            logits = self._joint.run(None, {"encoded": encoded[frame], "predicted": predicted})[0][0]
            token, duration = int(logits[: blank + 1].argmax()), config["durations"][logits[blank + 1 :].argmax()]
            if token != blank:
                tokens.append((token, -math.log(np.exp(logits[: blank + 1] - logits[token]).sum())))
                predicted, state = self._predictor.run(None, {"tokens": [token], "state": state})
            frame += max(duration, token == blank)
        return tokens


def _session(file: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])
