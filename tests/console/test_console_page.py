"""The page in real Chromium, with a WAV file for a microphone."""

import asyncio
import re
import shlex
import sys
from zipfile import ZipFile

import pytest
from playwright.async_api import expect

from gateway.audio.wav import read_wav
from gateway.bench.loading import load_suite
from gateway.bench.phone import DialOptions, dial
from gateway.bench.results import read_results
from gateway.sip import Uri
from tests.console.rig import CUT_IN, GREETING, button, rig, talkative, until_page
from tests.operation.rig import from_file, reload, stream, write_config
from tests.server.pbx import listen
from tests.support.servers import ANY_PORT, events, served, stream_bot
from tests.support.sounds import caller_says
from tests.support.waiting import until

MARKUP = "<img src=x onerror=alert(1)><b id=bold>"
TOKEN = "sesame-sesame"
SPY = """() => {
  RTCPeerConnection = class extends RTCPeerConnection { constructor(given) { window.peer = super(given); } };
}"""
NO_UDP = """() => {
  RTCPeerConnection = class extends RTCPeerConnection { constructor() { super({iceTransportPolicy: "relay"}); } };
  AudioWorkletNode = class extends AudioWorkletNode {
    constructor(context, ...more) { super(context, ...more).connect(window.earpiece = context.createAnalyser()); }
  };
}"""
EARPIECE_SOUNDS = """() => {
  const samples = new Float32Array(earpiece.fftSize);
  earpiece.getFloatTimeDomainData(samples);
  return Math.max(...samples) > 0.05;
}"""


async def save_case(page, folder, name="Save as bench case", verdict="interrupted"):
    async with page.expect_download() as download:
        await page.locator(f".pause.{verdict}").get_by_role("button", name=name).first.click()
    with ZipFile(await (await download.value).path()) as archive:
        archive.extractall(folder)
        return folder / archive.namelist()[0]


@pytest.mark.slow
async def test_a_caller_interrupts_sees_why_and_saves_the_case(tmp_path, open_page):
    async with rig(tmp_path, bot=talkative(tmp_path)) as ours:
        page = await open_page(ours.url, says=CUT_IN)
        await page.evaluate(SPY)
        await button(page, "Call").click()
        pause = page.locator(".pause.interrupted")
        await expect(pause).to_contain_text(re.compile(r"Interrupted The .*paused after \d+ ms verdict after \d+ ms"))
        await expect(page.locator("#call-state")).to_contain_text("live")
        await expect(page.locator(".bot del")).to_contain_text("That was the very end.")
        await expect(page.locator("#feed .caller").first).to_contain_text("s of speech")
        statistics = await page.evaluate("async () => [...(await peer.getStats()).values()]")
        assert max(entry.get("totalAudioEnergy", 0) for entry in statistics if entry["type"] == "inbound-rtp") > 0
        assert await page.evaluate("peer.getConfiguration().iceServers") == []

        call = await ours.call()
        await button(page, "Hang up").click()
        record = await ours.record(call.info.id)
        assert (record["outcome"], record["media"]["transport"], call.rate) == ("remote_bye", "webrtc", 8000)
        [interrupted] = events(record, "interrupted")
        await expect(pause.locator("code")).to_have_text(interrupted["reason"])
        await expect(page.locator(".bot del")).to_have_text(interrupted["unheard_text"])

        await expect(page.locator("#player")).to_be_visible()
        await pause.get_by_role("button", name="Go to").click()
        await until_page(page, f"document.getElementById('player').currentTime > {interrupted['onset']}")

        [case] = load_suite(await save_case(page, tmp_path)).cases
        assert case.expected.tts_should_stop
        assert GREETING.startswith(case.robot_utterance)
        assert 0 < case.interrupt_at_ms <= interrupted["heard_ms"]
        assert 0.5 < read_wav(case.user_audio).seconds < caller_says(CUT_IN).seconds + 2
        [opposite] = load_suite(await save_case(page, tmp_path, "should not stop")).cases
        assert not opposite.expected.tts_should_stop

        await page.set_viewport_size({"width": 360, "height": 740})
        assert await page.evaluate("document.documentElement.scrollWidth") == 360


