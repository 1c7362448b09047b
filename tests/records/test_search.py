import json
import os
import subprocess
import sys
from contextlib import closing

import pytest

from gateway.config.schema import Records
from gateway.records.index import FILE_NAME, Index
from gateway.records.retention import sweep
from tests.records.rig import ADA, BOB, DAY, NOON, action, file_call, ledger, listed, run, talk
from tests.records.test_erasure import erase, traces

ASK, SORRY = "What day suits you?", "I'm sorry, I didn't catch that."


@pytest.fixture
def data_dir(tmp_path):
    cough = {"event": "false_alarm", "onset": 1, "reason": "no_words"}
    file_call(tmp_path, "refund", ADA, NOON, **talk(ASK, "> I want refunds next week, Jürgen", "Sure."))
    file_call(tmp_path, "lost", BOB, NOON + 1, recorded=True, **talk(ASK, cough, "> The week after next", SORRY))
    file_call(
        tmp_path, "zh", "anonymous", NOON + 2, **talk("您好", "> 我想改成周六上午\ud800") | {"outcome": "shutdown"}
    )
    return tmp_path


@pytest.mark.parametrize(
    ("options", "found"),
    [
        (["--words", "NEXT week"], ["lost", "refund"]),
        (["--words", '"next week"'], ["refund"]),
        (["--words", "“week after”"], ["lost"]),
        (["--words", "refund jurgen"], ["refund"]),
        (["--words", "didn’t"], ["lost"]),
        (["--words", "周六"], ["zh"]),
        (["--words", "六周"], []),
        (["--words", "suits", "--speaker", "caller"], []),
        (["--words", "suits sure", "--speaker", "bot"], ["refund"]),
        (["--words", 'sure" OR bot_said:* NOT (\0'], []),
        (["--caller", "*98 76*"], ["lost"]),
        (["--caller", "*[0-9]"], []),
        (["--caller", "Anonymous"], ["zh"]),
        (["--result", "done"], ["refund"]),
        (["--outcome", "shutdown"], ["zh"]),
        (["--flag", "false_alarm", "--flag", "recorded"], ["lost"]),
        (["--flag", "false_alarm", "--flag", "cut_off"], []),
        (["--gave-up-at", ASK, "--not-understood-at", ASK], ["lost"]),
        (["--min-response-ms", 1000], ["lost", "refund"]),
        (["--min-response-ms", 1001], []),
        (["--since", "2027-01-06", "--time-zone", "Pacific/Auckland"], ["zh", "lost", "refund"]),
        (["--since", "2027-01-06"], []),
    ],
)
def test_calls_are_found(data_dir, options, found):
    assert listed(data_dir, *options) == found


@pytest.mark.parametrize("options", [["--flag", "odd"], ["--result", "x"], ["--words", "?"], ["--time-zone", "../x"]])
def test_a_condition_that_cannot_be_met_is_named(data_dir, options):
    result = run("list", "--data-dir", data_dir, *options)
    assert (result.exit_code, options[0] in result.stderr) == (2, True)


