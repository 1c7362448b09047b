import pytest
from aiohttp import web

from gateway import timeline
from gateway.call.transcript import transcript
from tests.support.servers import call, records, stream_bot, stream_gateway
from tests.support.waiting import until


@pytest.mark.wall_clock
async def test_the_record_and_the_webhook_have_every_turn_of_a_long_call(tmp_path):
    turns = [f"turn {number}" for number in range(2400)]
    turns[1000] = "word " * 1000 + "end"
    delivered, sent = [], []

    async def transcribe(bot):
        for text in turns:
            await bot.send("transcript", text=text, final=True)
        await bot.send("mark", name="done")
        sent.append(await bot.until("mark"))

    async def receive(request):
        delivered.append(await request.json())
        return web.Response()

    await (receiver := web.ServerRunner(web.Server(receive))).setup()
    await web.TCPSite(receiver, "127.0.0.1", 0).start()
    webhook = {"url": f"http://127.0.0.1:{receiver.addresses[0][1]}/", "secret": "s"}
    try:
        async with stream_bot(transcribe) as (url, _), stream_gateway(tmp_path, url, webhook=webhook) as gateway:
            async with call(gateway):
                await until(lambda: sent)
            await until(lambda: delivered and records(tmp_path))
    finally:
        await receiver.cleanup()
    [record] = records(tmp_path)
    assert record["events_left_out"] > 0
    assert [line["text"] for line in record["transcript"]] == turns
    assert delivered[0]["transcript"] == record["transcript"]


def test_a_reply_has_one_line_and_an_id_that_is_used_again_has_another():
    events = timeline.Timeline()
    for text in ("Hello there", "Goodbye"):
        events.add("reply_started", reply="a")
        events.add("reply_ended", reply="a", text=text)
    events.add("interrupted", reply="a", heard_text="Good")
    assert [line["text"] for line in transcript(events.spoken)] == ["Hello there", "Good"]


def test_a_flood_of_text_is_bounded_and_counted():
    events = timeline.Timeline()
    for text in ("first", *["x" * (timeline.MOST_SPOKEN // 2)] * 3, "last"):
        events.add("transcript", text=text)
    assert ([line["text"][:5] for line in transcript(events.spoken)], events.spoken_left_out) == (
        ["first", "xxxxx", "last"],
        2,
    )
