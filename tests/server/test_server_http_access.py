import asyncio
from base64 import b64encode
from datetime import date

from gateway.records.journal import read_records
from tests.server.pbx import node
from tests.support.servers import ANY_PORT

TOKEN = "sesame-sesame"


async def test_the_token_guards_all_but_readyz(tmp_path):
    async with node(tmp_path, http=ANY_PORT | {"token": TOKEN}) as ours:
        assert await ours.http("/readyz") == (200, "ready\n")
        assert (await ours.http("/calls", {}))[0] == 401
        for path in ("/calls/1", "/handoffs/1", "/handoffs/1/fields/day"):
            for wrong in ("", TOKEN, "Bearer ", f"Bearer {TOKEN}x", "Bearer ü", "Basic !", "Basic ü"):
                assert (await ours.http(path, headers={"Authorization": wrong}))[0] == 401
            for right in (f"bearer {TOKEN}", f"Basic {b64encode(f'pbx:{TOKEN}'.encode()).decode()}"):
                assert (await ours.http(path, headers={"Authorization": right, "Host": "gateway.example"}))[0] == 404


async def test_without_a_token_a_web_page_gets_nowhere(tmp_path):
    async with node(tmp_path) as ours:
        assert (await ours.http("/calls", data='{"to": "1"}', headers={"Content-Type": "text/plain"}))[0] == 415
        for host in ("page.example:8080", "127.0.0.1.page.example", "localhost:x"):
            assert (await ours.http("/calls/1", headers={"Host": host}))[0] == 403
        for host in ("localhost:8080", "[::1]:8080", "127.0.0.1"):
            assert (await ours.http("/calls/1", headers={"Host": host}))[0] == 404


async def test_a_malformed_request_does_not_log_its_token(tmp_path, caplog):
    async with node(tmp_path, http=ANY_PORT | {"token": TOKEN}) as ours:
        reader, writer = await asyncio.open_connection(*ours.gateway.http_address)
        writer.write(f"GET / HTTP/1.1\r\nAuthorization: Bearer {TOKEN}\x01\r\n\r\n".encode())
        assert b" 400 " in await reader.readline()
        writer.close()
    assert TOKEN not in caplog.text


async def test_a_record_is_served_whatever_a_class_has_put_on_its_timeline(tmp_path):
    async with node(tmp_path) as ours:
        await ours.gateway.records.save({"call_id": "odd", "started_at": 1, "timeline": [{"day": date(2027, 1, 5)}]})
        assert await ours.http("/calls/odd") == (200, next(read_records(ours.gateway.config.data_dir)))
