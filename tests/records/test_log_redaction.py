"""`log.transcripts: false`"""

import json
import logging

import pytest
import structlog

from gateway.bench.phone import dial
from gateway.logs import logging_to_stderr
from gateway.sip import Uri
from tests.support.servers import served, stream_bot, wav
from tests.support.sounds import tone
from tests.support.waiting import until

SECRET = "walrus"
PIN = "*1*"


@pytest.fixture
def logged(capsys):
    def lines(write, **options):
        level = logging.getLogger("gateway").level
        try:
            with logging_to_stderr("info", **options):
                write(structlog.get_logger())
        finally:
            structlog.reset_defaults()
            logging.getLogger("gateway").setLevel(level)
        return capsys.readouterr().err

    return lines


def crash():
    try:
        int(SECRET)
    except ValueError as error:
        error.add_note(SECRET)
        raise ExceptionGroup(SECRET, [KeyError(SECRET)]) from error


def log_secrets(log):
    log.info("action_wanted", action="book", key=SECRET, values={"name": SECRET})
    log.error("action_not_saved", cause="disk full", action={"wanted": SECRET})
    log.error("result_not_queued", cause="disk full", result={"fields": SECRET})
    log.error("record_not_saved", cause="disk full", record={"transcript": SECRET})
    log.info("interrupted", reason="speech", words=SECRET, heard_text=SECRET, heard_ms=20, reply="r1")
    log.info("tomorrows_event", novelty=SECRET, query=SECRET, exception=SECRET, lag_ms=SECRET, reason=f"a {SECRET}")
    log.info("sip_refused", cause=SECRET)
    log.info("they said %s", SECRET)
    logging.getLogger("library").warning(SECRET)
    try:
        crash()
    except ExceptionGroup:
        log.exception("sip_callback_failed")
        logging.getLogger("asyncio").exception("task failed")


@pytest.mark.parametrize("style", ["json", "text"])
def test_every_line_that_would_tell_is_still_there_and_does_not(logged, style):
    assert all(SECRET in line for line in logged(log_secrets, style="json").splitlines())
    text = logged(log_secrets, style=style, transcripts=False)
    assert SECRET not in text
    assert (text.count("disk full"), text.count("message_withheld"), text.count("ValueError")) == (3, 3, 2)


def test_what_an_operator_needs_stays(logged):
    lines = [json.loads(line) for line in logged(log_secrets, transcripts=False).splitlines()]
    assert len(lines) == 11
    assert lines[4].items() >= {"reason": "speech", "heard_ms": 20, "withheld": ["words", "heard_text"]}.items()
    assert lines[8]["logger"] == "library"
    assert "in crash" in lines[9]["exception"]


def test_a_line_that_cannot_be_rendered_is_not_printed_raw(logged, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])  # pytest's own would raise
    text = logged(lambda _: logging.getLogger("library").warning("%d", SECRET), transcripts=False)
    assert json.loads(text)["event"] == "log_line_lost"


@pytest.mark.wall_clock
@pytest.mark.slow
async def test_a_call_leaves_its_words_and_keys_in_its_record_only(tmp_path):
    async def script(bot):
        await bot.send("transcript", text=f"I am a {SECRET}", final=True)
        await bot.send("media", payload={SECRET: SECRET})
        await bot.send("transfer", to=SECRET)

    async with stream_bot(script) as (url, _):
        bot = {"backend": {"type": "stream", "url": url}, "apology": wav(tmp_path, "sorry", tone(300, 0.1))}
        with served(tmp_path, {"bot": bot}, log={"transcripts": False}) as gateway:
            async with dial(Uri.parse(f"sip:bot@{gateway.sip_address}")) as phone:
                await until(lambda: "transfer_failed" in (tmp_path / "log").read_text())
                phone.channel.send_digits(f"{PIN}#")
                await until(lambda: "keys_entered" in (tmp_path / "log").read_text())
            await until(lambda: any(path.stat().st_size for path in tmp_path.glob("data/calls/*.jsonl")))
            record = json.dumps(await gateway.record(phone))
    log = (tmp_path / "log").read_text()
    assert (SECRET in record, "*" in record) == (True, True)
    assert (SECRET in log, "*" in log) == (False, False)
    assert {"answered", "transcript", "bad_message", "ended"} <= {line["event"] for line in gateway.log()}


@pytest.mark.parametrize("style", ["text", "json"])
def test_a_callers_text_cannot_drive_the_terminal(logged, style):
    hostile = "周\x1b]0;title\x07\x9b2J\u202e\rX"

    def write(log):
        log.info("answered", caller=hostile, values={"name": [hostile]}, **{hostile: 1})
        log.error("call_crashed", exc_info=ValueError(hostile))
        logging.getLogger("aiohttp").error("bad request %s", hostile)

    output = logged(write, style=style)
    assert output.replace("\n", "").isprintable()
    assert output.count("周") == 5
    if style == "json":
        assert json.loads(output.splitlines()[0])["caller"] == hostile
