"""Piper, with word times from the durations that it gives its phonemes. Runs in a worker."""

import json
from contextlib import suppress
from difflib import SequenceMatcher
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from piper import PiperConfig, PiperVoice, SynthesisConfig
from piper.patch_voice_with_alignment import add_alignment_output

from gateway.audio import Audio, Word, silence
from gateway.speech.interface import SpeechError
from gateway.speech.spelling import Spelling
from gateway.speech.voice import Voice, joined

_PAUSES = frozenset(" .,;:!?")


class Piper(Voice):
    def __init__(self, file: str) -> None:
        config = PiperConfig.from_dict(json.loads(Path(f"{file}.json").read_bytes()))
        if config.phoneme_type.value not in ("espeak", "text"):  # the others need more packages, or download models
            raise SpeechError(f"voices with {config.phoneme_type.value} phonemes are not supported")
        model = onnx.load(file)
        with suppress(ValueError):  # it has the output already
            add_alignment_output(model)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        session = onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
        self._voice = PiperVoice(session, config)
        self("Ready.", "en", 1, config.sample_rate)

    def read(self, words: list[Spelling], language: str, speed: float) -> Audio:
        config = self._voice.config
        phonemes = self._phonemes(joined(words, language))
        if _PAUSES.issuperset(phonemes):
            return Audio(silence(0), config.sample_rate)
        samples, durations = self._voice.phoneme_ids_to_audio(
            self._voice.phonemes_to_ids(phonemes),
            SynthesisConfig(length_scale=config.length_scale / speed),
            include_alignments=True,
        )
        if durations is None:
            raise SpeechError("the voice does not tell how long its phonemes last")
        # The ids are a start mark and then the phonemes, each with a pad after it.
        first_ids = list(accumulate((len(config.phoneme_id_map[phoneme]) + 1 for phoneme in phonemes), initial=2))
        starts_s = (np.cumsum(durations)[np.array(first_ids) - 1] / config.sample_rate).tolist()
        spans = word_spans(phonemes, [self._phonemes(word.spoken) for word in words])
        times = (Word(word.written, starts_s[a], starts_s[b]) for word, (a, b) in zip(words, spans, strict=True))
        return Audio(samples, config.sample_rate, tuple(times))

    def _phonemes(self, text: str) -> list[str]:
        known = self._voice.config.phoneme_id_map
        spaced = [phoneme for part in self._voice.phonemize(text) for phoneme in (*part, " ") if phoneme in known]
        return spaced[:-1]


def word_spans(sentence: list[str], words: list[list[str]]) -> list[tuple[int, int]]:
    """Which of a sentence's phonemes belong to each word, given how the words sound on their own.

    Counting spaces would not do: "of the" is said as one word, and "$20" as two.
    """
    alone = [phoneme for word in words if word for phoneme in (*word, " ")]
    places: list[int] = []
    for _, a, a_end, b, b_end in SequenceMatcher(None, alone, sentence, autojunk=False).get_opcodes():
        places += [b + step * (b_end - b) // (a_end - a) for step in range(a_end - a)]
    places.append(len(sentence))
    spans = []
    for first, last in pairwise(accumulate((len(word) + bool(word) for word in words), initial=0)):
        start, end = places[first] if first else 0, places[last] if last else 0
        while end > start and sentence[end - 1] in _PAUSES:
            end -= 1
        spans.append((start, end))
    return spans
