"""Records that an earlier call made."""

import pytest

from gateway.actions import Ledger
from gateway.actions.interface import Status
from gateway.errors import GatewayError
from gateway.example.service import Fault
from tests.actions.rig import FRIDAY, SATURDAY, answer, book, bots, methods, slots


@pytest.fixture
async def actions(service, data_dir):
    """A second call, which has adopted the first one's booking and cannot make any."""
    async with Ledger(data_dir, bots(service.url)) as ledger:
        earlier = await book(answer(ledger), FRIDAY)
        ledger.configure(bots(service.url, create=None))
        actions = answer(ledger)
        actions.adopt("book", earlier.record_id, FRIDAY)
        yield actions


async def test_it_is_no_action_of_the_call_until_something_is_wanted(actions):
    assert await actions.close() == []


async def test_it_is_amended_once_although_the_answer_is_lost(service, actions):
    service.next_faults = [Fault.LOST_REPLY]
    assert (await book(actions, SATURDAY)).status is Status.SUCCEEDED
    assert (slots(service), methods(service)) == ([SATURDAY], ["POST", "PATCH"])
    with pytest.raises(GatewayError, match="another key"):
        actions.adopt("book", 2, FRIDAY)


async def test_a_held_cancel_can_be_taken_back(service, actions):
    actions.hold()
    await actions.cancel("book")
    await actions.submit("book", FRIDAY)
    actions.release()
    assert ((await actions.settled("book")).committed, methods(service)) == (FRIDAY, ["POST"])


async def test_once_cancelled_it_cannot_be_made_again_without_a_create(service, actions):
    await actions.cancel("book")
    assert ((await actions.settled("book")).status, slots(service)) == (Status.CANCELLED, [])
    assert (await book(actions, SATURDAY)).flag == "the action has no `create`"
