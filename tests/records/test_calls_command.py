import json

import pytest

from tests.records.rig import ADA, BOB, DAY, NOON, file_call, listed, run


@pytest.fixture
def data_dir(tmp_path):
    said = [{"at": 1, "speaker": "bot", "text": "Which", "interrupted": True}]
    said += [{"at": 62, "speaker": "caller", "text": "Samstag 王\x1b[2J"}]
    file_call(tmp_path, "late", ADA, NOON + 60, bot="sales")
    file_call(tmp_path, "early", "030123456", NOON, recorded=True, transcript=said, fields={"day": "Sat"})
    file_call(tmp_path, "bob\x1b", BOB, NOON + DAY)
    file_call(tmp_path, "crashed", ADA, NOON - DAY, recorded=True, finished=False)
    return tmp_path


@pytest.mark.parametrize(
    ("options", "found"),
    [
        ([], ["bob\x1b", "late", "early", "crashed"]),
        (["--limit", 2], ["bob\x1b", "late"]),
        (["--caller", "0049 30 123456"], ["late", "early", "crashed"]),
        (["--caller", "030123456", "--exact"], ["early"]),
        (["--call-id", "late"], ["late"]),
        (["--bot", "sales"], ["late"]),
        (["--since", "2027-01-05", "--until", "2027-01-05"], ["late", "early"]),
        (["--since", "2027-01-05 12:00:30"], ["bob\x1b", "late"]),
        (["--until", "2027-01-05T13:00:30+01:00"], ["early", "crashed"]),
        (["--since", "0001-01-01", "--until", "9999-12-31", "--bot", "sales"], ["late"]),
        (["--since", "99999d", "--caller", BOB], ["bob\x1b"]),
        (["--caller", "123456"], []),
    ],
)
def test_calls_are_found(data_dir, options, found):
    assert listed(data_dir, *options) == found


def test_the_table_says_that_there_is_more_and_escapes_what_a_caller_chose(data_dir):
    result = run("list", "--data-dir", data_dir, "--limit", 3)
    _, bob, _, early = result.stdout.splitlines()
    assert bob.endswith("bob\\x1b")
    assert early.split() == ["2027-01-05", "12:00:00", "1:01", "desk", "030123456", "failed", "-", "yes", "early"]
    assert "There are more" in result.stderr
    assert "unfinished" in run("list", "--data-dir", data_dir).stdout


def test_what_is_known_of_a_transfer_is_shown(tmp_path):
    file_call(tmp_path, "a", ADA, NOON, transfers=[{"to": "201", "outcome": "unconfirmed"}])
    assert "unconfirmed" in run("show", "a", "--data-dir", tmp_path).stdout


def test_a_call_is_shown(data_dir):
    text = run("show", "early", "--data-dir", data_dir).stdout
    assert "0:01  bot    Which [interrupted]\n  1:02  caller Samstag 王\\x1b[2J" in text
    assert str(next(data_dir.glob("recordings/2027-01-05/*"))) in text
    assert json.loads(run("show", "early", "--data-dir", data_dir, "--json").stdout)["fields"] == {"day": "Sat"}
    assert "no call with the id `ear`" in str(run("show", "ear", "--data-dir", data_dir).exception)


@pytest.mark.parametrize(
    "line",
    [
        ["list", "--since", "05.01.2027"],
        ["list", "--since", "1h", "--until", "2h"],
        ["erase", "--yes"],
        ["erase", "--yes", "--caller", " "],
        ["erase", "--yes", "--call-id", ""],
    ],
)
def test_a_doubtful_option_does_nothing(data_dir, line):
    assert run(*line, "--data-dir", data_dir).exit_code == 2
    assert len(listed(data_dir)) == 4


@pytest.mark.parametrize("line", [["list"], ["show", "a"], ["erase", "--caller", ADA, "--yes"]])
def test_the_wrong_folder_is_not_an_answer(tmp_path, line):
    assert "no gateway has run with this folder" in str(run(*line, "--data-dir", tmp_path).exception)
