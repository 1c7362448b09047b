"""The receptionist in real SIP calls, with synthesised callers and the real English models."""

import asyncio
from datetime import date

import pytest

from gateway.config import Config
from gateway.example.booking_call import BookingCall
from gateway.example.practice import PracticeService
from gateway.net import Address
from gateway.server.gateway import Gateway
from tests.flow.reception import bots_for
from tests.support.servers import ANY_PORT, call, events, records
from tests.support.sounds import caller_says

BOOKING = (
    "I would like to book a check-up please.",
    "My name is Wilson.",
    "The third of September nineteen seventy.",
    "Wednesday afternoon please.",
    "Yes please.",
    "No thank you.",
)
EMERGENCY = ("I would like to book an appointment.", "Sorry but I am in terrible pain.")

pytestmark = pytest.mark.slow


async def hold_call(folder, lines):
    voice = {line: caller_says(line) for line in lines}
    async with PracticeService(date.today(), Address("127.0.0.1", 0)) as practice:
        bot = bots_for(practice.url)["reception"] | {"hours": None}
        config = Config.model_validate({"sip": ANY_PORT, "http": ANY_PORT, "data_dir": folder, "bots": {"desk": bot}})
        async with Gateway(config) as gateway:
            async with call(gateway, "desk") as phone:
                await phone.bot_speaks()
                for line in lines:
                    await BookingCall(phone, voice).answer(line)
                await phone.bot_finishes(0.7)
                await phone.wait(3)
            await asyncio.sleep(0.5)
    return practice, records(folder)[0]


async def test_a_booking_with_a_date_of_birth(tmp_path):
    practice, record = await hold_call(tmp_path, BOOKING)
    made = practice.appointments.get("r1")
    assert made, record["transcript"]
    assert (made["patient"], date.fromisoformat(made["day"]).weekday(), made["time"]) == ("p2", 2, "15:00")
    assert (record["fields"]["dob"], record["dialog_outcome"]) == ("1970-09-03", "completed")


async def test_an_emergency_in_place_of_a_name(tmp_path):
    _, record = await hold_call(tmp_path, EMERGENCY)
    assert events(record, "understood")[-1]["commands"] == ["start emergency"], record["transcript"]
    assert [event["to"] for event in events(record, "transfer_started")] == ["201"]
