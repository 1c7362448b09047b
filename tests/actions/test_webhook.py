import re
from pathlib import Path

import pytest

from gateway.actions import Ledger
from tests.actions.rig import FRIDAY, answer, bodies, book, bots, deliveries
from tests.support.waiting import until

RESULT = {"call_id": "call-1", "outcome": "completed", "fields": {"note": "周六"}}
SECRET = "whsec_c2VjcmV0LWZvci10ZXN0cy1vbmx5"
PAGE = (Path(__file__).parents[2] / "docs/webhook.md").read_text(encoding="utf-8")


def hooked(url, **changes):
    return bots(url, webhook={"url": url, "secret": SECRET, "retry_s": 0.01, **changes})


@pytest.mark.parametrize("secret", [SECRET, "plain words"])
async def test_a_result_is_retried_under_one_id_and_passes_the_documented_check(server, data_dir, secret):
    server.answers = [(500, {}), (302, {})]
    async with Ledger(data_dir, hooked(server.url, secret=secret)) as ledger:
        await ledger.report("desk", RESULT)
        await until(lambda: not deliveries(data_dir))
    assert bodies(server) == [{"event": "call_ended", **RESULT}] * 3
    assert len({request.headers["webhook-id"] for request in server.requests}) == 1
    documented = {}
    exec(re.search(r"```python\n(.*?)```", PAGE, re.S)[1], documented)
    request = server.requests[-1]
    assert documented["is_genuine"](secret, request.headers, request.body)
    assert not documented["is_genuine"](secret, request.headers, request.body + b" ")


async def test_pending_results_outlive_a_restart(server, unanswered, data_dir):
    async with Ledger(data_dir, hooked(unanswered.url, retry_s=600)) as ledger:
        for number in range(20):
            await ledger.report("desk", {"number": number})
    queued = {delivery.id for delivery in deliveries(data_dir)}
    async with Ledger(data_dir, hooked(server.url)):
        await until(lambda: not deliveries(data_dir))
    assert sorted(body["number"] for body in bodies(server)) == list(range(20))
    assert {request.headers["webhook-id"] for request in server.requests} == queued


async def test_a_result_is_kept_for_a_person_when_its_webhook_is_gone(server, unanswered, data_dir):
    async with Ledger(data_dir, hooked(unanswered.url)) as ledger:
        await ledger.report("desk", RESULT)
    async with Ledger(data_dir, bots(server.url)) as ledger:
        await ledger.report("desk", RESULT)
    assert [(found.due_at, found.cause) for found in deliveries(data_dir)] == [
        (None, "the bot has no webhook any more")
    ]


async def test_an_action_is_reported_by_itself_only_if_it_changed_after_the_hang_up(service, server, data_dir):
    webhook = {"url": server.url, "secret": SECRET}
    async with Ledger(data_dir, bots(service.url, webhook=webhook, wait_s=0.02)) as ledger:
        prompt, slow = answer(ledger), answer(ledger, caller="slow")
        await book(prompt, FRIDAY)
        await until(lambda: prompt.all()[0].committed)
        await prompt.close()
        service.delay_s = 0.4
        await slow.submit("book", FRIDAY)
        assert (await slow.close())[0]["status"] != "succeeded"
        await until(lambda: server.requests)
    assert [(body["caller"], body["action"]["status"]) for body in bodies(server)] == [("slow", "succeeded")]


async def test_results_that_the_disk_refused_are_delivered_when_it_has_room(server, data_dir, sqlite_connections):
    async with Ledger(data_dir, bots(server.url, webhook={"url": server.url, "secret": "s"})) as ledger:
        [connection] = sqlite_connections
        connection.execute("PRAGMA max_page_count = 1").fetchall()
        for call_id in "ab":
            await ledger.report("desk", {"call_id": call_id, "transcript": "x" * 20_000})
        assert (deliveries(data_dir), server.requests) == ([], [])
        connection.execute("PRAGMA max_page_count = 9999").fetchall()
        await until(lambda: len(server.requests) == 2)
    assert sorted(body["call_id"] for body in bodies(server)) == ["a", "b"]
