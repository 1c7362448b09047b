import hashlib
import shutil
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from gateway.config.schema import PiperTts
from gateway.speech import LocalSpeech, SpeechError
from gateway.speech.cache import cache_folder, cached
from gateway.speech.models import parakeet_folder, voice_file, whisper_folder

VOICE = "en_US-test-low"
PULL_VOICE = f"speech.synthesizer(PiperTts(voice='{VOICE}'), 'en')"
PULL_WHISPER = "speech.recognizer(WhisperAsr(model='someone/whisper'), 'en')"
WEIGHTS = bytes(range(256)) * 100


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.answer()

    def do_GET(self):
        body = self.answer()
        if body == WEIGHTS and self.server.fault == "stall":
            self.server.stalled.set()
            self.rfile.read(1)  # until the client has gone
        else:
            self.wfile.write(body)

    def answer(self):
        self.server.requests += 1
        whole = body = self.server.files.get(self.path.rpartition("/")[2], b"")
        if whole == WEIGHTS and self.command == "GET" and self.server.fault == "cut":
            body = whole[:1000]
        self.send_response(200 if whole else 404)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", hashlib.sha256(whole).hexdigest())
        self.send_header("X-Repo-Commit", "0" * 40)
        self.end_headers()
        return body

    def log_message(self, *_):
        """Quiet."""


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GATEWAY_MODELS", str(tmp_path / "models"))
    return tmp_path / "models"


@pytest.fixture
def hub(cache, tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.files = {f"{VOICE}.onnx": WEIGHTS, f"{VOICE}.onnx.json": b"{}"}
        server.requests, server.fault, server.stalled = 0, None, threading.Event()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HOME", str(tmp_path / "client"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("HF_TOKEN", raising=False)
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def program(register):
    """Pulls in a new process, since the hub's client reads its address on import."""
    lines = [
        "from gateway.config.schema import ParakeetAsr, PiperTts, WhisperAsr",
        "from gateway.speech import LocalSpeech",
        "speech = LocalSpeech()",
        register,
        "speech.pull()",
    ]
    return [sys.executable, "-c", "\n".join(lines)]


def pull(register=PULL_VOICE):
    return subprocess.run(program(register), capture_output=True, text=True, timeout=100)


def entries(cache):
    return [path.name for path in cache.iterdir() if path.suffix != ".lock"]


def test_a_broken_download_leaves_nothing_and_a_cached_model_needs_no_hub(hub, cache):
    hub.fault = "cut"
    assert f"SpeechError: the model {VOICE}" in pull().stderr
    assert entries(cache) == []

    hub.fault = None
    assert pull().returncode == 0
    hub.requests = 0
    assert pull().returncode == 0
    assert hub.requests == 0
    assert voice_file(VOICE).read_bytes() == WEIGHTS


def test_a_killed_download_is_cleared_by_the_next(hub, cache):
    hub.fault = "stall"
    with subprocess.Popen(program(PULL_VOICE)) as process:
        stalled = hub.stalled.wait(60)
        process.kill()
    assert stalled
    assert not (cache / VOICE).exists()

    hub.fault = None
    assert pull().returncode == 0
    assert entries(cache) == [VOICE]


def test_concurrent_pulls_fill_an_entry_once(cache):
    fills = []

    def fill(folder):
        fills.append(folder)
        time.sleep(0.1)
        (folder / "weights").write_bytes(WEIGHTS)

    with ThreadPoolExecutor() as threads:
        found = list(threads.map(lambda _: (cached("model", fill) / "weights").read_bytes(), range(4)))
    assert found == [WEIGHTS] * 4
    assert len(fills) == 1


def test_an_offline_host_is_told_what_to_run(hub):
    hub.shutdown()
    hub.server_close()
    error = pull(PULL_WHISPER).stderr.splitlines()[-1]
    assert "someone/whisper" in error
    assert "`gateway models pull`" in error


def test_a_ready_made_repository_is_taken_as_it_is(hub):
    hub.files = {"config.json": b"{}", "tokenizer.json": b"{}", "model.bin": WEIGHTS, "vocabulary.txt": b"a"}
    assert pull(PULL_WHISPER).returncode == 0
    folder = whisper_folder("someone/whisper")
    assert {file.name: file.read_bytes() for file in folder.iterdir()} == hub.files
    assert whisper_folder(str(folder)) == folder


def test_another_kind_of_model_is_refused_before_its_weights_are_fetched(hub, cache):
    hub.files = {"config.json": b'{"model_type": "whisper"}'}
    error = pull("speech.recognizer(ParakeetAsr(model='someone/other'), 'en')").stderr
    assert "SpeechError: someone/other is not a Parakeet TDT model" in error
    assert entries(cache) == []


@pytest.mark.parametrize("folder_of", [whisper_folder, parakeet_folder])
def test_weights_that_do_not_convert_are_not_cached(cache, tmp_path, folder_of):
    (tmp_path / "config.json").write_text("{}")
    (tmp_path / "model.safetensors").write_bytes(WEIGHTS)
    with pytest.raises(SpeechError, match="cannot convert"):
        folder_of(str(tmp_path))
    assert entries(cache) == []


@pytest.mark.skipif(not shutil.which("espeak-ng"), reason="needs espeak-ng")
def test_only_a_default_voice_falls_back(hub):
    default = pull("speech.synthesizer(PiperTts(), 'de')")
    assert default.returncode == 0
    assert "using espeak-ng" in default.stdout
    named = pull("speech.synthesizer(PiperTts(voice='de_DE-thorsten-medium'), 'de')")
    assert "SpeechError: the model de_DE-thorsten-medium" in named.stderr


@pytest.mark.parametrize("voice", ["missing.onnx", "../john"])
def test_a_wrong_voice_is_named(cache, voice):
    speech = LocalSpeech()
    speech.synthesizer(PiperTts(voice=voice), "en")
    with pytest.raises(SpeechError, match=voice):
        speech.pull()


def test_the_cache_follows_xdg(tmp_path, monkeypatch):
    monkeypatch.delenv("GATEWAY_MODELS", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert cache_folder() == tmp_path / "voicebot-gateway" / "models"
