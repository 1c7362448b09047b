"""What a stream bot or a hosted backend can and cannot cost, over real WebSockets."""

import asyncio
import base64
import json

import pytest

from gateway.call.replies import ReplyQueue
from gateway.call.transcript import transcript
from gateway.dialog.llm.stream import Completion
from gateway.link import Link, LinkError, WebClient, base64_pieces
from gateway.link.payload import MOST_VALUES
from gateway.link.socket import LARGEST_MESSAGE
from gateway.throttle import ThrottledConnection
from gateway.timeline import Timeline
from tests.isolation.turns import calls_in_each_turn, steps_of
from tests.server.pbx import eventually, node
from tests.support.servers import call, events, stream_bot
from tests.support.sounds import tone

PING = b"\x89\x00"


def text_frame(message):
    data = json.dumps(message).encode()
    return b"\x81" + (bytes([len(data)]) if len(data) < 126 else b"\x7e" + len(data).to_bytes(2)) + data


@pytest.fixture
async def web():
    yield (client := WebClient())
    await client.close()


async def linked(web, url, timeout_s=5):
    await (link := Link(web, "the bot")).open(url, {}, timeout_s)
    link.send('{"event": "start"}')
    return link


async def test_the_largest_message_is_played_and_decoded_in_pieces(tmp_path, pbx, monkeypatch):
    seconds, queued, play = LARGEST_MESSAGE * 3 // 4 // 8000, [], ReplyQueue.play
    monkeypatch.setattr(ReplyQueue, "play", lambda *given: (queued.append(given[1].seconds), play(*given))[1])

    async def script(bot):
        await bot.send("media", payload=base64.b64encode(b"\x90" * 8000 * seconds).decode())
        await bot.send("clear")
        await bot.send("mark", name="read")

    async with node(tmp_path, script, {"max_queued_s": 2000}) as ours:
        with steps_of(lambda: sum(queued)) as steps:
            await pbx.calls(ours)
            bot = await ours.bot()
            await eventually(lambda: any(message["event"] == "mark" for message in bot.received))
    assert sum(queued) == pytest.approx(seconds)
    assert max(steps) < 30


