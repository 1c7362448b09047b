"""The three images that `build-images` has made, each started with its own command and as its own user."""

import asyncio
import json
import re
import shutil
import subprocess
from contextlib import asynccontextmanager

import aiohttp

from gateway.bench.phone import DialOptions, dial
from gateway.sip import Uri
from gateway.speech.cache import cache_folder
from interop.asterisk import PASSWORD, PBX, can_bootstrap
from interop.support import ISOLATED, ROOT, eventually, need, running
from tests.support.sounds import caller_says

BUILDAH = ROOT / "interop/buildah"


async def buildah(*arguments):
    result = await asyncio.to_thread(subprocess.run, [BUILDAH, *arguments], capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


@asynccontextmanager
async def container(image, folder, ready, *options):
    """Yields a function that runs the image's health check."""
    config = json.loads(await buildah("inspect", "--type", "image", image))["Docker"]["config"]
    name, log = await buildah("from", "--pull-never", image), folder / f"{image}.log"
    command = [*(config.get("Entrypoint") or ()), *config["Cmd"]]
    # As in Compose, it has no capabilities. With a PID namespace, none of its processes outlives the test.
    run = ("unshare", "--pid", "--mount-proc", "--kill-child", BUILDAH, "run", "--cap-drop", "all", *options)
    try:
        async with running(*run, name, *command, log=log) as process:
            await eventually(lambda: ready in log.read_text(errors="replace") or process.returncode is not None, 60)
            assert process.returncode is None
            yield lambda: buildah("run", name, *config["Healthcheck"]["Test"][1:])
    finally:
        await buildah("rm", name)


async def record_of(call_id):
    async with asyncio.timeout(15):
        while True:
            async with aiohttp.request("GET", f"http://127.0.0.1:8080/calls/{call_id}") as response:
                if response.ok:
                    return await response.json()
            await asyncio.sleep(0.1)


async def test_a_call_goes_through_the_images_of_asterisk_and_kamailio_to_the_gateways(tmp_path):
    need(ISOLATED and can_bootstrap(), "the images without root and a network namespace", possible=False)
    need(shutil.which("buildah"), "buildah")
    speech = await asyncio.to_thread(caller_says, "I would like to come on Saturday, please.")
    # Not at /models, where buildah 1.28 may mount the image's own volume over it.
    models = ("--volume", f"{cache_folder()}:/mnt:ro", "--env", "GATEWAY_MODELS=/mnt")
    variables = ("--env", f"PHONE_PASSWORD={PASSWORD}", "--env", "TRUNK_PORT=5090")
    async with (
        container("voicebot-gateway", tmp_path, '"ready"', *models) as check_health,
        container("voicebot-kamailio", tmp_path, "Listening on"),
        container("voicebot-pbx", tmp_path, "Asterisk Ready", *variables),
    ):
        await check_health()
        async with dial(Uri.parse(f"sip:100@{PBX}"), 15, DialOptions(user="201", password=PASSWORD)) as phone:
            assert await phone.bot_speaks()
            assert await phone.bot_finishes()
            await phone.say(speech)
            assert await phone.bot_speaks(20)
            assert await phone.bot_finishes()
        answered = re.search(r'.*"event": "answered".*', (tmp_path / "voicebot-gateway.log").read_text())
        record = await record_of(json.loads(answered[0])["call_id"])
    assert [line["speaker"] for line in record["transcript"] if "saturday" in line["text"].lower()] == ["caller", "bot"]
