import asyncio

import pytest

from gateway.server.handoffs import HANDOFF_HEADER, KEPT_S, Handoffs
from tests.records.rig import run
from tests.server.pbx import eventually, node
from tests.support.servers import events, records

BOT = {"transfer": {"allow": ["2XX", "sip:desk@pbx.example"]}}


def transfers(to):
    async def script(bot):
        await bot.send("transcript", text="A person, please.", final=True)
        await bot.send("transfer", to=to)

    return script


async def notifies(pbx, status, cseq=2):
    state = "terminated" if status >= 200 else "active"
    fields = {"Event": "refer", "Subscription_State": state, "Content_Type": "message/sipfrag"}
    await pbx.final("NOTIFY", To=pbx.to, cseq=cseq, body=f"SIP/2.0 {status} Because\r\n", **fields)


@pytest.mark.parametrize("to", ["201", "sip:desk@pbx.example"])
async def test_the_handoff_is_there_under_both_ids_when_the_refer_arrives(tmp_path, pbx, to):
    async with node(tmp_path, transfers(to), BOT) as ours:
        await pbx.calls(ours)
        refer = await pbx.replies("REFER", 202)
        handoff_id = refer.headers.get(HANDOFF_HEADER)
        target = to if "@" in to else f"sip:{to}@{pbx.address}"
        assert refer.headers.get("Refer-To") == f"<{target}?{HANDOFF_HEADER}={handoff_id}>"
        status, handoff = await ours.http(f"/handoffs/{handoff_id}")
        assert (status, handoff) == await ours.http("/handoffs/call-1")
        assert handoff.items() >= {"id": handoff_id, "call_id": "call-1", "caller": "alice", "fields": {}}.items()
        assert [line["text"] for line in handoff["transcript"]] == ["A person, please."]
        await notifies(pbx, 200)
        await pbx.replies("BYE", 200)
        assert (await ours.record())["outcome"] == "transferred"


async def test_a_bye_before_the_report_counts_as_transferred(tmp_path, pbx):
    async with node(tmp_path, transfers("201"), BOT) as ours:
        await pbx.calls(ours)
        await pbx.replies("REFER", 202)
        await pbx.final("BYE", To=pbx.to, cseq=2)
        record = await ours.record()
    assert (record["outcome"], record["transfers"][0]["outcome"]) == ("transferred", "unconfirmed")


async def test_a_bye_before_the_refer_is_accepted_is_the_callers(tmp_path, pbx):
    async with node(tmp_path, transfers("201"), BOT) as ours:
        await pbx.calls(ours)
        await pbx.expect("REFER")
        await pbx.final("BYE", To=pbx.to, cseq=2)
        record = await ours.record()
    assert (record["outcome"], record["transfers"][0]["outcome"]) == ("remote_bye", "abandoned")


@pytest.mark.parametrize(("reports", "outcome"), [((100, 200), "unconfirmed"), ((100, 180, 200), "answered")])
async def test_only_an_answer_that_follows_ringing_is_believed(tmp_path, pbx, reports, outcome):
    async with node(tmp_path, transfers("201"), BOT) as ours:
        await pbx.calls(ours)
        await pbx.replies("REFER", 202)
        for cseq, status in enumerate(reports, 2):
            await notifies(pbx, status, cseq)
        record = await ours.record()
    assert record["transfers"] == [{"to": "201", "mode": "blind", "reason": "bot", "outcome": outcome}]


async def test_the_bot_takes_the_call_back_from_a_busy_person(tmp_path, pbx):
    async with node(tmp_path, transfers("201"), BOT) as ours:
        await pbx.calls(ours)
        await pbx.replies("REFER", 202)
        await notifies(pbx, 486)
        (call,) = ours.gateway.calls
        await eventually(lambda: any(event.name == "transfer_failed" for event in call.timeline))
        await pbx.final("BYE", To=pbx.to, cseq=3)
        record = await ours.record()
    assert record["outcome"] == "remote_bye"
    assert "486" in str(events(record, "transfer_failed"))


async def test_a_field_is_one_plain_line_and_a_missing_one_is_empty(tmp_path):
    async with node(tmp_path) as ours:
        ours.gateway.handoffs.store("a/{b}@c", {"fields": {"name": "Jörg\nMaier", "count": 0, "unset": None}})
        path = "/handoffs/a%2F%7Bb%7D%40c/fields"
        assert await ours.http(f"{path}/name") == (200, "Jörg Maier")
        assert await ours.http(f"{path}/count") == (200, "0")
        for missing in (f"{path}/unset", f"{path}/other", "/handoffs/other/fields/name"):
            assert await ours.http(missing) == (404, "")
        assert (await ours.http("/handoffs/other"))[0] == 404


def test_handoffs_are_bounded_in_age_and_number(monkeypatch):
    monkeypatch.setattr("gateway.server.handoffs.MOST_KEPT", 2)
    now = 0
    handoffs = Handoffs(lambda: now)
    ids = [handoffs.store(call_id, {}) for call_id in "abc"]
    assert [bool(handoffs.find(key)) for key in (*"abc", *ids)] == [False, True, True] * 2
    now = KEPT_S - 1
    again = handoffs.store("b", {})
    now = KEPT_S
    assert handoffs.find("c") is None
    assert handoffs.find("b") == {"id": again}


async def test_an_erased_calls_handoff_is_not_served(tmp_path, pbx):
    async with node(tmp_path, transfers("201"), BOT) as ours:
        await pbx.calls(ours)
        handoff_id = (await pbx.replies("REFER", 202)).headers.get(HANDOFF_HEADER)
        await notifies(pbx, 200)
        await eventually(lambda: records(tmp_path))
        assert (await ours.http(f"/handoffs/{handoff_id}"))[0] == 200
        await asyncio.to_thread(run, "erase", "--data-dir", tmp_path, "--caller", "alice", "--yes")
        assert [(await ours.http(f"/handoffs/{key}"))[0] for key in (handoff_id, "call-1")] == [404, 404]
