"""What the console hands to its user has to work as it is: the YAML for a setting, and a text case."""

import json

import pytest
import structlog
from typer.testing import CliRunner

from gateway.cli import app
from gateway.config import load
from gateway.config.loader import BUILT_IN
from gateway.server.console.setting_edit import sensitivity_edit
from gateway.server.console.text_case import text_case
from gateway.server.console.timeline_view import timeline_view
from gateway.server.refusal import Refused
from tests.console.rig import call_path, rig
from tests.records.rig import NOON, file_call, talk

SORRY = "I'm sorry, I didn't catch that."
TABLE = """
bots:
  desk:
    backend:
      dialog:
        type: flow
        tasks:
          table:
            fields: {seats: {type: number}, place: {type: choice, options: PLACES}}
            say: {done: Thank you.}
"""


def follow(edit, text):
    """As the page tells its user to."""
    lines, yaml = text.splitlines(), edit.yaml.replace("SENSITIVITY", "0.85")
    if edit.how == "new_file":
        return yaml
    if edit.how == "insert_lines":
        lines.insert(edit.line, yaml)
    else:
        before, rest = lines[edit.line - 1][: edit.column - 1], lines[edit.line - 1][edit.column - 1 :]
        lines[edit.line - 1] = before + (f"{{{yaml}{rest[1:]}" if edit.how == "insert_in_braces" else yaml + rest[3:])
    return "\n".join(lines)


@pytest.mark.parametrize(
    "text",
    [
        BUILT_IN.with_name("starter.yaml").read_text(),
        "bots:\n  hello:\n  other:\n",
        "\ufeffbots:\r\n    other:\r\n    hello:   # ours\r\n        language: de\r\n",
        "bots:\n  hello:\n    barge_in:\n      mode: classic\n",
        "bots:\n  hello:\n    barge_in: {mode: classic}\n",
        "defaults: {barge_in: {sensitivity: 0.2}}\nbots: {other: {}, hello: {}}\n",
        json.dumps({"bots": {"hello": {"language": "de"}}}, indent=1),
    ],
)
def test_the_sensitivity_goes_into_the_file_as_it_is_written(tmp_path, text):
    (path := tmp_path / "gateway.yaml").write_text(text)
    expected = load(path).model_dump()
    expected["bots"]["hello"]["barge_in"]["sensitivity"] = 0.85
    path.write_text(follow(sensitivity_edit(path, "hello", is_built_in=False), text))
    assert load(path).model_dump() == expected


@pytest.mark.parametrize("bot", ["parrot", "100"])
def test_the_built_in_bots_come_as_a_whole_file(tmp_path, bot):
    (path := tmp_path / "gateway.yaml").write_text(follow(sensitivity_edit(BUILT_IN, bot, is_built_in=True), ""))
    bots = load(path).bots
    assert (list(bots), bots[bot].barge_in.sensitivity) == (["parrot", "100"], 0.85)
    assert bots[bot].greeting == load(None).bots[bot].greeting


@pytest.mark.parametrize("text", ["bots: {other: }", "bots: [", ""])
def test_a_file_that_has_changed_is_named(tmp_path, text):
    (path := tmp_path / "gateway.yaml").write_text(text)
    with pytest.raises(Refused, match=r"gateway\.yaml"):
        sensitivity_edit(path, "hello", is_built_in=False)


def test_a_text_case_fails_until_the_bot_understands(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    keys = {"event": "keys_entered", "keys": "4"}
    steps = ("How many?", "> /hangup ${HOME}", SORRY, keys, "Where?", "> On the terrace.", f"{SORRY} Where?")
    record = {"bot": "desk", "caller": "+4930123456", "started_at": NOON, **talk(*steps)}
    lines = timeline_view(record["timeline"])["lines"]
    name, text = text_case(record, lines, 6, None, "bots.yaml")
    (tmp_path / f"{name}.yaml").write_text(text)
    command = text.splitlines()[0].partition("Run it with: gateway ")[2].split()
    statuses = []
    for places in ("[inside, outside]", "[inside, terrace]"):
        (tmp_path / "bots.yaml").write_text(TABLE.replace("PLACES", places))
        statuses.append(CliRunner().invoke(app, command).exit_code)
    structlog.reset_defaults()
    assert statuses == [1, 0]
    with pytest.raises(Refused, match="no turn of the caller's"):
        text_case(record, lines, 5, None, "bots.yaml")


async def test_a_line_shows_what_was_understood_and_is_served_as_a_case(tmp_path):
    asked = {"event": "asked", "task": "table", "question": "seats"}
    missed, taken = (asked | {"event": "understood", "by": "rules", "commands": each} for each in ([], ["set seats 4"]))
    steps = (asked, "How many?", "> Fore.", missed, SORRY, "> Four.", taken, "Thanks.")
    file_call(tmp_path, "old", **talk(*steps))
    file_call(tmp_path, "streamed", bot="bot", **talk(*steps))
    async with rig(tmp_path) as ours:
        lines = [line for line in (await ours.http(call_path("old")))[1]["lines"] if line["speaker"] == "caller"]
        assert [(line["understood"]["commands"], "not_understood" in line) for line in lines] == [
            ([], True),
            (["set seats 4"], False),
        ]
        status, text = await ours.http(call_path("old", f"/lines/{lines[0]['number']}/case"))
        assert (status, f"- caller: Fore.\n        never_says: {SORRY}" in text) == (200, True)
        assert (await ours.http(call_path("streamed", "/lines/2/case")))[0] == 409
