import pytest

from gateway.records import indexer
from tests.records.rig import ADA, BOB, NOON, action, file_call, ledger, run, talk
from tests.server.pbx import node
from tests.support.servers import ANY_PORT, call

ASK = "What day suits you?"


async def test_calls_are_searched_in_pages_and_erasure_shows_at_once(tmp_path):
    for number in range(3):
        file_call(tmp_path, f"ada-{number}", ADA, NOON + number, **talk(ASK, "> A refund, please"))
    file_call(tmp_path, "bob", BOB, **talk(ASK))
    async with node(tmp_path) as ours:
        _, first = await ours.http("/calls?caller=%2B4930123456&words=refund&limit=2&bot=&flag=")
        _, second = await ours.http(f"/calls?words=refund&limit=2&after={first['next']}")
        assert [each["call_id"] for each in first["calls"] + second["calls"]] == ["ada-2", "ada-1", "ada-0"]
        assert (first["total"], first["complete"], second["next"]) == (3, True, None)
        assert first["calls"][0]["quote"] == {"speaker": "caller", "text": "A refund, please"}
        assert (await ours.http("/calls/ada-0"))[1]["question"] == ASK
        assert (await ours.http("/stats/questions.csv"))[1].splitlines()[1] == f"desk,{ASK},{ASK},4,0"

        assert run("erase", "--data-dir", tmp_path, "--caller", ADA, "--yes").exit_code == 0
        assert (await ours.http("/calls/ada-0"))[0] == 404
        assert (await ours.http("/calls/bob"))[1]["caller"] == BOB
        assert (await ours.http("/stats"))[1]["total"]["calls"] == 1


async def test_a_call_is_found_as_soon_as_it_has_ended_and_not_as_unfinished_before(tmp_path):
    async with node(tmp_path, bot={"record_audio": True, "response_timeout_s": None}) as ours:
        async with call(ours.gateway) as phone:
            await phone.until(lambda: any(tmp_path.glob("recordings/*/*")), 5)
            await phone.wait(0.2)
            assert (await ours.http("/calls"))[1]["calls"] == []
            assert (await ours.http("/stats"))[1]["total"]["calls"] == 0
            assert "unfinished" in run("list", "--data-dir", tmp_path).stdout
        await ours.gateway.board.idle()
        [found] = (await ours.http("/calls"))[1]["calls"]
        assert (found["result"], found["outcome"], found["flags"]) == ("abandoned", "remote_bye", ["recorded"])
        assert (await ours.record(phone.session.call_id))["result"] == "abandoned"


async def test_while_the_index_is_behind_a_search_says_so_and_a_record_is_still_served(tmp_path, monkeypatch):
    monkeypatch.setattr(indexer, "PATIENCE_S", 0)
    for number in range(1000):
        file_call(tmp_path, str(number))
    async with node(tmp_path) as ours:
        assert not (await ours.http("/calls"))[1]["complete"]
        assert (await ours.http("/stats/days.csv"))[0] == 503
        assert (await ours.http("/calls/999"))[1]["call_id"] == "999"


@pytest.mark.parametrize("path", ["/calls?limit=0", "/calls?after=x", "/calls?callr=1", "/stats?since=yesterday"])
async def test_a_bad_parameter_is_named(tmp_path, path):
    async with node(tmp_path) as ours:
        status, body = await ours.http(path)
    assert (status, body["error"].partition(":")[0]) == (400, path.partition("?")[2].partition("=")[0])


async def test_an_action_is_marked_once_and_only_with_the_token(tmp_path):
    with ledger(tmp_path) as database:
        flagged, fine = action(database, "flagged", flagged=True), action(database, "fine")
    token = {"headers": {"Authorization": "Bearer sesame-sesame"}}
    async with node(tmp_path, http=ANY_PORT | {"token": "sesame-sesame"}) as ours:
        assert {(await ours.http(path))[0] for path in ("/calls", "/stats", "/stats/days.csv", "/actions")} == {401}
        assert (await ours.http(f"/actions/{flagged.id}/done", {}))[0] == 401
        assert [each["id"] for each in (await ours.http("/actions", **token))[1]["actions"]] == [flagged.id]
        marked = [(await ours.http(f"/actions/{each.id}/done", {}, **token))[0] for each in (fine, flagged, flagged)]
        assert marked == [404, 204, 404]
