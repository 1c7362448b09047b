import pytest

from gateway.actions import Ledger
from gateway.actions.interface import Status
from gateway.example.service import BookingService, Fault
from tests.actions.rig import FRIDAY, MONDAY, SATURDAY, all_closed, answer, book, bots, methods, slots, stored
from tests.support.waiting import until

COMMITTING = [Fault.LOST_REPLY, Fault.HTML, Fault.ERROR_AFTER_COMMIT]


@pytest.mark.parametrize("fault", COMMITTING)
async def test_the_service_is_asked_and_nothing_is_sent_twice(service, data_dir, fault):
    service.fault, service.ignore_key = fault, True
    async with Ledger(data_dir, bots(service.url)) as ledger:
        actions = answer(ledger)
        await book(actions, FRIDAY)
        assert ((await book(actions, SATURDAY)).status, slots(service)) == (Status.SUCCEEDED, [SATURDAY])
        await actions.cancel("book")
        assert (await actions.settled("book")).status is Status.CANCELLED
    assert methods(service) == ["POST", "PATCH", "DELETE"]


@pytest.mark.parametrize("fault", [*COMMITTING, Fault.ERROR, Fault.LOGIN_PAGE])
async def test_a_safe_action_is_retried_under_the_same_key(service, data_dir, fault):
    service.next_faults = [fault, fault]
    async with Ledger(data_dir, bots(service.url, lookup=None, safe_to_retry=True)) as ledger:
        assert (await book(answer(ledger), FRIDAY)).status is Status.SUCCEEDED
    assert (slots(service), len(service.writes), len(set(service.writes))) == ([FRIDAY], 3, 1)


@pytest.mark.parametrize("fault", [*COMMITTING, Fault.ERROR])
async def test_with_no_way_to_find_out_it_is_flagged_and_nothing_more_is_sent(service, data_dir, fault):
    service.next_faults = [fault]
    async with Ledger(data_dir, bots(service.url, lookup=None)) as ledger:
        actions = answer(ledger)
        for values in (FRIDAY, FRIDAY, SATURDAY):
            assert (await book(actions, values)).status is Status.UNKNOWN
        await actions.close()
        await until(lambda: all_closed(data_dir))
    assert methods(service) == ["POST"]
    assert "not safe to send again" in stored(data_dir)[0].flag


@pytest.mark.parametrize("declared_safe", [False, True])
async def test_not_found_is_not_believed_while_the_service_may_still_commit(service, data_dir, declared_safe):
    service.next_faults, service.late_s, service.ignore_key = [Fault.LATE], 0.9, True
    async with Ledger(data_dir, bots(service.url, timeout_s=0.4, wait_s=0.5, safe_to_retry=declared_safe)) as ledger:
        actions = answer(ledger)
        await actions.submit("book", FRIDAY)
        await until(lambda: service.writes)
        await book(actions, SATURDAY)
        await actions.close()
        await until(lambda: all_closed(data_dir))
    assert (slots(service), methods(service), stored(data_dir)[0].flag) == ([SATURDAY], ["POST", "PATCH"], None)


async def test_a_caller_who_has_waited_long_enough_hears_that_it_is_unknown(service, data_dir):
    service.delay_s = 0.5
    async with Ledger(data_dir, bots(service.url, wait_s=0.05)) as ledger:
        actions = answer(ledger)
        await actions.submit("book", FRIDAY)
        await until(lambda: service.writes)
        action = await actions.settled("book")
        assert (action.status, action.flag) == (Status.UNKNOWN, "the outcome of the create is unknown: no answer yet")
        await until(lambda: actions.all()[0].status is Status.SUCCEEDED)
        assert actions.all()[0].flag is None


@pytest.mark.parametrize(("safe", "status", "sent"), [(False, Status.FAILED, 1), (True, Status.SUCCEEDED, 2)])
async def test_what_certainly_did_not_happen_is_sent_again_only_if_that_is_safe(service, data_dir, safe, status, sent):
    service.next_faults = [Fault.ERROR]
    async with Ledger(data_dir, bots(service.url, safe_to_retry=safe)) as ledger:
        action = await book(answer(ledger), FRIDAY)
    assert (action.status, action.refused, bool(action.flag), len(service.writes)) == (status, False, not safe, sent)


async def test_a_conflict_on_a_retry_does_not_mean_that_the_first_try_failed(server, data_dir):
    server.answers = [(504, {}), (409, {"error": "still running"}), (201, {"id": 3})]
    async with Ledger(data_dir, bots(server.url, lookup=None, safe_to_retry=True)) as ledger:
        assert (await book(answer(ledger), FRIDAY)).record_id == "3"


async def test_a_request_is_not_repeated_behind_the_ledgers_back(service, data_dir):
    # The HTTP library repeats PUT and DELETE by itself when a connection drops.
    cancel = f"{service.url}/bookings/1"  # not by {record_id}, so a repeat is not known to be harmless
    service.next_faults = [None, Fault.LOST_REPLY]
    async with Ledger(data_dir, bots(service.url, lookup=None, cancel=cancel)) as ledger:
        actions = answer(ledger)
        await book(actions, FRIDAY)
        await actions.cancel("book")
        assert (await actions.settled("book")).status is Status.UNKNOWN
    assert methods(service) == ["POST", "DELETE"]


async def test_a_new_correction_overwrites_an_amend_of_unknown_outcome(service, data_dir):
    service.next_faults = [None, Fault.ERROR_AFTER_COMMIT]
    async with Ledger(data_dir, bots(service.url, lookup=None, late_commit_s=0.1)) as ledger:
        actions = answer(ledger)
        await book(actions, FRIDAY)
        assert (await book(actions, SATURDAY)).status is Status.UNKNOWN
        await actions.submit("book", FRIDAY)
        await until(lambda: actions.all()[0].status is Status.SUCCEEDED)
    assert slots(service) == [FRIDAY]


async def test_a_failure_that_the_caller_heard_stays_true_and_an_unheard_one_is_retried(unanswered, data_dir):
    async with Ledger(data_dir, bots(unanswered.url)) as ledger:
        action = await book(answer(ledger), FRIDAY)
        assert (action.status, action.flag) == (Status.FAILED, "the create failed: cannot connect: Connection refused")
    async with Ledger(data_dir, bots(unanswered.url, wait_s=0.1, attempts=50)) as ledger:
        actions = answer(ledger)
        await actions.submit("book", MONDAY)
        [state] = await actions.close()
        assert state["status"] == "not_sent"
        assert "has not got through yet" in state["flag"]
        unanswered.free()
        async with BookingService(":memory:", unanswered.address) as service:
            await until(lambda: all_closed(data_dir))
            assert slots(service) == [MONDAY]
