import os
import shutil
import warnings

import numpy as np
import pytest
from aioice.ice import get_host_addresses

from gateway.audio.wav import write_wav
from tests.support.sounds import RATE, caller_says

FLAGS = [
    *("--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"),
    "--host-resolver-rules=MAP gateway.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--use-fake-device-for-media-stream",
    # Without an interface, Chromium would never start WebRTC.
    *([] if get_host_addresses(use_ipv4=True, use_ipv6=False) else ["--allow-loopback-in-peer-connection"]),
]


@pytest.fixture
async def open_page(tmp_path):
    """Opens an address in Chromium. Its microphone is a WAV file that `says` that every few seconds, if given."""
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        warnings.warn(reason := "the console was NOT tested in a browser: install Chromium", stacklevel=1)
        pytest.skip(reason)
    from playwright.async_api import async_playwright, expect

    expect.set_options(timeout=40_000)
    faults = []

    async def opened(url, *, says=None, microphone="allow", **options):
        speech = caller_says(says).samples if says else np.zeros(1, np.float32)
        write_wav(wav := tmp_path / "microphone.wav", [np.pad(speech, (2 * RATE, 3 * RATE))], RATE)
        flags = [*FLAGS, f"--use-file-for-fake-audio-capture={wav}", f"--use-fake-ui-for-media-stream={microphone}"]
        page = await (await playwright.chromium.launch(executable_path=chromium, args=flags)).new_page(**options)
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.on("request", lambda sent: sent.url.startswith((url, "blob:", "data:")) or faults.append(sent.url))
        await page.goto(url)
        return page

    async with async_playwright() as playwright:
        yield opened
    assert not faults
