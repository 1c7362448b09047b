import asyncio
import sys
from pathlib import Path

import pytest
import structlog
import typer

from gateway.actions import Ledger
from gateway.cli.chat import chat
from gateway.config import load
from gateway.errors import GatewayError

BOOKER = """
class Booker:
    async def run(self, call):
        while words := await call.listen():
            await call.actions.submit("booking", {"part": words.text})
            await call.say(f"It is {(await call.actions.settled('booking')).status} now.")
"""
CONFIG = """
bots:
  booker:
    backend: {dialog: {type: python, class: "./booker.py:Booker"}}
    actions:
      booking:
        create: {url: URL/bookings, body: {phone: "{caller}", day: 2027-01-08, part: "{part}"}}
        amend: {url: "URL/bookings/{record_id}", body: {part: "{part}"}}
        lookup: URL/requests/{request_id}
        wait_s: WAIT
"""


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Pipes the lines in; gives the status, the output's lines and the errors."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())

    def run(lines, *arguments):
        Path("input").write_text(lines, encoding="utf-8")
        status = 0
        with Path("input").open() as stdin:
            monkeypatch.setattr(sys, "stdin", stdin)
            try:
                chat(*arguments)
            except typer.Exit as end:
                status = end.exit_code
        output, errors = capsys.readouterr()
        return status, output.splitlines(), errors

    yield run
    structlog.reset_defaults()


def booker(folder, service, wait_s=10):
    (folder / "booker.py").write_text(BOOKER)
    (folder / "gateway.yaml").write_text(CONFIG.replace("URL", service.url).replace("WAIT", str(wait_s)))
    return folder / "gateway.yaml"


def test_interruptions_and_silence_from_a_pipe(run):
    status, lines, errors = run("one two /cut 3 周六\n\n/mumble\na /cut b\nc /busy d\n/hangup\nlate\n", "parrot")
    assert lines[1:] == [
        "caller: one two",
        "bot: You said: one [not heard: two]",
        "caller: 周六",
        "bot: You said: 周六",
        "  [silence]",
        "caller: [unintelligible]",
        "bot: Sorry, I didn't catch that. Could you say it again?",
        "caller: c",
        "bot: You said: c",
        "  [there was no moment to say: d]",
        "  [call ended: caller_hung_up]",
    ]
    assert "WORDS /cut N MORE" in errors
    assert (status, Path("data").exists()) == (0, False)


def test_an_unknown_bot(run):
    with pytest.raises(GatewayError, match="no bot `parot`; the bots are parrot"):
        run("", "parot")


async def test_actions_are_real_and_run_beside_a_serving_gateway(run, service, tmp_path):
    path = booker(tmp_path, service)
    config = load(path)
    async with Ledger(config.data_dir, config.bots):
        status, lines, errors = await asyncio.to_thread(run, "afternoon /cut 2 morning\n", "booker", path, "555")
    assert service.bookings() == [{"id": 1, "phone": "555", "day": "2027-01-08", "part": "morning"}]
    assert (status, lines[-2]) == (0, '  [booking: succeeded; record 1 holds {"part": "morning"}]')
    assert "Actions are real" in errors


async def test_an_open_action_is_reported_and_the_next_chat_settles_it(run, service, tmp_path, monkeypatch):
    monkeypatch.setattr("gateway.actions.ledger.ANSWER_GRACE_S", 0.01)
    service.delay_s = 1
    status, _, errors = await asyncio.to_thread(run, "morning\n", "booker", booker(tmp_path, service, 0.15))
    assert status == 1
    assert f"gateway actions --all --data-dir {tmp_path / 'data/chat'}" in errors
    monkeypatch.setattr("gateway.actions.ledger.ANSWER_GRACE_S", 5)
    while service.busy:  # noqa: ASYNC110
        await asyncio.sleep(0.02)
    status, _, _ = await asyncio.to_thread(run, "", "booker", booker(tmp_path, service))
    assert (status, len(service.bookings())) == (0, 1)


def test_keys_and_a_transfer_that_fails_and_then_succeeds(run, tmp_path):
    (tmp_path / "desk.yaml").write_text("bots: {desk: {transfer: {fallback: 200}}}")
    typed = "/keys 12*#\n/transfer fail\n/keys 0\n/transfer succeed\n/keys 0\nlate\n"
    assert run(typed, "desk", tmp_path / "desk.yaml")[1] == [
        "caller: [keys 12*]",
        "bot: You pressed: 1 2 star",
        "  [transfers will fail]",
        "  [transfer to 200: failed]",
        "caller: [keys 0]",
        "bot: Sorry, I couldn't reach anyone. How else can I help?",
        "  [transfers will succeed]",
        "  [transfer to 200: succeeded]",
        "  [call ended: transferred]",
    ]


DIARY = """
bots:
  diary:
    timezone: Pacific/Auckland
    backend: {dialog: {type: flow, tasks: {note: {fields: {day: {type: day}}, say: {done: "{day.date}."}}}}}
"""


@pytest.mark.parametrize(("now", "tomorrow"), [("2030-02-28T23:30", "March 1st"), ("2030-02-28T23:30Z", "March 2nd")])
def test_now_fixes_the_clock_in_the_bots_time_zone(run, now, tomorrow):
    Path("diary.yaml").write_text(DIARY)
    _, lines, _ = run("tomorrow\n", "diary", Path("diary.yaml"), "chat", "", None, now)
    assert f"bot: {tomorrow}." in lines


def test_a_time_that_cannot_be_read_is_named(run):
    Path("diary.yaml").write_text(DIARY)
    with pytest.raises(typer.BadParameter, match="2027-01-04T09:30, not `noon`"):
        run("", "diary", Path("diary.yaml"), "chat", "", None, "noon")