async def test_the_controls_work_by_keyboard_and_a_closed_tab_ends_the_call(tmp_path, open_page):
    async with rig(tmp_path, bot={"response_timeout_s": None}) as ours:
        page = await open_page(ours.url)
        await page.evaluate(SPY)
        await expect(page.get_by_label("Bot", exact=True)).to_have_value("bot")
        await page.get_by_role("link", name="Needs a person").focus()
        for key in ("Tab", "Tab", "7", "Tab", "Space", "Tab", "Tab", "Space", "Tab", "Enter"):
            await page.keyboard.press(key)
        await expect(button(page, "5")).to_be_enabled()
        call = await ours.call()
        assert call.info.caller == "7"
        cancels_echo = "peer.getSenders()[0].track.getSettings().echoCancellation"
        assert not await page.evaluate(cancels_echo)

        for key in ("Tab", "ArrowRight", "ArrowRight", "Tab", "Enter", "1", "9", "#"):
            await page.keyboard.press(key)
        await expect(page.locator("#feed")).to_contain_text("Sensitivity set to 0.6")
        await until(lambda: len(ours.sent_to_bot("dtmf")) == 4)
        assert [key["digit"] for key in ours.sent_to_bot("dtmf")] == list("119#")
        await expect(page.locator("#feed kbd").last).to_contain_text("#")

        await page.get_by_role("switch", name="echo").check()
        await until_page(page, cancels_echo)

        await page.close()
        record = await ours.record(call.info.id)
        assert record["outcome"] in ("remote_bye", "media_timeout")
        assert not record.get("recording")
        await until(lambda: not call.taps)


@pytest.mark.slow
async def test_a_sip_call_is_watched_behind_the_token_and_its_markup_stays_text(tmp_path, open_page, caplog):
    async def transcribes(bot):
        await bot.send("transcript", text=MARKUP, final=True)

    bot = {"response_timeout_s": None, "record_audio": True, "barge_in": {"mode": "off"}}
    async with rig(tmp_path, script=transcribes, bot=bot, http=ANY_PORT | {"token": TOKEN}) as ours:
        page, urls = await open_page(ours.url), []
        page.on("request", lambda request: urls.append(request.url))
        for token in ("wröng", TOKEN):
            await page.get_by_label("Token").fill(token)
            await page.keyboard.press("Enter")
            await expect(page.get_by_text("Keypad" if token == TOKEN else "not the gateway's token")).to_be_visible()
        await expect(page.get_by_label("Sensitivity", exact=True)).to_be_disabled()
        await expect(page.get_by_text("barge_in.mode is off")).to_be_visible()

        target = Uri.parse(f"sip:bot@{ours.gateway.sip_address}")
        async with dial(target, options=DialOptions(user=MARKUP)) as phone:
            await page.get_by_role("link", name=f"{MARKUP} → bot").click()
            await expect(page.locator("#call-title")).to_have_text(f"{MARKUP} → bot")
            await expect(page.locator("#feed .caller").first).to_contain_text(MARKUP)
            await expect(page.locator("#call-state")).to_contain_text("live")
            await phone.say(caller_says("Hello there."))
        await expect(page.locator("#call-state")).to_contain_text("remote bye")
        await page.reload()
        await expect(page.locator("#feed")).to_contain_text(MARKUP)
        await until_page(page, "document.getElementById('player').duration > 0")
        assert await page.locator("main img, #bold").count() == 0
    await expect(page.locator("#connection")).to_contain_text("The gateway does not answer")
    assert TOKEN not in " ".join([*urls, page.url, caplog.text])