def test_pages_neither_skip_nor_repeat_while_calls_come(tmp_path):
    for number in range(7):
        file_call(tmp_path, f"call-{number}", at=NOON + number // 3)
    seen, after = [], []
    while after is not None:
        page = run("list", "--data-dir", tmp_path, "--json", "--limit", 2, *after)
        seen += [record["call_id"] for record in json.loads(page.stdout)]
        after = page.stderr.split()[3:5] or None
        file_call(tmp_path, "newer", at=NOON + 9)
    assert seen == [f"call-{number}" for number in reversed(range(7))]


def test_the_index_follows_whatever_happens_to_the_files(data_dir):
    day, index = data_dir / "calls/2027-01-05.jsonl", data_dir / "calls" / FILE_NAME
    assert listed(data_dir) == ["zh", "lost", "refund"]
    assert index.stat().st_mode & 0o777 == 0o600
    line = json.dumps({"call_id": "slow", "started_at": NOON + 3}) + "\n"
    odd = '{"call_id": "odd", "started_at": 1e300}\n{"call_id": "odd", "started_at": 1, "timeline": [1]}\nnull\n'
    for piece, first in ((odd + line[:9], "zh"), (line[9:], "slow")):
        with day.open("a") as file:
            file.write(piece)
        assert listed(data_dir)[0] == first
    day.write_bytes(day.read_bytes().replace(b'"refund"', b'"edited in place"'))
    expected = ["slow", "zh", "lost", "edited in place", "odd"]
    assert listed(data_dir) == expected
    index.write_bytes(b"not a database" * 999)
    assert listed(data_dir) == expected
    assert run("index", "--data-dir", data_dir).stdout == "Indexed calls: 5.\n"
    day.unlink()
    assert listed(data_dir, "--outcome", "unfinished") == listed(data_dir) == ["lost"]  # its recording is still there


def test_a_folder_that_takes_no_index_is_searched_all_the_same(data_dir):
    (data_dir / "calls" / FILE_NAME).mkdir()
    assert listed(data_dir, "--words", "refund") == ["refund"]
    assert "index cannot be written" in run("list", "--data-dir", data_dir).stderr


def test_a_ledger_that_cannot_be_read_spoils_only_the_search_that_needs_it(data_dir):
    file_call(data_dir, "booked", outcome="remote_bye", actions=[{"id": "1", "status": "unknown", "flag": "late"}])
    (data_dir / "ledger.sqlite3").write_text("not a database" * 99)
    assert listed(data_dir, "--call-id", "booked", "--result", "failed") == ["booked"]
    assert "ledger.sqlite3" in str(run("list", "--data-dir", data_dir, "--flag", "needs_person").exception)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_an_index_that_root_makes_belongs_to_the_gateways_user(data_dir):
    os.chown(data_dir / "calls", 1234, 1234)
    listed(data_dir)
    assert (data_dir / "calls" / FILE_NAME).stat().st_uid == 1234


@pytest.mark.slow
def test_commands_that_index_at_once_add_each_call_once(tmp_path):
    for number in range(2000):
        file_call(tmp_path, str(number), at=NOON + number * 100)
    line = [sys.executable, "-m", "gateway", "calls", "list", "--limit", "0", "--data-dir", tmp_path]
    commands = [subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) for _ in range(3)]
    assert [len(command.communicate()[0].splitlines()) for command in commands] == [2001] * 3


@pytest.mark.parametrize("how", ["erased", "expired"])
async def test_no_byte_of_a_deleted_call_stays_in_the_index(tmp_path, how):
    for number in range(300):
        file_call(tmp_path, str(number), BOB, NOON + DAY * (how == "expired"), **talk(ASK, f"> word{number}"))
        if number == 150:
            file_call(tmp_path, "ada", ADA, **talk("Is it zebrafish?", "> zebrafish", SORRY))
            file_call(tmp_path, "crashed", ADA, recorded=True, finished=False)
    assert listed(tmp_path, "--words", "zebrafish") == ["ada"]
    with closing(Index(tmp_path)):  # as a gateway may have it open
        if how == "erased":
            assert erase(tmp_path).exit_code == 0
        else:
            assert not sweep(tmp_path, Records(keep_days=1), NOON + 2 * DAY).failures
        assert await traces(tmp_path, "ebrafish", "30123456") == []
    assert len(listed(tmp_path)) == 300


def test_an_action_that_settles_after_its_call_changes_the_result(tmp_path):
    with ledger(tmp_path) as database:
        entry = action(database, "book", closed=False, flagged=True)
        file_call(tmp_path, "call", **talk(ASK), actions=[entry.describe()])
        assert listed(tmp_path, "--flag", "needs_person", "--result", "failed") == ["call"]
        late = action(database, "book")
        entry.record, entry.failure, entry.closed = late.record, None, True
        database.save(entry)
    assert (listed(tmp_path, "--flag", "needs_person"), listed(tmp_path, "--result", "done")) == ([], ["call"])
    assert "book: succeeded" in run("show", "call", "--data-dir", tmp_path).stdout


def test_a_record_takes_the_place_of_its_unfinished_recording(tmp_path):
    recording = file_call(tmp_path, "call", recorded=True, finished=False)["recording"]
    assert listed(tmp_path, "--outcome", "unfinished") == ["call"]
    file_call(tmp_path, "call", recording=recording, outcome="remote_bye")
    assert (listed(tmp_path, "--outcome", "unfinished"), listed(tmp_path)) == ([], ["call"])


def test_an_outbound_call_that_a_crash_cut_off_is_listed_once_with_its_audio(tmp_path):
    recording = file_call(tmp_path, "call", at=NOON + 5, recorded=True, finished=False)["recording"]
    listed(tmp_path)
    file_call(tmp_path, "call", outcome="unfinished", direction="outbound")
    [found] = json.loads(run("list", "--data-dir", tmp_path, "--json").stdout)
    assert (found["direction"], found["recording"]) == ("outbound", recording)
