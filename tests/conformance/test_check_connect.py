"""`gateway check --connect`, as a user runs it, against servers on loopback."""

import asyncio
import json
import re
import socket
import sys
from contextlib import asynccontextmanager
from pathlib import Path
from subprocess import PIPE

import pytest

from gateway.config import Config
from gateway.server.probe import probe
from tests.conformance.handshake_server import handshake_server, refusal
from tests.conformance.peers import NEW, SECRET, Speech, discover
from tests.conformance.peers.gemini_live import GeminiLivePeer
from tests.conformance.peers.openai_realtime import OpenAiRealtimePeer
from tests.dialog.scripted_model import ScriptedModel, tool
from tests.dialog.vendor_models import Gemini, Mistral, OpenAi

TEST_LINE = tool("test_line", word="hello")


async def check(folder, bots):
    """Returns the status, and each line's verdict and rest by its setting."""
    (config := folder / "gateway.yaml").write_text(json.dumps({"bots": bots}))
    command = (sys.executable, "-m", "gateway", "check", "--connect", config)
    process = await asyncio.create_subprocess_exec(*command, stdout=PIPE, stderr=PIPE, cwd=Path(__file__).parents[2])
    output, errors = map(bytes.decode, await process.communicate())
    assert SECRET not in output + errors
    assert "Traceback" not in errors
    assert list(folder.iterdir()) == [config]
    lines = (line.split(maxsplit=2) for line in output.splitlines())
    return process.returncode, {setting.removeprefix("bots."): (verdict, rest) for verdict, setting, rest in lines}


async def finding(bot):
    """The first, without a process of its own."""
    return [each async for each in probe(Config.model_validate({"bots": {"a": bot}}))][0]  # noqa: RUF015


@asynccontextmanager
async def answering(*peers):
    """Each says a word to every request, or calls the tool that it was asked to."""

    async def answer(peer):
        while True:
            reply = await peer.answer()
            if hasattr(reply, "call") and "Call the tool" in peer.told() and not peer.calls:
                await reply.call("test_line", word="hello")
            else:
                await reply.send(Speech(NEW, 0.5))
                await reply.end()

    tasks = [asyncio.create_task(answer(peer)) for peer in peers]
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*(peer.stack.aclose() for peer in peers))


@pytest.mark.slow
async def test_each_backend_gets_a_line_and_one_failure_fails_the_check(tmp_path):
    async with handshake_server() as good, handshake_server(refusal(401)) as locked, ScriptedModel() as model:
        model.will("Yes.", TEST_LINE, "It works.")
        with socket.socket() as closed:
            closed.bind(("127.0.0.1", 0))
            nowhere = f"127.0.0.1:{closed.getsockname()[1]}"
            llm = {"type": "llm", "model": "m", "api_key": SECRET}
            bots = {
                "a": {
                    "backend": {"type": "stream", "url": locked.url},
                    "fallback_backend": {"type": "stream", "url": good.url},
                    "response_timeout_s": 0.1,
                },
                "b": {"backend": {"dialog": llm | {"base_url": model.url}}},
                "c": {"fallback_backend": {"dialog": llm | {"base_url": f"http://{nowhere}/v1"}}},
                "local": {},
            }
            status, lines = await check(tmp_path, bots)
    assert status == 1
    assert [(setting, verdict) for setting, (verdict, _) in lines.items()] == [
        ("a.backend", "FAILED"),
        ("a.fallback_backend", "unsure"),
        ("b.backend.dialog", "ok"),
        ("c.fallback_backend.dialog", "FAILED"),
    ]
    assert "key was refused" in lines["a.backend"][1]
    assert "Connection refused" in lines["c.fallback_backend.dialog"][1]
    assert "did not answer" in lines["a.fallback_backend"][1]
    assert (list(dict.fromkeys(good.events())), good.closed) == (["connected", "start", "media", "stop"], 1)


@pytest.mark.slow
@pytest.mark.parametrize("refusing", [False, True])
async def test_every_kind_of_backend_can_be_checked(tmp_path, refusing):
    peers = [kind() for kind in discover() if kind.has_key]
    async with answering(*peers):
        for peer in peers:
            peer.refusing = refusing
        status, lines = await check(tmp_path, {peer.name: await peer.start() for peer in peers})
    assert status == refusing, lines
    assert {setting.partition(".")[0] for setting in lines} == {peer.name for peer in peers}
    refused = {setting.partition(".")[0] for setting, (_, rest) in lines.items() if "key" in rest.lower()}
    assert refused == {peer.name for peer in peers if refusing}
    assert not [peer.errors for peer in peers if peer.errors]
    if not refusing:
        talks = {setting: line for setting, line in lines.items() if not setting.endswith(".asr")}
        assert all(re.search(r"first (audio|words).* \d\.\d\d s", rest) for _, rest in talks.values())
        unsure = [setting for setting, (verdict, _) in talks.items() if verdict != "ok"]
        assert unsure == ["pipeline_llm.backend.dialog"]  # this peer cannot call a tool