@pytest.mark.slow
async def test_without_a_path_for_udp_the_call_goes_by_websocket(tmp_path, open_page, caplog):
    async with rig(tmp_path, bot=talkative(tmp_path), http=ANY_PORT | {"token": TOKEN}) as ours:
        page = await open_page(ours.url, says=CUT_IN)
        await page.evaluate(NO_UDP)
        await page.get_by_label("Token").fill(TOKEN)
        await button(page, "Sign in").click()
        await button(page, "Call").click()
        await expect(page.locator("#phone-status")).to_contain_text("by WebSocket")
        await until_page(page, EARPIECE_SOUNDS)
        await expect(page.locator(".pause.interrupted")).to_contain_text("paused after")
        for key in "77#":
            await button(page, key).click()
        await until(lambda: [key["digit"] for key in ours.sent_to_bot("dtmf")] == list("77#"))
        (call := await ours.call()).end("bot_hung_up")
        await expect(page.locator("#phone-status")).to_have_text("The call has ended.")
        assert (await ours.record(call.info.id))["media"]["transport"] == "websocket"
    assert TOKEN.encode().hex() not in caplog.text


@pytest.mark.slow
async def test_each_obstacle_is_named(tmp_path, open_page):
    async def problem(page, text):
        await button(page, "Call").click()
        await expect(page.locator("#phone-error")).to_contain_text(text)

    async with rig(tmp_path, max_calls=1) as ours:
        await problem(await open_page(ours.url, microphone="deny"), "The microphone is blocked")
        page = await open_page(ours.url)
        async with dial(Uri.parse(f"sip:bot@{ours.gateway.sip_address}")):
            await problem(page, "The gateway refused the call: max_calls is reached")
        await until(lambda: ours.gateway.board.has_room)
        await button(page, "Call").click()
        (await ours.call()).end("bot_hung_up")
        await expect(page.locator("#phone-status")).to_have_text("The call has ended.")

    async with rig(tmp_path, http=ANY_PORT | {"token": TOKEN}, console={"hosts": "gateway.test"}) as ours:
        page = await open_page(ours.url.replace("127.0.0.1", "gateway.test"))
        await page.get_by_label("Token").fill(TOKEN)
        await button(page, "Sign in").click()
        await problem(page, "only over HTTPS or on localhost")


@pytest.mark.slow
async def test_a_browser_that_falls_silent_loses_its_call(tmp_path, open_page, monkeypatch):
    async with rig(tmp_path) as ours:
        page = await open_page(ours.url)
        await page.evaluate(SPY)
        await button(page, "Call").click()
        call = await ours.call()
        await page.evaluate("peer.getSenders()[0].replaceTrack(null)")
        monkeypatch.setattr("gateway.server.console.leg.LOST_S", 0.5)
        assert (await ours.record(call.info.id))["outcome"] == "media_timeout"
        await expect(button(page, "Call")).to_be_visible()


@pytest.mark.slow
async def test_a_reload_reaches_an_open_page_and_a_double_click_only_hangs_up(tmp_path, open_page):
    async with stream_bot(listen) as (url, _), from_file(tmp_path, {"old": stream(tmp_path, url)}) as gateway:
        page = await open_page(f"http://{gateway.http_address}/")
        await expect(page.get_by_label("Bot", exact=True)).to_have_value("old")
        new = stream(tmp_path, url, barge_in={"sensitivity": 0.8}, response_timeout_s=None)
        write_config(tmp_path, {"new": new})
        assert (await reload(gateway))[0] == 200
        await expect(page.get_by_label("Bot", exact=True)).to_have_value("new")
        await expect(page.locator("#sensitivity-value")).to_have_text("0.80")

        placed = []
        page.on("request", lambda sent: sent.url.endswith("/api/calls") and placed.append(sent.post_data_json))
        await button(page, "Call").dblclick()
        await expect(page.locator("#phone-status")).to_contain_text("Connected")
        await page.get_by_label("Sensitivity", exact=True).fill("0.6")
        await expect(page.locator("#keep")).to_contain_text(re.compile(r"line 1 of .*gateway.yaml:\s*0.6"))
        await button(page, "Hang up").dblclick()
        await expect(page.locator("#call-state")).to_contain_text("remote bye")
        await expect(page.locator("#phone-status")).to_have_text("The call has ended.")
        assert [(order["bot"], order.get("sensitivity")) for order in placed] == [("new", None)]


