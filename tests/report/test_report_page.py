import os
import re
import shutil
import warnings
from base64 import b64decode
from io import BytesIO

import numpy as np
import pytest
import soundfile

from gateway.audio.wav import write_wav
from gateway.bench.results import Thresholds, judge, write_html
from tests.report.sample_calls import SPOKE_AT, miss, stop

RATE = 16000
OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


def page_of(folder, *results):
    write_html(folder / "page.html", results, judge(results, Thresholds(), None))
    return (folder / "page.html").read_text("utf-8")


@pytest.fixture
def recorded(tmp_path):
    """Eight seconds: the bot sounds until 2.2, and the caller from 2 to 4."""
    time = np.arange(8 * RATE) / RATE
    caller = 0.3 * np.sin(2 * np.pi * 300 * time) * (abs(time - 3) < 1)
    bot = 0.3 * np.sin(2 * np.pi * 500 * time) * (time < 2.2)
    write_wav(tmp_path / "call.wav", [caller, bot], RATE)
    return stop(200, case_id="recorded", audio=str(tmp_path / "call.wav"), audio_started_at=SPOKE_AT - 2)


def test_errors_and_failures_come_first(tmp_path):
    page = page_of(tmp_path, stop(case_id="fine"), miss(case_id="missed"), miss(case_id="refused", error="486"))
    assert re.findall(r'class="name">(\w+)', page) == ["refused", "missed", "fine"]


def test_a_transcript_reads_as_a_conversation(tmp_path):
    said = [{"at": 1.5, "speaker": "bot", "text": "Which <day>", "interrupted": True}]
    events = [{"at": 2, "event": "false_alarm", "reason": "no_words"}]
    page = page_of(tmp_path, miss(transcript=said, timeline=events), miss(transcript=["theirs", None]))
    assert "<td>1.50 s</td><th>bot</th><td>Which &lt;day&gt; [interrupted]</td>" in page
    assert "<td>2.00 s</td><th>false_alarm</th><td>reason: no_words</td>" in page
    assert "[&#34;theirs&#34;, null]" in page
    assert "{&#39;" not in page


def test_all_text_is_escaped(tmp_path):
    text = '"><blink>'
    labels = dict.fromkeys(("call_id", "case_id", "kind", "expected_action", "actual_action", "audio", text), text)
    page = page_of(tmp_path, stop(-1, **labels, variation={text: text}, problems=[text]), miss(error=text))
    assert "&lt;blink&gt;" in page
    assert "<blink>" not in page


def test_the_audio_is_small_and_keeps_its_sides_and_timing(tmp_path, recorded):
    mp3 = b64decode(re.search(r'base64,([^"]+)', page_of(tmp_path, recorded))[1])
    frames, rate = soundfile.read(BytesIO(mp3))
    caller, bot = (np.flatnonzero(abs(channel) > 0.15)[[0, -1]] / rate for channel in frames.T)
    assert [*caller, *bot] == pytest.approx([2, 4, 0, 2.2], abs=0.02)
    assert len(mp3) < 8 * 3200


def test_events_are_not_marked_on_audio_with_no_start_time(tmp_path, recorded):
    page = page_of(tmp_path, recorded.model_copy(update={"audio_started_at": None}))
    assert "The events cannot be marked" in page
    assert 'class="mark' not in page


def test_a_damaged_recording_costs_only_its_sound(tmp_path):
    (tmp_path / "text.wav").write_text("no audio")
    write_wav(tmp_path / "empty.wav", [np.zeros(0)] * 2, RATE)
    page = page_of(tmp_path, *(stop(audio=str(tmp_path / name)) for name in ("text.wav", "empty.wav")))
    assert "text.wav is not a readable WAV file" in page
    assert "empty.wav holds no audio" in page
    assert page.count('class="mark stop') == 2


@pytest.fixture
def browser():
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        chromium = None
    if not chromium:
        reason = "the report page was NOT tested in a browser: install Chromium, and Python's playwright"
        warnings.warn(reason, stacklevel=1)
        pytest.skip(reason)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


def test_the_page_in_a_browser(tmp_path, recorded, browser):
    page_of(tmp_path, recorded, miss(case_id="missed" * 20, kind="correction"))
    page, noise = browser.new_page(viewport={"width": 360, "height": 740}), []
    page.on("console", lambda message: noise.append(message.text))
    page.on("pageerror", lambda error: noise.append(error))
    page.on("request", lambda request: request.url.startswith(("file:", "data:")) or noise.append(request.url))
    page.goto((tmp_path / "page.html").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") == 360

    page.get_by_label("Filter the calls").fill("RECORDED")
    page.locator(".call:visible summary").click()
    caller, bot, started, stopped = (
        page.locator(part).bounding_box() for part in (".caller path", ".bot path", ".mark.speech", ".mark.stop")
    )
    assert stopped["x"] == pytest.approx(bot["x"] + bot["width"], abs=2)
    # Both outlines begin at 0 s, and the caller's ends at 4 s.
    assert started["x"] == pytest.approx(caller["x"] + caller["width"] / 2, abs=2)

    page.get_by_role("button", name="Zoom in").click()
    assert page.locator(".bot path").bounding_box()["width"] == pytest.approx(2 * bot["width"], abs=2)

    played = page.get_by_role("button", name="Bot stops").evaluate("""button => new Promise((done, failed) => {
        const audio = document.querySelector("audio");
        button.click();
        const from = audio.currentTime;
        audio.ontimeupdate = () => audio.currentTime > from + 0.05 && done([from, audio.duration]);
        audio.error ? failed(audio.error.message) : audio.onerror = () => failed(audio.error.message);
    })""")
    assert played == pytest.approx([1.7, 8], abs=0.1)
    assert noise == []
