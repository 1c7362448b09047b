"""What is sent for a configured call, and what is made of the answer."""

import json
import logging
import re
import time
from pathlib import Path
from urllib.parse import parse_qsl, unquote

import pytest
from aiohttp import web
from structlog.testing import capture_logs

from gateway.actions import Ledger
from gateway.actions.interface import QueryFailed, Status
from gateway.actions.outcome import Answer, Verdict, of_lookup, of_write
from gateway.actions.template import Unusable, fill
from gateway.config import ConfigError, load
from gateway.config.actions import ActionSettings, HttpCall, Webhook
from gateway.timeline import Timeline
from tests.actions.rig import CALLER, FRIDAY, answer, book, booking, bots


@pytest.mark.parametrize("words", ['a/b?c=d&e#f "g"\r\nX-More: 1', "周六 100% {caller} \\", "@host:1", "%2e%2e", "..."])
async def test_the_callers_words_stay_data(server, data_dir, words):
    create = {
        "url": f"{server.url}/für/{{note}}/end?note={{note}}&by={{caller}}",
        "headers": {"X-Note": "{note}"},
        "body": {"whole": "{note}", "inside": ["<{note}> {count}"], "count": "{count}", "call": "{call_id}"},
    }
    async with Ledger(data_dir, bots(server.url, create=create)) as ledger:
        await book(answer(ledger), {"note": words, "count": 2, "caller": "not theirs to set"})
    [request] = server.requests
    path, query = request.target.split("?")
    assert [unquote(segment) for segment in path.split("/")] == ["", "für", words, "end"]
    assert parse_qsl(query) == [("note", words), ("by", CALLER)]
    assert (unquote(request.headers["X-Note"]), "X-More" in request.headers) == (words, False)
    assert json.loads(request.body) == {"whole": words, "inside": [f"<{words}> 2"], "count": 2, "call": "call-1"}


@pytest.mark.parametrize("words", ["..", ".", "", None, "/", "../all", "a\\..", "..;x"])
def test_words_that_would_name_another_resource_are_not_put_in_a_path(words):
    with pytest.raises(Unusable, match="name cannot be part of a path"):
        fill(HttpCall.model_validate("http://127.0.0.1/customers/{name}"), {"name": words})
    assert fill(HttpCall.model_validate("http://127.0.0.1/?q={name}"), {"name": words}).url.count("/") == 3


async def test_a_missing_value_fails_the_action_by_name(server, data_dir):
    async with Ledger(data_dir, bots(server.url)) as ledger:
        action = await book(answer(ledger), {"day": "2027-01-08"})
    assert (action.status, action.response, server.requests) == (Status.FAILED, {"error": "no value for part"}, [])


async def test_a_record_may_be_known_by_the_request_that_made_it(server, data_dir):
    server.usual = (200, None)
    async with Ledger(data_dir, bots(server.url, record_id=None)) as ledger:
        action = await book(answer(ledger), FRIDAY)
    assert action.record_id == server.requests[0].headers["Idempotency-Key"]


@pytest.mark.parametrize(
    ("kind", "status", "content_type", "body", "verdict"),
    [
        ("create", 201, "application/json", b'{"data": [{"id": 0}]}', Verdict.DONE),
        ("create", 201, "application/json", b'{"data": []}', Verdict.UNCLEAR),
        ("create", 303, "text/plain", b"", Verdict.ACCEPTED),
        ("create", 302, "text/plain", b"", Verdict.UNCLEAR),
        ("create", 202, "application/json", b'{"data": [{"id": 0}]}', Verdict.ACCEPTED),
        ("amend", 207, "application/json", b"[]", Verdict.UNCLEAR),
        ("lookup", 202, "application/json", b'{"data": [{"id": "x"}]}', Verdict.UNCLEAR),
        ("create", 404, "text/plain", b"", Verdict.DOWN),
        ("create", 429, "text/plain", b"", Verdict.DOWN),
        ("create", 422, "text/plain", b"", Verdict.REFUSED),
        ("create", 500, "text/html", b"<p>", Verdict.ERROR),
        ("create", 504, "text/html", b"<p>", Verdict.UNCLEAR),
        ("amend", 204, "text/html", b"", Verdict.DONE),
        ("amend", 200, "text/plain", b"OK", Verdict.DONE),
        ("amend", 200, "text/plain", b" <!DOCTYPE html>", Verdict.UNCLEAR),
        ("amend", 200, "application/json", b'{"cut', Verdict.UNCLEAR),
        ("cancel", 404, "application/json", b"{}", Verdict.ABSENT),
        ("cancel", 410, "application/json", b"{}", Verdict.DONE),
        ("cancel", 404, "text/html", b"<p>", Verdict.DOWN),
        ("lookup", 200, "application/json", b'{"data": [{"id": "x"}]}', Verdict.DONE),
        ("lookup", 200, "application/json", b'{"data": []}', Verdict.ABSENT),
        ("lookup", 200, "application/json", b'{"error": "busy"}', Verdict.UNCLEAR),
        ("lookup", 404, "text/html", b"<p>", Verdict.UNCLEAR),
    ],
)
def test_what_an_answer_proves(kind, status, content_type, body, verdict):
    settings = ActionSettings.model_validate(booking("http://127.0.0.1", record_id="data.0.id"))
    read = Answer.read(status, content_type, body)
    assert (
        of_lookup("amend", read, settings) if kind == "lookup" else of_write(kind, read, settings)
    ).verdict is verdict