@pytest.mark.slow
async def test_eight_tabs_watch_one_call(tmp_path, open_page):
    async with rig(tmp_path, bot={"response_timeout_s": None}) as ours:
        first = await open_page(ours.url)
        async with dial(Uri.parse(f"sip:bot@{ours.gateway.sip_address}")):
            await first.locator("#call-list a").click()
            for _ in range(7):
                async with first.expect_popup() as opened:
                    await first.evaluate("void window.open(location.href)")
                await expect((await opened.value).locator("#call-state")).to_contain_text("live")
            call = await ours.call()
            await until(lambda: len(call.taps) == 8)
            await (await opened.value).close()
            await until(lambda: len(call.taps) == 7)


@pytest.mark.slow
async def test_the_list_and_the_verdict_are_in_sight_on_a_laptop_and_on_a_phone(tmp_path, open_page):
    async with rig(tmp_path, bot=talkative(tmp_path)) as ours:
        page = await open_page(ours.url, says=CUT_IN, viewport={"width": 360, "height": 640})
        await button(page, "Call").click()
        await expect(page.locator("#verdict")).to_contain_text("Interrupted")
        for part in ("#verdict", "#call"):
            await expect(page.locator(part)).to_be_in_viewport(ratio=1)
        await page.set_viewport_size({"width": 1280, "height": 720})
        for part in ("#verdict", "#call", "#call-list a", "#feed"):
            await expect(page.locator(part)).to_be_in_viewport(ratio=1)


@pytest.mark.slow
async def test_a_watched_call_that_a_kill_cuts_off_is_unfinished_and_has_its_audio(tmp_path, open_page):
    async with stream_bot(listen) as (url, _):
        bots = {"bot": stream(tmp_path, url, response_timeout_s=None)}
        with served(tmp_path, bots) as gateway:
            page = await open_page(f"http://{gateway.http_address}/")
            await button(page, "Call").click()
            await expect(page.locator("#call-state")).to_contain_text(re.compile("live 0:(0[3-9]|[1-5])"))
            gateway.process.kill()
            await expect(page.locator("#call-state")).to_contain_text("out of reach")
        with served(tmp_path, bots, http={"listen": gateway.http_address}):
            await expect(page.locator("#call-state")).to_contain_text("unfinished")
            await expect(page.locator("#call-list a")).to_contain_text(["failed unfinished"])
            await until_page(page, "document.getElementById('player').duration >= 1")


@pytest.mark.slow
@pytest.mark.timeout(300)
@pytest.mark.parametrize(
    ("says", "verdict", "label", "status"),
    [
        (CUT_IN, "interrupted", "Save as bench case", 0),
        ("Okay.", "false_alarm", "Save as bench case", 0),
        ("Okay.", "false_alarm", "should stop", 1),
    ],
)
async def test_the_shown_command_replays_a_saved_case(tmp_path, open_page, says, verdict, label, status):
    """With the real models."""
    (folder := tmp_path / "my bots").mkdir()
    with served(folder, {"parrot": {"greeting": GREETING}}) as gateway:
        page = await open_page(f"http://{gateway.http_address}/", says=says)
        await button(page, "Call").click()
        await expect(page.locator(f".pause.{verdict}").first).to_be_visible()
        await expect(page.locator("#feed")).to_contain_text("Saturday" if says == CUT_IN else "verdict after")
        await button(page, "Hang up").click()
        await save_case(page, tmp_path, label, verdict)
        command = shlex.split(await page.locator("#saved code").inner_text())
        await page.close()
    bench = await asyncio.create_subprocess_exec(sys.executable, "-m", *command, cwd=tmp_path)
    assert await bench.wait() == status
    [result] = read_results(list(tmp_path.glob("bench-*.jsonl")))
    assert (result.error, result.tts_stopped, result.resumed) == (None, True, verdict == "false_alarm")
