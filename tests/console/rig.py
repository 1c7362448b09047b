"""A gateway whose bot has much to say, and the console's API as a client sees it."""

import asyncio
from contextlib import asynccontextmanager
from urllib.parse import quote

import aiohttp

from tests.server.pbx import node
from tests.support.servers import wav
from tests.support.sounds import bot_says
from tests.support.waiting import until

CUT_IN = "Wait a moment I would much rather come on Saturday morning."
GREETING = "Welcome to our little shop where you may order all kinds of useful things. " * 3 + "That was the very end."
OFFER = """v=0
o=- 1 1 IN IP4 127.0.0.1
s=-
t=0 0
m=audio 9 UDP/TLS/RTP/SAVPF 0
c=IN IP4 0.0.0.0
a=mid:0
a=rtpmap:0 PCMU/8000
a=ice-ufrag:abcd
a=ice-pwd:abcdefghijklmnopqrstuvwx
a=fingerprint:sha-256 {}
a=setup:actpass
""".format(":".join(["AB"] * 32))


async def until_page(page, condition):
    """Playwright's own waiting evaluates text, which the page's policy forbids."""
    async with asyncio.timeout(40):
        while not await page.evaluate(condition):  # noqa: ASYNC110
            await asyncio.sleep(0.1)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def talkative(folder):
    return {"greeting": wav(folder, "greeting", bot_says(GREETING)) | {"text": GREETING}, "response_timeout_s": None}


def call_path(call_id, rest=""):
    return f"/console/api/calls/{quote(call_id, safe='')}{rest}"


class Rig:
    def __init__(self, ours):
        self.gateway, self.bots, self.http = ours.gateway, ours.bots, ours.http
        self.url = f"http://{self.gateway.http_address}/"

    def request(self, method, path, **options):
        return aiohttp.request(method, self.url + path.lstrip("/"), **options)

    async def offer(self, **fields):
        return await self.http("/console/api/calls", {"bot": "bot", "sdp": OFFER} | fields)

    async def call(self):
        return await until(lambda: next(iter(self.gateway.calls), None))

    async def record(self, call_id):
        return await until(lambda: self.gateway.records.recent(call_id))

    def sent_to_bot(self, event):
        return [message[event] for message in self.bots[0].received if message["event"] == event]


@asynccontextmanager
async def rig(folder, **settings):
    async with node(folder, **settings) as ours:
        yield Rig(ours)