async def test_queries(service, server, data_dir):
    service.add_customer(CALLER, "Ada")
    service.fill("2027-01-08", "morning")
    queries = {
        "who": f"{service.url}/customers/{{phone}}",
        "free": f"{service.url}/slots?from={{day}}",
        "x": server.url,
    }
    server.answers = [
        web.Response(text="<p>", content_type="text/html"),
        web.Response(status=302, headers={"Location": "/elsewhere"}),
        web.Response(body=b"1" * (2 << 20)),
    ]
    async with Ledger(data_dir, bots(service.url, queries=queries)) as ledger:
        query = answer(ledger).query
        assert await query("who", {"phone": CALLER}) == {"name": "Ada"}
        assert await query("who", {"phone": "0"}) is None
        assert (await query("free", FRIDAY))["free"][0] == FRIDAY
        for name, cause in [("x", "not JSON"), ("x", "302"), ("x", "1 MiB"), ("who", "no value"), ("y", "no query")]:
            with pytest.raises(QueryFailed, match=cause):
                await query(name, {})


def configured(tmp_path, action):
    (tmp_path / "bot.yaml").write_text(f"bots:\n  desk:\n    actions:\n      book: {action}\n")
    return load(tmp_path / "bot.yaml").bots["desk"]


async def test_secrets_reach_the_service_and_nothing_else(server, unanswered, tmp_path, data_dir, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("TOKEN", "hunter2")
    server.usual = (400, {"error": "hunter2 is wrong"})
    timeline = Timeline(time.monotonic)
    for url in (server.url, unanswered.url):
        create = {
            "url": url.replace("//", "//me:hunter2@") + "/${TOKEN}?key=hunter2",
            "headers": {"X-Key": "hunter2"},
            "body": {"key": "${TOKEN}"},
        }
        bot = configured(tmp_path, json.dumps({"create": create, "attempts": 1}))
        with capture_logs() as logs:
            async with Ledger(data_dir, {"desk": bot}) as ledger:
                actions = answer(ledger, timeline)
                await book(actions, {})
                states = await actions.close()
        assert "hunter2" not in f"{bot!r} {bot.model_dump_json()} {list(timeline)} {states} {logs} {caplog.text}"
    assert not any(b"hunter2" in file.read_bytes() for file in data_dir.iterdir())
    [request] = server.requests
    assert (request.target, request.body) == ("/hunter2?key=hunter2", b'{"key": "hunter2"}')
    assert (request.headers["Authorization"], request.headers["X-Key"]) == ("Basic bWU6aHVudGVyMg==", "hunter2")


def test_yaml_bodies_and_schemas_get_their_types_back(tmp_path):
    action = configured(
        tmp_path,
        """{create: {url: "http://127.0.0.1/{day}", body: [2, 0.5, true, null, 007, '"2"', "{size}", "{caller}"]},
        parameters: {size: {type: integer, minimum: 1}, floor: {type: string, enum: [1, 2]}}}""",
    ).actions["book"]
    assert action.create.body[:6] == [2, 0.5, True, None, "007", "2"]
    assert action.value_names == {"day", "size"}
    assert action.tool_schema["required"] == ["size", "day"]
    assert action.parameters == {
        "size": {"type": "integer", "minimum": 1},
        "floor": {"type": "string", "enum": ["1", "2"]},
    }


@pytest.mark.parametrize(
    ("action", "complaint"),
    [
        ('{create: "http://{host}/"}', "not in its host"),
        ('{create: "http://127.0.0.1{path}"}', "not in its host"),
        ("{create: /bookings}", "must be an http"),
        ('{create: "http://127.0.0.1/{record_id}"}', "not known yet"),
        ('{create: "http://127.0.0.1/", lookup: "http://127.0.0.1/{caller}"}', "must use {request_id}"),
        ('{create: {url: "http://a:b@127.0.0.1/", headers: {authorization: c}}}', "not both"),
    ],
)
def test_a_call_that_cannot_work_is_refused_at_the_start(tmp_path, action, complaint):
    with pytest.raises(ConfigError, match=complaint):
        configured(tmp_path, action)


@pytest.mark.parametrize(("page", "section"), [("actions.md", ActionSettings), ("webhook.md", Webhook)])
def test_the_reference_has_every_key_with_its_default_and_its_example_loads(tmp_path, monkeypatch, page, section):
    text = (Path(__file__).parents[2] / "docs" / page).read_text(encoding="utf-8")
    for name, field in section.model_fields.items():
        default = "required" if field.is_required() else f"`{field.default}`"
        if field.default in (None, False, ""):
            default = f"`{json.dumps(field.default)}`"
        assert f"| `{name}` | {default} |" in text
    monkeypatch.setenv("WEBHOOK_SECRET", "s")
    (tmp_path / "bot.yaml").write_text(re.search(r"```yaml\n(.*?)```", text, re.S)[1])
    bot = load(tmp_path / "bot.yaml").bots["booking"]
    assert isinstance(bot.webhook or bot.actions["book"], section)
