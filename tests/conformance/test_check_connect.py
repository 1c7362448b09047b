"""`gateway check --connect`, as a user runs it, against servers on loopback."""

import asyncio
import json
import socket
import sys
from pathlib import Path
from subprocess import PIPE

import pytest

from tests.conformance.handshake_server import handshake_server, refusal
from tests.conformance.peers import SECRET, discover
from tests.dialog.scripted_model import ScriptedModel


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


@pytest.mark.slow
async def test_each_backend_gets_a_line_and_one_failure_fails_the_check(tmp_path):
    async with handshake_server() as good, handshake_server(refusal(401)) as locked, ScriptedModel() as model:
        model.will("OK.")
        with socket.socket() as closed:
            closed.bind(("127.0.0.1", 0))
            nowhere = f"127.0.0.1:{closed.getsockname()[1]}"
            llm = {"type": "llm", "model": "m", "api_key": SECRET}
            bots = {
                "a": {
                    "backend": {"type": "stream", "url": locked.url},
                    "fallback_backend": {"type": "stream", "url": good.url},
                },
                "b": {"backend": {"dialog": llm | {"base_url": model.url}}},
                "c": {"fallback_backend": {"dialog": llm | {"base_url": f"http://{nowhere}/v1"}}},
                "local": {},
            }
            status, lines = await check(tmp_path, bots)
    assert status == 1
    assert [(setting, verdict) for setting, (verdict, _) in lines.items()] == [
        ("a.backend", "FAILED"),
        ("a.fallback_backend", "ok"),
        ("b.backend.dialog", "ok"),
        ("c.fallback_backend.dialog", "FAILED"),
    ]
    assert "key was refused" in lines["a.backend"][1]
    assert "Connection refused" in lines["c.fallback_backend.dialog"][1]
    assert (good.events(), good.closed) == (["connected"], 1)


@pytest.mark.slow
@pytest.mark.parametrize("refusing", [False, True])
async def test_every_kind_of_backend_can_be_checked(tmp_path, refusing):
    peers = [kind() for kind in discover() if kind.has_key]
    try:
        for peer in peers:
            peer.refusing = refusing
        status, lines = await check(tmp_path, {peer.name: await peer.start() for peer in peers})
    finally:
        await asyncio.gather(*(peer.stack.aclose() for peer in peers))
    assert status == refusing, lines
    assert {setting.partition(".")[0] for setting in lines} == {peer.name for peer in peers}
    refused = {setting.partition(".")[0] for setting, (_, rest) in lines.items() if "key" in rest.lower()}
    assert refused == {peer.name for peer in peers if refusing}
    assert not [peer.errors for peer in peers if peer.errors]
