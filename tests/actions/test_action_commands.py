import asyncio
import json
import sys

import aiohttp
import pytest
import typer
from typer.testing import CliRunner

from gateway.actions import Ledger
from gateway.cli.actions import actions as list_actions
from gateway.cli.booking_service import booking_service
from gateway.example.service import BookingService, Fault
from tests.actions.rig import FRIDAY, MONDAY, all_closed, answer, book, bots, deliveries, methods
from tests.support.waiting import until


def invoke(command, *arguments):
    app = typer.Typer()
    app.command()(command)
    return CliRunner().invoke(app, [str(argument) for argument in arguments])


def listed(data_dir, *arguments):
    return json.loads(invoke(list_actions, "--data-dir", data_dir, "--json", *arguments).output)


async def test_what_needs_a_person_is_listed_and_marked_while_the_gateway_runs(service, server, data_dir):
    server.usual, service.next_faults = (503, {}), [None, Fault.HTML]
    webhook = {"url": server.url, "secret": "s", "retry_s": 0.01, "give_up_s": 0.03}
    async with Ledger(data_dir, bots(service.url, lookup=None, webhook=webhook)) as ledger:
        assert invoke(list_actions, "--data-dir", data_dir).output == "Nothing needs a person.\n"
        await book(answer(ledger), FRIDAY)
        await book(answer(ledger, caller="\x1b[2J"), MONDAY)
        await ledger.report("desk", {"call_id": "call-1"})
        await until(lambda: deliveries(data_dir)[0].due_at is None)

        action, delivery = listed(data_dir)
        assert (action["status"], action["wanted"], action["request_id"]) == ("unknown", MONDAY, service.writes[1].key)
        assert (delivery["flag"], delivery["body"]["call_id"]) == ("not delivered: HTTP 503", "call-1")
        text = invoke(list_actions, "--data-dir", data_dir).output
        assert ("HTTP 200, not JSON" in text, "\\x1b[2J" in text, "\x1b" in text) == (True, True, False)

        for item in (action, delivery):
            assert invoke(list_actions, "--data-dir", data_dir, "--done", item["id"][:8]).exit_code == 0
        assert listed(data_dir) == []
        assert [item["dealt_with"] for item in listed(data_dir, "--all")] == [False, True, True]
        assert "no id on the list" in str(invoke(list_actions, "--data-dir", data_dir, "--done", "z").exception)


async def test_the_gateway_stops_trying_what_a_person_has_dealt_with(unanswered, data_dir):
    async with Ledger(data_dir, bots(unanswered.url, wait_s=0.05, attempts=50)) as ledger:
        actions = answer(ledger)
        await actions.submit("book", FRIDAY)
        await actions.close()
        await until(lambda: listed(data_dir))
        invoke(list_actions, "--data-dir", data_dir, "--done", listed(data_dir)[0]["id"])
        unanswered.free()
        async with BookingService(":memory:", unanswered.address) as service:
            await until(lambda: all_closed(data_dir))
    assert (methods(service), listed(data_dir)) == ([], [])


def test_the_wrong_folder_is_not_good_news(tmp_path):
    (tmp_path / "bot.yaml").write_text("{data_dir: elsewhere, bots: {desk: {}}}")
    assert f"no ledger in {tmp_path / 'elsewhere'}" in str(invoke(list_actions, "-c", tmp_path / "bot.yaml").exception)


@pytest.mark.parametrize("option", ["--listen", "--full", "--customer", "--fault"])
def test_the_booking_service_names_a_bad_option(option):
    assert invoke(booking_service, option, "nonsense").exit_code == 2


@pytest.mark.slow
async def test_the_booking_service_runs_from_the_command_line(tmp_path):
    program = "import typer; from gateway.cli.booking_service import booking_service; typer.run(booking_service)"
    options = f"--listen 127.0.0.1:0 --db {tmp_path}/db --fault error --times 1 --capacity 1 --customer 5:Ada"
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(sys.executable, "-c", program, *options.split(), stdout=pipe)
    try:
        async with aiohttp.ClientSession((await process.stdout.readline()).split()[-1].decode()) as client:

            async def post(key, **changes):
                body = {"phone": "5", **FRIDAY, **changes}
                async with client.post("/bookings", json=body, headers={"Idempotency-Key": key}) as response:
                    return response.status

            statuses = [await post("a"), await post("a"), await post("a"), await post("b"), await post("c", day="x")]
            assert statuses == [500, 201, 201, 409, 422]
            assert await (await client.get("/bookings")).json() == [{"id": 1, "phone": "5", **FRIDAY}]
            assert await (await client.get("/customers/5")).json() == {"name": "Ada"}
    finally:
        process.terminate()
        assert await process.wait() == 0