@pytest.mark.parametrize("kind", [OpenAiRealtimePeer, GeminiLivePeer])
async def test_a_speech_model_greets_hears_a_turn_and_speaks_after_a_tool(kind):
    async with answering(peer := kind()):
        found = await finding(await peer.start())
    assert (found.failure, found.report.doubts, peer.errors) == (None, [], [])
    steps = [figure.rsplit(maxsplit=2)[0] for figure in found.report.figures]
    assert steps == ["first audio of the greeting", "a turn", "the turn after the tool"]
    assert len(peer.turns[0]) > peer.rate
    assert "nothing was done" in str(peer.calls)


@pytest.mark.parametrize("kind", [OpenAiRealtimePeer, GeminiLivePeer])
async def test_a_service_that_takes_the_set_up_and_refuses_the_greeting_fails_in_its_own_words(kind):
    async def refuse():
        answer, words = await peer.answer(), f"Precondition check failed for {SECRET}."
        if kind is GeminiLivePeer:
            await peer.close(1007, words)
        else:
            await peer.error("invalid_value", answer.request, message=words)

    async with (peer := kind()).stack:
        found, _ = await asyncio.gather(finding(await peer.start()), refuse())
    assert re.fullmatch(r"at the greeting: .* \(Precondition check failed for \*+\.\)", found.failure)


async def test_a_speech_model_that_stays_silent_fails():
    async with (peer := GeminiLivePeer()).stack:
        found = await finding(await peer.start() | {"response_timeout_s": 0.1})
    assert found.failure == "at the greeting: no whole answer in 0.1 s"


def llm_bot(server, model):
    """Its action goes to the stand-in too, which would count the request."""
    dialog = {"type": "llm", "base_url": server.url, "model": model}
    actions = {"booking": {"create": {"url": f"{server.url}/chat/completions"}}}
    return {"greeting": "Hello.", "backend": {"dialog": dialog}, "actions": actions}


@pytest.mark.parametrize(
    ("kind", "model", "last_figure"),
    [
        (OpenAi, "gpt-6-astra", "through the Responses API"),
        (OpenAi, "gpt-6-luna", "with `reasoning_effort: none`"),
        (Gemini, "gemini-3.8-flash", "the turn after the tool"),
        (Mistral, "m", "the turn after the tool"),
    ],
)
async def test_a_language_models_own_tool_calls_reach_no_service(kind, model, last_figure):
    async with kind() as server:
        server.will("Yes.", tool("submit_booking"), "It works.")
        found = await finding(llm_bot(server, model))
    assert (found.failure, found.report.doubts, len(server.requests) - server.refused) == (None, [], 3)
    assert found.report.figures[-1].startswith(last_figure)


@pytest.mark.parametrize(
    ("model", "replies", "outcome"),
    [
        ("gpt-5", [], r"at a turn: .*404 \(The model `gpt-5` does not exist.* on 2026-12-11; use gpt-6-sol"),
        ("m", ["Yes.", TEST_LINE, ""], "at the turn after the tool: the model said nothing"),
        ("m", [TEST_LINE] * 3, "at a turn: the model keeps calling tools"),
        ("m", ["Yes.", "No."], "the model called no tool when it was asked to"),
    ],
)
async def test_a_language_model_that_does_not_get_through_is_not_called_ok(model, replies, outcome):
    async with OpenAi() as server:
        server.will(*replies)
        found = await finding(llm_bot(server, model))
    assert re.fullmatch(outcome, found.failure or found.report.doubts[0])


@pytest.mark.parametrize(("reply", "fails"), [('{"commands": ["repeat"]}', False), ("Certainly!", True)])
async def test_a_flows_model_has_to_answer_in_json(reply, fails):
    async with ScriptedModel() as server:
        server.will(reply)
        model = {"type": "llm", "base_url": server.url, "model": "m", "timeout_s": 20}
        flow = {
            "type": "flow",
            "tasks": {"hours": {"triggers": ["open"], "say": {"done": "At nine."}}},
            "understand": model,
        }
        found = await finding({"backend": {"dialog": flow}})
    assert (found.setting, "not JSON" in (found.failure or "")) == ("bots.a.backend.dialog.understand", fails)
