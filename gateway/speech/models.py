"""From a model's name in the settings to its files on disk."""

import hashlib
import json
import re
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import structlog

from gateway.config.language import code_among, name_of, primary
from gateway.speech.cache import cached, download
from gateway.speech.interface import SpeechError

DEFAULT_VOICE: dict[str, str] = {
    "en": "en_US-ljspeech-medium",
    "de": "de_DE-thorsten-medium",
    "zh": "zh_CN-huayan-medium",
    "fr": "fr_FR-siwis-medium",
    "es": "es_ES-davefx-medium",
    "it": "it_IT-paola-medium",
    "pt": "pt_BR-faber-medium",
    "pt-PT": "pt_PT-tugão-medium",
    "nl": "nl_NL-pim-medium",
}
CALLER_VOICE = "en_US-john-medium"

_CONVERTERS = {"Whisper": "gateway.speech.convert", "Parakeet": "gateway.speech.parakeet_onnx"}
_PARAKEET_FORMAT = "onnx-2"  # a converter that writes something else needs a new one
_HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*")
_VOICE_NAME = re.compile(r"([a-z]{2,3})_([A-Z]{2})-(\w+)-(x_low|low|medium|high)")

log = structlog.get_logger()


def default_whisper(language: str) -> str:
    return "base" if primary(language) == "en" else "small"


def default_voice(language: str) -> str:
    if not (code := code_among(language, DEFAULT_VOICE)):
        raise SpeechError(f"no Piper voice is the default for {name_of(language)}; name one in `tts.voice`")
    return DEFAULT_VOICE[code]


def whisper_folder(model: str) -> Path:
    """A CTranslate2 folder for a size such as `base`, a hub repository or a local folder."""
    folder = Path(model).expanduser().absolute()
    if (folder / "model.bin").is_file():
        return folder
    if (weights := folder / "model.safetensors").is_file():
        return cached(_local_name(weights), partial(_convert, "Whisper", model, folder))
    if not _HUB_NAME.fullmatch(model):
        raise SpeechError(f"the model {model} is neither a hub name nor a folder with model.bin or model.safetensors")
    repository = model if "/" in model else f"openai/whisper-{model}"
    return cached(repository, partial(_fetch_whisper, repository))


def parakeet_folder(model: str) -> Path:
    """A folder of ONNX graphs for a hub repository or a local folder."""
    folder = Path(model).expanduser().absolute()
    if (folder / "predictor.onnx").is_file():
        return folder
    if (weights := folder / "model.safetensors").is_file():
        return cached(f"{_local_name(weights)}/{_PARAKEET_FORMAT}", partial(_convert, "Parakeet", model, folder))
    if not _HUB_NAME.fullmatch(model):
        raise SpeechError(f"the model {model} is neither a hub name nor a folder with model.safetensors")
    return cached(f"{model}/{_PARAKEET_FORMAT}", partial(_fetch_parakeet, model))


def voice_file(voice: str) -> Path:
    """The .onnx file of a Piper voice, with its .onnx.json beside it."""
    if voice.endswith(".onnx"):
        file = Path(voice).expanduser().absolute()
        for needed in (file, Path(f"{file}.json")):
            if not needed.is_file():
                raise SpeechError(f"the voice {voice} needs the file {needed}")
        return file
    if not (parts := _VOICE_NAME.fullmatch(voice)):
        raise SpeechError(f"the voice {voice} is neither an .onnx file nor a name such as {DEFAULT_VOICE['en']}")
    language, region, speaker, quality = parts.groups()
    remote = f"{language}/{language}_{region}/{speaker}/{quality}/{voice}.onnx"

    def fetch(entry: Path) -> None:
        _read_json(voice, download(voice, "rhasspy/piper-voices", f"{remote}.json", entry))
        download(voice, "rhasspy/piper-voices", remote, entry)

    return cached(voice, fetch) / f"{voice}.onnx"


def _fetch_whisper(repository: str, entry: Path) -> None:
    get = partial(download, repository, repository)
    with TemporaryDirectory(dir=entry) as scratch:
        source = Path(scratch)
        config = _read_json(repository, get("config.json", source))
        _read_json(repository, get("tokenizer.json", source))
        if "model_type" in config:  # only Transformers writes this key
            get("model.safetensors", source)
            _convert("Whisper", repository, source, entry)
            return
        for file in list(source.iterdir()):
            file.rename(entry / file.name)
    get("model.bin", entry)
    try:
        get("vocabulary.json", entry)
    except SpeechError:
        get("vocabulary.txt", entry)  # from older converters


def _fetch_parakeet(repository: str, entry: Path) -> None:
    get = partial(download, repository, repository)
    with TemporaryDirectory(dir=entry) as scratch:
        source = Path(scratch)
        if _read_json(repository, get("config.json", source)).get("model_type") != "parakeet_tdt":
            raise SpeechError(f"{repository} is not a Parakeet TDT model in the format of Transformers")
        _read_json(repository, get("tokenizer.json", source))
        log.info("model_downloading", model=repository)
        get("model.safetensors", source)
        log.info("model_converting", model=repository)
        _convert("Parakeet", repository, source, entry)


def _local_name(weights: Path) -> str:
    version = f"{weights.resolve()} {weights.stat().st_size} {weights.stat().st_mtime_ns}"
    return f"local/{hashlib.sha256(version.encode()).hexdigest()[:16]}"


def _convert(family: str, model: str, source: Path, entry: Path) -> None:
    # In a process of its own, which takes the libraries and the float weights with it when it ends.
    command = [sys.executable, "-P", "-m", _CONVERTERS[family], str(source), str(entry)]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        reason = result.stderr.strip().rpartition("\n")[2] or f"exit status {result.returncode}"
        raise SpeechError(f"cannot convert {model} as a {family} model: {reason}")


def _read_json(model: str, file: Path) -> Any:
    """Keeps a proxy's error page out of the cache."""
    try:
        return json.loads(file.read_bytes())
    except ValueError as error:
        raise SpeechError(f"the download of {model} is broken: {file.name} is not JSON") from error
