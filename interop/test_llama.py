"""A spoken call to the `llm` dialog, behind the real llama.cpp with a real model, recogniser and voice.

The model is too small to be good, so the test asks only for what the protocol and the gateway must ensure.
"""

import asyncio
import os
import shutil
import socket
from pathlib import Path

import pytest

from gateway.config import Config
from gateway.example.service import BookingService
from gateway.net import Address
from gateway.server.gateway import Gateway
from interop.support import INSTALLED, LINUX_X86, eventually, need, running
from tests.support.servers import ANY_PORT, call
from tests.support.sounds import caller_says

ROOT = Path(os.environ.get("LLAMA_ROOT", INSTALLED / "llama"))
PATIENCE_S = 120
WISHES = ("Please book the morning visit.", "Book it for the morning.", "I want to book the morning.")
YESES = ("Yes that is correct.", "That is right.")
QUESTION = "Is that correct?"

pytestmark = pytest.mark.timeout(600)


@pytest.fixture
async def llama(tmp_path):
    """Its URL."""
    server = shutil.which("llama-server") or shutil.which("llama-server", path=ROOT / "env/bin")
    need(server and (ROOT / "model.gguf").exists(), "llama.cpp", possible=LINUX_X86 and shutil.which("micromamba"))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --offline --no-ui --jinja --ctx-size 4096 --parallel 1 --threads 1"
    log = tmp_path / "llama.log"
    async with running(server, "--model", ROOT / "model.gguf", *options.split(), log=log) as process:
        await eventually(lambda: "server is listening" in log.read_text() or process.returncode is not None, PATIENCE_S)
        assert process.returncode is None
        yield f"http://127.0.0.1:{port}/v1"


def bot(llama, service):
    dialog = {
        "type": "llm",
        "base_url": llama,
        "model": "granite",
        "prompt": "You book visits with the tool submit_booking.",
        "extra_body": {"temperature": 0, "max_tokens": 60},
        **dict.fromkeys(("timeout_s", "slow_s", "silence_s"), PATIENCE_S),
    }
    booking = {
        "description": "Books the visit.",
        "confirm": True,
        "parameters": {"part": {"type": "string", "enum": ["morning", "afternoon"]}},
        "create": {"url": f"{service}/bookings", "body": {"phone": "{caller}", "day": "2099-01-05", "part": "{part}"}},
    }
    return {
        "greeting": "Hello.",
        "turns": {"mode": "adaptive"},
        "response_timeout_s": None,
        "backend": {"dialog": dialog},
        "actions": {"booking": booking},
    }


async def test_a_real_model_books_only_what_the_caller_has_confirmed(llama, tmp_path):
    speech = {words: await asyncio.to_thread(caller_says, words) for words in (*WISHES, *YESES)}
    async with BookingService(":memory:", Address("127.0.0.1", 0)) as service:
        settings = {"sip": ANY_PORT, "http": ANY_PORT, "data_dir": tmp_path, "bots": {"bot": bot(llama, service.url)}}
        async with Gateway(Config.model_validate(settings)) as gateway, call(gateway) as phone:
            (live,) = await eventually(lambda: gateway.calls)

            def replies():
                return [event.details.get("text", "") for event in live.timeline if event.name == "reply_ended"]

            async def answer_to(words):
                before = len(replies())
                await phone.say(speech[words])
                await eventually(lambda: replies()[before:] or not phone.connected, PATIENCE_S)
                await eventually(lambda: "read that back" not in replies()[-1], PATIENCE_S)  # its question follows
                assert phone.connected
                return " ".join(replies()[before:])

            await eventually(replies)
            for wish in WISHES:
                if (read_back := await answer_to(wish)).endswith(QUESTION):
                    break
            assert "Let me read that back: morning." in read_back
            assert not service.writes
            for yes in YESES:  # the recogniser may mishear one
                if not (outcome := await answer_to(yes)).endswith(QUESTION):
                    break
            assert [booking["part"] for booking in service.bookings()] == ["morning"]
            assert outcome not in ("", live.bot.phrasebook.say.done), "the model did not take its tool's result"
            assert not [event for event in live.timeline if event.name == "backend_failed"]
