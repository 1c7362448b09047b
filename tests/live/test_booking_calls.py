"""Corrections in real SIP calls, with the real English models, the ledger and the example service.

The calls run side by side, each against a service of its own, because each takes half a minute.
"""

import asyncio
from contextlib import AsyncExitStack
from datetime import date
from types import SimpleNamespace

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from gateway.config.actions import Webhook
from gateway.config.schema import Turns
from gateway.example.booking_call import AGREE, CORRECT, GOODBYE, LINES, BookingCall, example_config
from gateway.example.service import BookingService
from gateway.net import Address
from gateway.server.gateway import Gateway
from tests.support.servers import call, events, records
from tests.support.sounds import caller_says

STAGGER_S = 2

pytestmark = pytest.mark.slow


async def not_sent(booking, service, bot):
    """The caller thinks again while a slow recogniser is still working on their "yes"."""

    async def pause():
        bot.transcripts_wait.clear()
        await booking.phone.wait(0.9)
        asyncio.get_running_loop().call_later(0.8, bot.transcripts_wait.set)

    await booking.run(pause)


async def in_flight(booking, service, bot):

    async def until_sent():
        await booking.phone.until(lambda: service.busy, 10)
        service.delay_s = 0  # for the amendment

    service.delay_s = 4.5
    await booking.run(until_sent)


async def succeeded(booking, service, bot):
    await booking.run()


async def wait_during_the_goodbye(booking, service, bot):
    await booking.book()
    await booking.phone.bot_speaks()
    await booking.answer(GOODBYE)
    await booking.phone.wait(0.4)
    await booking.cut_in(CORRECT)
    await booking.answer(AGREE)
    await booking.finish()


SCENARIOS = (not_sent, in_flight, succeeded, wait_during_the_goodbye)


class Delayable:
    def __init__(self, recognizer):
        self.recognizer, self.transcripts_wait = recognizer, asyncio.Event()
        self.transcripts_wait.set()

    async def transcribe(self, audio, *, urgent=False):
        transcript = await self.recognizer.transcribe(audio, urgent=urgent)
        await self.transcripts_wait.wait()
        return transcript


async def run_all(folder):
    voice = {line: caller_says(line) for line in LINES}
    delivered, services, bots = [], {}, {}

    async def receive(request):
        delivered.append(await request.json())
        return web.Response()

    async with AsyncExitStack() as stack:
        (app := web.Application()).router.add_post("/", receive)
        receiver = await stack.enter_async_context(TestServer(app, host="127.0.0.1"))
        webhook = Webhook.model_validate({"url": str(receiver.make_url("/")), "secret": "s"})
        for name in (scenario.__name__ for scenario in SCENARIOS):
            services[name] = await stack.enter_async_context(BookingService(folder / name, Address("127.0.0.1", 0)))
            config = example_config(services[name].url, folder)
            bots[name] = config.bots["booking"].model_copy(update={"webhook": webhook})
        # An adaptive turn would wait for the slow words, and take the correction in with them.
        bots["not_sent"] = bots["not_sent"].model_copy(update={"turns": Turns(mode="fixed")})
        gateway = await stack.enter_async_context(Gateway(config.model_copy(update={"bots": bots})))

        async def place(number, scenario):
            name, bot = scenario.__name__, gateway.board.bots[scenario.__name__]
            bot.recognizer = Delayable(bot.recognizer)
            await asyncio.sleep(STAGGER_S * number)
            async with call(gateway, name) as phone:
                await scenario(BookingCall(phone, voice), services[name], bot.recognizer)

        errors = await asyncio.gather(*map(place, range(len(SCENARIOS)), SCENARIOS), return_exceptions=True)
        await asyncio.sleep(0.5)
        return {
            name: SimpleNamespace(
                error=error,
                bookings=service.bookings(),
                writes=[write.method for write in service.writes],
                record=next(record for record in records(folder) if record["bot"] == name),
                delivered=[body for body in delivered if body["bot"] == name],
            )
            for (name, service), error in zip(services.items(), errors, strict=True)
        }


@pytest.fixture(scope="module")
def calls(tmp_path_factory):
    return asyncio.run(run_all(tmp_path_factory.mktemp("booking")))


@pytest.mark.parametrize(
    ("name", "writes"),
    [
        ("not_sent", ["POST"]),
        ("in_flight", ["POST", "PATCH"]),
        ("succeeded", ["POST", "PATCH"]),
        ("wait_during_the_goodbye", ["POST", "PATCH"]),
    ],
)
def test_one_record_that_says_saturday_morning(calls, name, writes):
    result = calls[name]
    assert (result.error, result.writes) == (None, writes), result.record["transcript"]
    (booking,) = result.bookings
    assert (date.fromisoformat(booking["day"]).strftime("%A"), booking["part"]) == ("Saturday", "morning")
    (action,) = result.record["actions"]
    assert (action["status"], action["committed"]) == ("succeeded", {"day": booking["day"], "part": "morning"})
    assert (result.record["outcome"], result.record["dialog_outcome"]) == ("bot_hung_up", "completed")


@pytest.mark.parametrize("name", ["not_sent", "in_flight", "succeeded"])
def test_the_correction_really_met_that_status(calls, name):
    record = calls[name].record
    corrected = next(event["at"] for event in events(record, "transcript") if "saturday" in event["text"].lower())
    assert [event["status"] for event in events(record, "action_status") if event["at"] < corrected][-1] == name


def test_the_webhook_gets_the_result_with_only_the_words_that_were_heard(calls):
    (body,) = calls["succeeded"].delivered
    assert (body["event"], body["call_id"]) == ("call_ended", calls["succeeded"].record["call_id"])
    assert (body["fields"]["part"], body["actions"][0]["status"]) == ("morning", "succeeded")
    (cut,) = (line["text"] for line in body["transcript"] if line.get("interrupted"))
    assert cut.startswith("I have booked")
    assert "arriving" not in cut
