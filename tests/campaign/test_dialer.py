"""Campaigns through a real gateway, to phones that do what their number says."""

import asyncio
import time
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime
from types import SimpleNamespace

import aiohttp
import pytest

from gateway.campaign.call_list import Contact
from gateway.campaign.client import GatewayClient
from gateway.campaign.dialer import Dialer, Plan
from gateway.campaign.progress import open_progress
from gateway.config import Bot
from gateway.errors import GatewayError
from tests.server.pbx import eventually, node
from tests.sip.rig import Rig

ANSWERS = "200"  # any other number is the status with which the call is refused


class Phones:
    def __init__(self):
        self.rung, self.sessions, self.talk_s, self.most_at_once = [], [], 0.1, 0

    def on_invite(self, invitation):
        self.rung.append(invitation.user)
        if not invitation.user.startswith(ANSWERS):
            return invitation.reject(int(invitation.user[:3]))
        self.sessions.append(session := invitation.answer(9))
        self.most_at_once = max(self.most_at_once, sum(not one.ended.done() for one in self.sessions))
        return asyncio.get_running_loop().call_later(self.talk_s, session.hang_up)


@pytest.fixture
async def campaign(tmp_path, monkeypatch):
    monkeypatch.setattr("gateway.campaign.dialer.POLL_S", 0.02)
    phones, waits = Phones(), []
    agent = await Rig().agent(phones.on_invite)
    top = {"trunk": {"server": f"sip:{agent.address}"}, "outbound": {"allow": ["XXXX"]}, "max_calls": 3}

    @asynccontextmanager
    async def running(*numbers, bot=None, at_once=2, retry_s=0):
        contacts = [Contact(line, number, {"row": str(line)}, []) for line, number in enumerate(numbers)]
        plan = Plan({"bot": "bot", "timeout_s": 5}, bot or Bot(), at_once, 1, retry_s)
        with open_progress(tmp_path / "progress") as progress:
            client = GatewayClient(session, f"http://{ours.gateway.http_address}", None)
            dialer = Dialer(plan, contacts, progress, client, lambda *_: None, waits.append)
            done = asyncio.create_task(dialer.run())

            def results():
                return [(progress.of(contact).shown, progress.of(contact).tries) for contact in contacts]

            yield SimpleNamespace(stop=dialer.stop, done=done, results=results)
            done.cancel()
            with suppress(asyncio.CancelledError, GatewayError):
                await done

    async with node(tmp_path, **top) as ours, aiohttp.ClientSession() as session:
        yield SimpleNamespace(running=running, phones=phones, waits=waits)
    await agent.close()


async def test_only_who_was_not_reached_is_tried_again_and_a_second_run_rings_nobody(campaign):
    for _ in range(2):
        async with campaign.running("2001", "4861", "4801", "6031", "2002", "2003") as run:
            await run.done
        assert run.results() == [
            ("answered", 1),
            ("busy", 2),
            ("no_answer", 2),
            ("rejected", 1),
            *[("answered", 1)] * 2,
        ]
    assert len(campaign.phones.rung) == 8 and campaign.phones.most_at_once <= 2


async def test_a_retry_waits_also_in_the_next_run(campaign):
    for _ in range(2):
        async with campaign.running("4861", retry_s=60) as run:
            await eventually(lambda: run.results() == [("busy", 1)])
            await asyncio.sleep(0.1)
    assert campaign.phones.rung == ["4861"]


async def test_calls_that_outlive_the_dialer_are_not_placed_again_and_count_as_under_way(campaign):
    phones, numbers = campaign.phones, ["2001", "2002", "2003"]
    phones.talk_s = 0.4
    async with campaign.running(*numbers):
        await eventually(lambda: len(phones.rung) == 2)
    phones.talk_s = 0.1
    async with campaign.running(*numbers) as run:
        await run.done
    assert run.results() == [("answered", 1)] * 3
    assert sorted(phones.rung) == numbers and phones.most_at_once == 2


async def test_a_stop_lets_the_calls_under_way_finish(campaign):
    async with campaign.running("2001", "2002", at_once=1) as run:
        await eventually(lambda: campaign.phones.rung)
        run.stop()
        await run.done
    assert run.results() == [("answered", 1), ("pending", 0)]


async def test_one_phone_is_not_rung_for_two_rows_at_once(campaign):
    async with campaign.running("2001", "2001") as run:
        await run.done
    assert (len(campaign.phones.rung), campaign.phones.most_at_once) == (2, 1)


async def test_a_full_gateway_costs_no_try(campaign):
    campaign.phones.talk_s = 0.3
    async with campaign.running("2001", "2002", "2003", "2004", at_once=4) as run:
        await run.done
    assert run.results() == [("answered", 1)] * 4 and "max_calls" in campaign.waits[0]


async def test_the_calling_hours_are_those_of_the_bots_time_zone(campaign, monkeypatch):
    now = datetime(2027, 1, 5, 13, 59, tzinfo=UTC).timestamp()
    monkeypatch.setattr("gateway.campaign.dialer.time", SimpleNamespace(time=lambda: now))
    bot = Bot.model_validate({"timezone": "America/New_York", "hours": {"weekly": {"mon-fri": "09:00-17:00"}}})
    async with campaign.running("2001", bot=bot) as run:
        await eventually(lambda: len(campaign.waits) > 3)
        assert "until Tuesday 2027-01-05 09:00" in campaign.waits[0] and not campaign.phones.rung
        now += 60
        await run.done
    assert run.results() == [("answered", 1)]


async def test_a_try_that_the_gateway_may_have_forgotten_is_not_repeated(campaign, tmp_path):
    with open_progress(tmp_path / "progress") as progress:
        state = progress.of(Contact(0, "2001", {"row": "0"}, []))
        progress.note(state.model_copy(update={"begun_at": time.time() - 31 * 86_400}))
    async with campaign.running("2001") as run:
        await run.done
    assert run.results() == [("unfinished", 1)] and not campaign.phones.rung


@pytest.mark.parametrize(
    ("numbers", "cause", "rung"), [([f"503{n}" for n in range(8)], "5 calls in a row", 5), (["1", "2001"], "allow", 0)]
)
async def test_a_broken_trunk_or_a_refusal_leaves_the_rest_of_the_list(campaign, numbers, cause, rung):
    async with campaign.running(*numbers, at_once=1) as run:
        with pytest.raises(GatewayError, match=cause):
            await run.done
    assert run.results()[rung:] == [("pending", 0)] * (len(numbers) - rung)
