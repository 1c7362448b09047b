"""The stop time that `gateway demo` shows."""

import asyncio

import pytest

from gateway.example.booking_call import CORRECT, BookingCall
from tests.support.servers import call, events, records, stream_bot, stream_gateway
from tests.support.sounds import bot_says, caller_says, tone

SECOND_SENTENCE = "Our technician will call you half an hour before arriving."


@pytest.mark.parametrize("booked", ["Friday afternoon", "Wednesday afternoon at four"])
@pytest.mark.slow
async def test_the_caller_cuts_in_on_a_word_and_hears_the_stop_that_the_gateway_made(tmp_path, booked):
    confirmation, voice = bot_says(f"I have booked {booked}. {SECOND_SENTENCE}"), {CORRECT: caller_says(CORRECT)}

    async def script(bot):
        await bot.play(confirmation)
        await bot.until("interrupted")
        await asyncio.sleep(voice[CORRECT].seconds)
        await bot.play(tone(400, 1), replyId="answer")

    async with stream_bot(script) as (url, _), stream_gateway(tmp_path, url) as gateway, call(gateway) as phone:
        booking = BookingCall(phone, voice)
        await phone.bot_speaks()
        await booking.wait_for_second_sentence()
        await booking.cut_in(CORRECT)

    paused = events(records(tmp_path)[0], "speech_suspected")[0]
    our, technician = (word for word in confirmation.words if word.text in ("Our", "technician"))
    took_s = paused["at"] - paused["onset"]
    assert our.start_s < paused["heard_ms"] / 1000 < technician.end_s
    assert took_s - 0.02 <= booking.stop_time <= took_s + 0.1  # the packets' own time comes on top
