import asyncio
import stat
import threading
import wave
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile
from structlog.testing import capture_logs

from gateway.audio.sound import Frame
from gateway.bench.phone import dial
from gateway.records import recorder
from gateway.records.stereo import StereoFile, read_label
from gateway.records.store import RecordStore
from gateway.sip import Uri
from gateway.timeline import Timeline
from tests.support.servers import call, events, records, served, stream_bot, stream_gateway, wav
from tests.support.sounds import tone, tone_seconds, tone_times

CALLER, BOT = 400, 900
PATIENT = {"barge_in": {"mode": "off"}}


async def hum(bot):
    await bot.play(tone(BOT, 0.6))


def bare_call(rate=8000, id="../../a call@host"):
    info = SimpleNamespace(id=id, bot="bot", caller="王 +4930123")
    return SimpleNamespace(info=info, rate=rate, started_at=86400.0, taps=[], timeline=Timeline())


def level(value, count=160):
    return np.full(count, value / 32768, np.float32)


async def finish(store, call):
    call.timeline.add("ended")
    await store.save(record := {"call_id": call.info.id, "started_at": 86400.0, "recording": call.taps[0].name})
    return store.recording(record)


@pytest.mark.wall_clock
async def test_the_caller_is_left_and_the_bot_right_on_the_timelines_clock(tmp_path):
    async with (
        stream_bot(hum) as (url, _),
        stream_gateway(tmp_path, url, record_audio=True, **PATIENT) as gateway,
        call(gateway) as phone,
    ):
        assert await phone.bot_speaks()
        await phone.say(tone(CALLER, 0.8))
        await phone.wait(0.4)
    [record] = records(tmp_path)
    path = gateway.records.recording(record)
    pairs, rate = soundfile.read(path, dtype="float32")
    left, right = pairs.T
    assert rate == 8000
    assert (tone_seconds(left, BOT), tone_seconds(right, CALLER)) == (0, 0)
    assert tone_seconds(left, CALLER) > 0.3
    assert tone_seconds(right, BOT) == pytest.approx(0.6, abs=0.05)
    assert tone_times(right, BOT)[0] == pytest.approx(events(record, "reply_started")[0]["at"], abs=0.3)
    assert record["call_id"] not in str(path)
    private = [path, path.parent, path.parent.parent, *(tmp_path / "calls").iterdir()]
    assert [stat.S_IMODE(one.stat().st_mode) for one in private] == [0o600, 0o700, 0o700, 0o600]


@pytest.mark.wall_clock
async def test_nothing_is_recorded_unless_asked_for(tmp_path):
    async with stream_bot(hum) as (url, _), stream_gateway(tmp_path, url) as gateway, call(gateway) as phone:
        assert await phone.bot_speaks()
    [record] = records(tmp_path)
    assert "recording" not in record
    assert not (tmp_path / "recordings").exists()


@pytest.mark.parametrize("rate", [8000, 16000])
async def test_audio_is_placed_by_position_however_late_it_comes(tmp_path, rate):
    async with RecordStore(tmp_path) as store:
        store.record(call := bare_call(rate))
        store.record(call)
        [tap] = call.taps
        tap(800, [Frame(640, level(1), received=False)], level(-32768))  # begun in mid-call, and written at once
        tap(960, [Frame(640, level(2)), Frame(1120, level(3))], level(32767))  # one is late, and one is early
        tap(60 * rate, [], level(4))  # after a stall
        path = await finish(store, call)
    expected = np.zeros((60 * rate + 160, 2), np.int16)
    expected[640:800, 0], expected[1120:1280, 0] = 2, 3
    expected[800:960, 1], expected[960:1120, 1], expected[-160:, 1] = -32768, 32767, 4
    with wave.open(str(path)) as file:
        assert file.getframerate() == rate
        assert file.readframes(10**9) == expected.tobytes()
    assert path.is_relative_to(tmp_path / "recordings")
    assert read_label(path).items() >= {"call_id": call.info.id, "caller": call.info.caller}.items()


async def test_a_stuck_disk_costs_audio_and_not_memory(tmp_path, monkeypatch):
    unstuck, write = threading.Event(), StereoFile.write
    monkeypatch.setattr(StereoFile, "write", lambda *arguments: unstuck.wait(60) and write(*arguments))
    monkeypatch.setattr(recorder, "BACKLOG", 2)
    async with RecordStore(tmp_path) as store:
        store.record(call := bare_call())
        with capture_logs() as logs:
            for second in range(5):
                call.taps[0](second * 8000, [], level(second + 1))
        unstuck.set()
        await store.save({"call_id": "other", "started_at": 86400.0, "recording": "x"})  # waits for the backlog
        call.taps[0](5 * 8000, [], level(6))
        path = await finish(store, call)
    assert soundfile.read(path, dtype="int16")[0][::8000, 1].tolist() == [1, 2, 0, 0, 0, 6]
    assert [line["event"] for line in logs] == ["recording_gap"]


@pytest.mark.parametrize(
    "name", ["../secret.wav", "recordings/../secret.wav", "recordings/2026-01-01/1-a.wav", 7, None]
)
def test_a_record_can_name_nothing_but_a_recording(tmp_path, name):
    store = RecordStore(tmp_path / "data")
    (tmp_path / "data/recordings").mkdir()
    for folder in (tmp_path, tmp_path / "data"):
        (folder / "secret.wav").touch()
    assert store.recording({"recording": name}) is None


@pytest.mark.wall_clock
@pytest.mark.slow
async def test_a_recording_plays_after_kill_9(tmp_path):
    def recorded_s():
        return max(((read_label(one) or {}).get("duration_s", 0) for one in tmp_path.glob("data/*/*/*.wav")), default=0)

    async with stream_bot(hum) as (url, _):
        bot = {"backend": {"type": "stream", "url": url}, "apology": wav(tmp_path, "sorry", tone(300, 0.1))}
        with served(tmp_path, {"bot": {**bot, "record_audio": True, **PATIENT}}) as gateway:
            async with dial(Uri.parse(f"sip:bot@{gateway.sip_address}")) as phone:
                assert await phone.bot_speaks()
                enough_s = phone.now + 1.5
                assert await phone.until(lambda: recorded_s() > enough_s, 30)
                gateway.process.kill()
                await asyncio.to_thread(gateway.process.wait)
    [path] = tmp_path.glob("data/recordings/*/*")
    with wave.open(str(path)) as file:
        assert len(file.readframes(10**9)) == 4 * file.getnframes() > 4 * 8000 * enough_s
    assert tone_seconds(soundfile.read(path)[0][:, 1], BOT) > 0.3
    assert records(tmp_path / "data") == []
