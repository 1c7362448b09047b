"""The files of `gateway dial`: the list, the progress and the results."""

import csv
import json
from datetime import datetime

import pytest
from typer.testing import CliRunner

from gateway.campaign.call_list import read_call_list
from gateway.campaign.parameters import fitted
from gateway.campaign.progress import open_progress
from gateway.campaign.results import write_results
from gateway.cli import app
from gateway.cli.dial import calling_hours
from gateway.config import Bot
from gateway.config.network import Outbound
from gateway.errors import GatewayError

ALLOW = ["030XXXXXX", "+4930XXXXXX"]


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", column=None):
        (path := tmp_path / "list.csv").write_bytes(text if isinstance(text, bytes) else text.encode(encoding))
        return read_call_list(path, encoding, column, Outbound(allow=ALLOW).allows)

    return read


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("to,name,visit id\n030123456,Müller,007", {}),
        ("\ufeffPhone;name;visit id\r\n030 12 34-56;Müller;007\r\n;;\r\n", {}),
        ("sep=;\nReminders, Tuesday\n\nname;Phone Number;visit id;;\nMüller;'030123456;007;;\n", {}),
        ('to , name , visit id\r="030123456", "Müller", 007 \r', {}),
        ("to\tname\tvisit id\n\u202a(030) 123456\u202c\tMu\u0308ller\t007\n", {"encoding": "utf-16"}),
        ("Handy;name;visit id\n030/123456;Müller;007\n", {"encoding": "cp1252", "column": "handy"}),
    ],
)
def test_a_list_as_spreadsheets_save_it(read, text, options):
    [contact] = read(text, **options).contacts
    assert (contact.number, contact.parameters) == ("030123456", {"name": "Müller", "visit_id": "007"})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("to\n030123456\n30123456", "line 3: 30123456 matches nothing .* dropped a leading 0"),
        ("to;name\n4,93012E+11;A", "line 2: a spreadsheet has made"),
        ("to\n03012345.0", "a spreadsheet has made"),
        ("to,name\n,A", "line 2: it has no number"),
        ("to,name\n030123456,Smith, John", "line 2: it has more cells"),
        ('to,name\n030123456,"A\n030123457,B', "line 2 is not valid CSV"),
        ("phone,mobile\n030123456,030123457", "choose with --column"),
        ("to,a,a\n030123456,1,2", "two columns"),
        ("030123456\n", "no header row"),
        ("to\n", "no row"),
        ("to,name\n030123456,Müller".encode("cp1252"), "--encoding"),
        pytest.param("to,note\n030123456," + "x" * 40_000, "limit of 32,000", id="a long row"),
    ],
)
def test_a_list_that_cannot_be_trusted_is_refused(read, text, cause):
    with pytest.raises(GatewayError, match=cause):
        read(text)


def test_columns_are_fitted_to_the_parameters_that_the_bot_names(read):
    ask = {"type": "yes_no", "ask": "{parameters.first_name}, can you come?", "when": "not parameters.cancelled"}
    task = {"fields": {"coming": ask}, "say": {"done": "Thank you."}}
    bot = Bot.model_validate({"backend": {"dialog": {"type": "flow", "tasks": {"reminder": task}}}})
    call_list = read("to,First Name,CANCELLED,Note\n030123456,Anna,,x")
    [contact] = fitted(call_list, bot).contacts
    assert contact.parameters == {"first_name": "Anna", "cancelled": "", "Note": "x"}
    assert contact.id == call_list.contacts[0].id
    with pytest.raises(GatewayError, match="needs a column `cancelled`"):
        fitted(read("to,first_name\n030123456,Anna"), bot)
    with pytest.raises(GatewayError, match="`greeting` is the same for every call"):
        fitted(call_list, Bot.model_validate({"greeting": "Hello {parameters.first_name}."}))


def test_results_keep_zeros_and_hold_no_formula(read, tmp_path):
    call_list = read("to;=name;result\n030123456;@SUM(1);a,=1\n+49 (0)30 123457;-2;x\n+4930123456;@SUM(1);a,=1")
    with open_progress(tmp_path / "progress") as progress:
        states = {contact.line: progress.of(contact) for contact in progress.to_call(call_list.contacts)}
    states[2] = states[2].model_copy(update={"result": "answered", "fields": {"note": " =cmd()"}})
    write_results(out := tmp_path / "out.csv", call_list, states, Bot())
    rows = list(csv.DictReader(out.read_text("utf-8-sig").splitlines(), delimiter=";"))
    assert [[row[name] for name in ("to", "'=name", "result", "call_result", "note")] for row in rows] == [
        ["030123456", "'@SUM(1)", "a,'=1", "answered", "' =cmd()"],
        ["'+49 (0)30 123457", "'-2", "x", "pending", ""],
        ["'+4930123456", "'@SUM(1)", "a,'=1", "duplicate", ""],
    ]


def test_progress_outlives_a_torn_line_and_a_sorted_list_but_not_a_changed_row(read, tmp_path):
    path = tmp_path / "progress"
    with open_progress(path) as progress:
        [contact] = read("to,name\n030123456,A").contacts
        progress.note(progress.of(contact).model_copy(update={"tries": 1}))
        with pytest.raises(GatewayError, match="another `gateway dial`"), open_progress(path):
            pass
    path.write_bytes(path.read_bytes() + b'\n{"number": "03')
    with open_progress(path) as progress:
        contacts = progress.to_call(read("name,to\nB,030123457\nA,+4930123456\nA,030 123456").contacts)
        assert [(contact.line, progress.of(contact).tries) for contact in contacts] == [(2, 0), (4, 1)]
        for changed in ("030123456,Anna", "+4930123456,A"):
            with pytest.raises(GatewayError, match="its row has changed"):
                progress.to_call(read(f"to,name\n{changed}").contacts)


@pytest.mark.parametrize(
    ("options", "status", "text"),
    [
        (["--dry-run", "--hours", "Mon-Fri 9am-5pm", "--hours", "sat 10:00-12:00"], 0, "030123456  name=A\\x1b"),
        (["--hours", "17:00"], 2, "--hours"),
        (["--retry-after", "5"], 2, "--retry-after"),
        (["--caller", "a b"], 2, "--caller"),
        (["--bot", "other"], 2, "one of only"),
        (["--out", "list.csv"], 2, "overwrite"),
    ],
)
def test_the_options(tmp_path, monkeypatch, options, status, text):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "list.csv").write_text("to,name\n030123456,A\x1b")
    (tmp_path / "bot.yaml").write_text(json.dumps({"outbound": {"allow": ALLOW}, "bots": {"only": {}}}))
    result = CliRunner().invoke(app, ["dial", "list.csv", "-c", "bot.yaml", *options])
    assert result.exit_code == status and text in result.output


def test_calling_hours_add_up_and_keep_the_bots_closed_days():
    own = Bot.model_validate({"hours": {"weekly": {"mon-sun": "00:00-24:00"}, "holidays": "DE", "dates": ["12-24"]}})
    hours = calling_hours(["Mon-Fri 09:00-12:00", "mon-fri 14:00-18:00"], own.hours)
    moments = ["2027-01-05T10", "2027-01-05T13", "2027-01-05T15", "2027-01-01T10", "2027-12-24T10"]
    assert [hours.is_open(datetime.fromisoformat(moment)) for moment in moments] == [True, False, True, False, False]
