"""The same phone on PJSIP's SIP and RTP, as a second opinion. PJSIP can abort, so it gets a process of its own."""

import asyncio
import socket
import sys
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from importlib.util import find_spec
from types import SimpleNamespace
from typing import cast

import numpy as np

from gateway.audio.sound import TELEPHONE_RATE, Frame, Samples, to_pcm16
from gateway.bench.phone import Phone
from gateway.errors import GatewayError
from gateway.sip import Session, Uri, local_host_towards

EXIT_S = 5


class _Bridge:
    """A channel to PJSIP's conference bridge: one datagram of 16-bit samples a frame."""

    rate = TELEPHONE_RATE

    def __init__(self, pipe: socket.socket) -> None:
        self._pipe = pipe
        self._position: int | None = None
        self._received = 0

    def receive(self, now: float) -> list[Frame]:
        frames = []
        with suppress(OSError):
            while data := self._pipe.recv(4096):
                samples = (np.frombuffer(data, np.int16) / 32768).astype(np.float32)
                position = round(now * self.rate) - len(samples) if self._position is None else self._position
                frames.append(Frame(position, samples))
                self._position = position + len(samples)
        self._received += len(frames)
        return frames

    def send(self, position: int, samples: Samples) -> None:
        with suppress(OSError):  # the call is ending
            self._pipe.send(to_pcm16(samples).tobytes())

    def statistics(self) -> Mapping[str, float]:
        return {"received": self._received}


@asynccontextmanager
async def dial_with_pjsip(target: Uri, timeout_s: float = 30) -> AsyncIterator[Phone]:
    if not find_spec("pjsua2"):
        raise GatewayError("--stack pjsua2 needs `pip install 'voicebot-gateway[pjsua2]'`, and Python 3.11 or 3.12")
    try:
        found = await asyncio.get_running_loop().getaddrinfo(target.host, None, family=socket.AF_INET)
        local = local_host_towards(str(found[0][4][0]))
    except OSError as error:
        raise GatewayError(f"cannot reach {target.host} over IPv4: {error.strerror}") from error
    ours, theirs = socket.socketpair(type=socket.SOCK_DGRAM)
    with ours, theirs:
        ours.setblocking(False)
        command = (sys.executable, "-P", "-m", "gateway.bench.pjsip_process", str(target), local, str(theirs.fileno()))
        pipe = asyncio.subprocess.PIPE
        process = await asyncio.create_subprocess_exec(
            *command, stdin=pipe, stdout=pipe, pass_fds=[theirs.fileno()], start_new_session=True
        )
        assert process.stdin and process.stdout
        try:
            codec = await _answer(process.stdout, target, timeout_s)
            # All that a phone and its users ask of a session.
            session = SimpleNamespace(
                ended=asyncio.create_task(process.wait()), media=SimpleNamespace(codec=codec, srtp=None)
            )
            with (phone := Phone(cast(Session, session), _Bridge(ours))).ticking():
                yield phone
            if process.returncode:
                raise GatewayError(f"PJSIP crashed during the call (status {process.returncode})")
        finally:
            process.stdin.close()  # makes it hang up
            try:
                await asyncio.wait_for(process.wait(), EXIT_S)
            except TimeoutError:
                process.kill()
                await process.wait()


async def _answer(reports: asyncio.StreamReader, target: Uri, timeout_s: float) -> str:
    """Returns the codec."""
    try:
        line = await asyncio.wait_for(reports.readline(), timeout_s)
    except TimeoutError:
        raise GatewayError(f"call to {target} failed: no answer within {timeout_s:g} s") from None
    word, _, detail = line.decode(errors="replace").strip().partition(" ")
    if word != "answered":
        raise GatewayError(f"call to {target} failed: {detail or 'PJSIP crashed'}")
    return detail