@pytest.mark.parametrize("length", [0, 1, 196_607, 196_608, 500_000])
@pytest.mark.parametrize("encode", [base64.b64encode, base64.encodebytes])
def test_base64_is_cut_where_it_can_be_decoded(encode, length):
    data = bytes(range(251)) * (length // 251) + bytes(length % 251)
    assert b"".join(base64.b64decode(piece, validate=True) for piece in base64_pieces(encode(data).decode())) == data


async def test_pings_without_a_pause_are_all_answered_a_few_at_a_time(web, monkeypatch):
    pongs = []

    async def script(bot):
        bot.request.transport.write(PING * 3000)
        await bot.send("clear")

    async with stream_bot(script) as (url, _):
        monkeypatch.setattr("gateway.link.socket.control_frame", lambda *frame: pongs.append(frame) or b"")
        link = await linked(web, url)
        with steps_of(pongs.__len__) as steps:
            assert json.loads(await link.receive()) == {"event": "clear"}
        monkeypatch.undo()
        await link.close()
    assert len(pongs) == 3000
    assert max(steps) <= 16


async def test_a_flood_is_not_read_at_the_close_and_its_sender_gets_the_last_message(web):
    async def script(bot):
        await bot.send("clear")
        bot.request.transport.write(text_frame({"event": "clear"}) * 100_000)

    async with stream_bot(script) as (url, bots), asyncio.timeout(10):
        link = await linked(web, url)
        await link.receive()
        await asyncio.sleep(0.1)
        link.send('{"event": "stop"}')
        with calls_in_each_turn() as calls:
            await link.close()
        await eventually(lambda: bots[0].received[-1] == {"event": "stop"})
    assert max(calls) < 2000


async def test_a_bot_within_its_budget_does_not_wait_behind_one_that_floods(web):
    async def floods(bot):
        bot.request.transport.write(text_frame({"event": "clear"}) * 1000)

    async def talks(bot):
        for _ in range(20):
            await bot.play(tone(400, 0.02))

    async def read(link, count):
        return [await link.receive() for _ in range(count)]

    async def no_time_left():
        await spare_time.wait()

    spare_time, web.share.wait = asyncio.Event(), no_time_left
    async with stream_bot(floods) as (bad_url, _), stream_bot(talks) as (good_url, _), asyncio.timeout(10):
        bad, good = await linked(web, bad_url), await linked(web, good_url)
        flood = asyncio.create_task(read(bad, 1000))
        await read(good, 20)
        assert not (await asyncio.wait([flood], timeout=0.1))[0]
        spare_time.set()
        assert len(await flood) == 1000
        await asyncio.gather(bad.close(), good.close())


async def test_a_mark_for_each_20_ms_of_70_s_all_return_after_an_interruption(tmp_path):
    names = [str(number) for number in range(3500)]
    media = text_frame({"event": "media", "media": {"payload": base64.b64encode(b"\x90" * 160).decode()}})

    async def script(bot):
        bot.request.transport.write(b"".join(media + text_frame({"event": "mark", "mark": {"name": n}}) for n in names))
        await bot.send("transcript", text="")

    async with node(tmp_path, script) as ours, call(ours.gateway) as phone:
        bot, (running,) = await ours.bot(), await eventually(lambda: ours.gateway.calls)
        await eventually(lambda: any(event.name == "transcript" for event in running.timeline))
        phone.channel.send_digits("1")
        await eventually(lambda: any(message["event"] == "interrupted" for message in bot.received))
        await eventually(lambda: sum(message["event"] == "mark" for message in bot.received) == len(names))
        assert phone.connected
    assert [message["mark"]["name"] for message in bot.received if message["event"] == "mark"] == names
    assert [int(message["sequenceNumber"]) for message in bot.received[1:]] == list(range(1, len(bot.received)))


async def test_a_message_of_too_many_values_is_skipped_unparsed(tmp_path, pbx):
    async def script(bot):
        await bot.send("mark", name="skipped", extra=[[]] * MOST_VALUES)
        await bot.send("mark", name="read")
        assert (await bot.until("mark"))["mark"]["name"] == "read"
        await bot.send("hangup")

    async with node(tmp_path, script) as ours:
        await pbx.calls(ours)
        await pbx.replies("BYE", 200)
        (skipped,) = events(await ours.record(), "bad_message")
    assert "more than 20,000 values" in skipped["cause"]


async def test_a_fault_beside_the_reader_ends_that_link_alone(web, monkeypatch):
    async def script(bot):
        await bot.until("mark")
        await bot.send("clear")

    async with stream_bot(script) as (url, _), asyncio.timeout(10):
        other, faulty = await linked(web, url), await linked(web, url, timeout_s=0.5)
        monkeypatch.setattr(ThrottledConnection, "is_behind", property(lambda _: 1 / 0))
        with pytest.raises(LinkError, match="the connection to the bot failed: ZeroDivisionError"):
            await faulty.receive()
        monkeypatch.undo()
        other.send('{"event": "mark"}')
        assert json.loads(await other.receive()) == {"event": "clear"}
        await asyncio.gather(other.close(), faulty.close())


@pytest.mark.parametrize(
    "events",
    [
        [{"choices": [{}] * MOST_VALUES}],
        [{"choices": [{"delta": {"tool_calls": [{"index": index, "id": str(index)}]}}]} for index in range(200)],
    ],
    ids=["values", "tool calls"],
)
def test_a_language_models_flood_is_refused(events):
    with pytest.raises(ValueError, match="too many"):
        Completion().feed("".join(f"data: {json.dumps(event)}\n\n" for event in events).encode())


def test_a_flood_of_short_transcripts_makes_a_record_of_bounded_length():
    timeline = Timeline()
    for _ in range(25_000):
        timeline.add("transcript", text="ja")
    assert (len(transcript(timeline.spoken)), timeline.spoken_left_out) == (19_900, 5100)
