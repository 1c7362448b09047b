"""The espeak-ng program, a stand-in where no Piper voice can be had. Runs in a worker."""

import io
import subprocess
from itertools import accumulate, pairwise

import numpy as np
import soundfile

from gateway.audio import Audio, Word
from gateway.config.language import name_of, primary
from gateway.speech.interface import SpeechError
from gateway.speech.spelling import Spelling
from gateway.speech.voice import Voice, joined

WORDS_PER_MINUTE = 160
# Where it is not the language's own code. Plain cmn reads some characters as English.
_VOICES = {"en": "en-us", "zh": "cmn-latn-pinyin", "no": "nb", "pt-BR": "pt-br", "es-419": "es-419"}


class Espeak(Voice):
    def read(self, words: list[Spelling], language: str, speed: float) -> Audio:
        pace = str(round(WORDS_PER_MINUTE * speed))
        voice = _VOICES.get(language) or _VOICES.get(primary(language), primary(language))
        command = ["espeak-ng", "-v", voice, "-s", pace, "-b", "1", "-z", "--stdin", "--stdout"]
        text = f"{joined(words, language)}\n".encode()
        result = subprocess.run(command, input=text, capture_output=True, check=False, timeout=10)
        if result.returncode:
            raise SpeechError(f"espeak-ng cannot speak {name_of(language)}; set `tts.voice`, or choose another `tts`")
        samples, rate = soundfile.read(io.BytesIO(result.stdout), dtype=np.float32)
        # The program reports no times, so the words share the sound by their length.
        edges = list(accumulate((len(word.spoken) + 1 for word in words), initial=0))
        spans = pairwise(edge / edges[-1] * len(samples) / rate for edge in edges)
        return Audio(samples, rate, tuple(Word(word.written, *span) for word, span in zip(words, spans, strict=True)))
