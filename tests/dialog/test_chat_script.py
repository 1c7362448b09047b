import asyncio
import re
from pathlib import Path

import pytest
import structlog
from typer.testing import CliRunner

from gateway.cli import app
from gateway.example.service import BookingService
from gateway.net import Address

ROOT = Path(__file__).parents[2]
EXAMPLE = re.search(r"```yaml\n(.*?)```", (ROOT / "docs/scripts.md").read_text(encoding="utf-8"), re.S)[1]
DESK = """
bots:
  desk:
    hours: {weekly: {mon-fri: 08:00-17:00}}
    transfer: {fallback: 200}
    backend:
      dialog:
        type: flow
        tasks: {table: {fields: {seats: {type: number}}, say: {done: "{seats} seats for {caller}."}}}
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(script, *flags, bot="desk", config=DESK):
        Path("cases.yaml").write_text(script, encoding="utf-8")
        Path("bots.yaml").write_text(config, encoding="utf-8")
        result = CliRunner().invoke(app, ["chat", bot, "--config", "bots.yaml", "--script", "cases.yaml", *flags])
        return result.exit_code, result.output

    yield run
    structlog.reset_defaults()


@pytest.fixture
async def book(run, monkeypatch):
    async with BookingService(":memory:", Address("127.0.0.1", 0)) as service:
        monkeypatch.setenv("BOOKING_URL", service.url)
        config = (ROOT / "config/booking.yaml").read_text(encoding="utf-8")
        config = re.sub(r"(?m)^data_dir:.*", "", config)
        yield lambda script: asyncio.to_thread(run, script, bot="booking", config=config)


def one(case):
    return f"version: 1\nnow: 2027-01-04 09:00\ncases:\n  - {{name: first, {case}}}\n"


async def test_the_manuals_example_passes(book):
    status, output = await book(EXAMPLE)
    assert (status, output.splitlines()[-3:]) == (
        0,
        ["ok   a correction at the read-back", "ok   nothing is booked without a yes", "2 of 2 cases passed"],
    )


async def test_the_manuals_first_bot_books_and_hands_over(run):
    page = (ROOT / "docs/first-bot.md").read_text(encoding="utf-8")
    config = "".join(re.findall(r"```yaml\n(.*?)```", page, re.S))
    script = one("turns: [Friday afternoon, 'No, make it Monday', yes], records: {book: {day: 2027-01-11}}")
    script += "  - {name: second, turns: [I'd like to speak to a person], outcome: transferred}\n"
    async with BookingService(":memory:", Address("127.0.0.1", 0)) as service:
        config = config.replace("http://127.0.0.1:8090", service.url)
        status, output = await asyncio.to_thread(run, script, bot="workshop", config=config)
    assert (status, output.splitlines()[-1]) == (0, "2 of 2 cases passed"), output


async def test_wrong_and_unexpected_records_fail(book):
    status, output = await book(EXAMPLE.replace("2027-01-09", "2027-01-08").replace("/hangup", "yes"))
    assert 'record `book`: `day` is "2027-01-09", not "2027-01-08"' in output
    assert "there is a record `book` that the case does not have" in output
    assert (status, output.splitlines()[-1]) == (1, "0 of 2 cases passed")


@pytest.mark.parametrize(
    "case",
    [
        "turns: [nineteen], says: [19 SEATS, '/^How.*19/'], never_says: '9', fields: {seats: 19, other: null}",
        "turns: [/keys 0], transfer: 200, outcome: transferred",
        "turns: [/keys 0], transfer: none, now: 2027-01-04T20:00",
        "turns: [two], caller: '77', says: for 7 7",
    ],
)
def test_a_case_that_holds_passes(run, case):
    assert run(one(case), "--caller", "55") == (0, "ok   first\n1 of 1 cases passed\n")


@pytest.mark.parametrize(
    ("case", "fault"),
    [
        ("turns: [{caller: two, says: How many}]", 'turn 1: the bot did not say "How many"'),
        ("turns: [two], never_says: seats", 'the bot said "seats"'),
        ("turns: [two], fields: {seats: 3}", 'field `seats` is 2, not "3"'),
        ("turns: [two], fields: {sets: 2}", "field `sets` is missing"),
        ("turns: [two], records: {book: {}}", "there is no record `book`"),
        ("turns: [two], transfer: 200", "the transfer is none, not 200"),
        ("turns: [two], outcome: completed", "the outcome is caller_hung_up, not completed"),
        ("turns: [two, goodbye, more], says: seats", "turn 3 was not played"),
    ],
)
def test_a_failure_is_shown_with_its_line_and_the_conversation(run, case, fault):
    status, output = run(one(case))
    assert (status, output.splitlines()[0]) == (1, "FAIL first (cases.yaml:4)")
    assert fault in output and "    caller: two" in output


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("", "with at least `version:` and `cases:`"),
        ("cases: [{name: a, says: b}]", "version: is required"),
        ("version: 2\nsuites: []", "cases.yaml:1: version: must be 1; a later one needs a newer gateway\n"),
        ("version: 1\ncases: []", "cases: must not be empty"),
        (one("turns: [two]"), "cases.yaml:4: cases[0]: checks nothing"),
        (one("turns: [two], sais: a"), "did you mean `says`?"),
        (one("says: '/(/'"), "is no regular expression"),
        (one("says: a, now: noon"), "such as 2027-01-04T09:30"),
        (one("turns: [/key 1], says: a"), "turn 1 is no command"),
        ("#" * 20_000_000, "larger than"),
    ],
    ids=range(10),
)
def test_a_script_that_cannot_be_used_is_refused_by_name(run, script, cause):
    status, output = run(script)
    assert status == 2 and cause in output and len(output.splitlines()) <= 2


def test_an_umlaut_matches_however_the_editor_saved_it(run):
    config = DESK.replace("type: number", "type: name")
    assert run(one("turns: [Müller], says: Mu\u0308ller, fields: {seats: Mu\u0308ller}"), config=config)[0] == 0
