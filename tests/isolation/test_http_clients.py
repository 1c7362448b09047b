"""What a client of the HTTP port can and cannot cost."""

import asyncio
import gzip
import json
import resource
import tracemalloc
from contextlib import asynccontextmanager

import pytest
from prometheus_client import CollectorRegistry, Histogram, generate_latest

from gateway.config import Config
from gateway.server import descriptors
from gateway.server.http import failure
from gateway.server.metrics import exposition
from gateway.server.metrics.calls import CallMetrics
from tests.isolation.turns import steps_of
from tests.server.pbx import eventually, node
from tests.support.servers import ANY_PORT

TOKEN = "sesame-sesame"
GUARDED = ANY_PORT | {"token": TOKEN}
BEARER = {"Authorization": f"Bearer {TOKEN}"}
PACKED = {"Content-Type": "application/json", "Content-Encoding": "gzip"}
PROBE = b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"
POST = b"POST /calls HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: 2\r\n\r\n"


@asynccontextmanager
async def connections(ours, count=1):
    opened = [await asyncio.open_connection(*ours.gateway.http_address) for _ in range(count)]
    try:
        async with asyncio.timeout(10):
            yield opened
    finally:
        for _, writer in opened:
            writer.close()


@pytest.mark.parametrize(("login", "status"), [({}, 401), (BEARER, 413)])
async def test_a_small_body_that_unpacks_to_a_huge_one_is_refused_unpacked(tmp_path, login, status):
    body = gzip.compress(bytes(30_000_000))
    async with node(tmp_path, http=GUARDED) as ours:
        tracemalloc.start()
        try:
            assert (await ours.http("/calls", data=body, headers=PACKED | login))[0] == status
            assert tracemalloc.get_traced_memory()[1] < 3_000_000
        finally:
            tracemalloc.stop()


async def test_a_packed_body_of_a_legal_size_is_read(tmp_path):
    async with node(tmp_path, http=GUARDED) as ours:
        headers = PACKED | BEARER
        status, answer = await ours.http("/calls", data=gzip.compress(b'{"to": "1", "bot": "bot"}'), headers=headers)
        assert (status, "outbound.allow" in answer["error"]) == (403, True)
        status, answer = await ours.http("/calls", data=b"{}", headers=headers)
        assert (status, answer["error"]) == (400, "the body is not gzip, as Content-Encoding says")
        assert (await ours.http("/calls", data=b"{}", headers=headers | {"Content-Encoding": "br"}))[0] == 415


async def test_a_stranger_is_refused_before_the_body_has_come(tmp_path):
    async with node(tmp_path, http=GUARDED) as ours, connections(ours) as [(reader, writer)]:
        writer.write(POST)
        assert b" 401 " in await reader.readline()


async def test_a_body_that_never_comes_is_given_up(tmp_path, monkeypatch):
    monkeypatch.setattr("gateway.server.http.BODY_S", 0.05)
    async with node(tmp_path) as ours, connections(ours) as [(reader, writer)]:
        writer.write(POST)
        assert b" 408 " in await reader.readline()


async def test_idle_connections_make_room_and_calls_are_taken(tmp_path, pbx):
    async with node(tmp_path, http=ANY_PORT | {"connections": 8}) as ours, connections(ours, 100) as idle:
        assert await ours.http("/readyz") == (200, "ready\n")
        await eventually(lambda: [reader.at_eof() for reader, _ in idle] == [True] * 93 + [False] * 7)
        assert (await pbx.calls(ours)).status == 200


async def test_a_request_that_is_being_answered_keeps_its_connection(tmp_path):
    async with node(tmp_path, http=ANY_PORT | {"connections": 4}) as ours, connections(ours) as [(reader, writer)]:
        writer.write(POST)
        await ours.http("/readyz")
        async with connections(ours, 20) as idle:
            await idle[10][0].read()
            writer.write(b"{}")
            assert b" 400 " in await reader.readline()


@pytest.mark.parametrize("sent", [b"", PROBE[:20], PROBE])
async def test_an_idle_connection_is_closed(tmp_path, monkeypatch, sent):
    monkeypatch.setattr("gateway.server.http.IDLE_S", 0.2)
    async with node(tmp_path) as ours, connections(ours) as [(reader, writer)]:
        writer.write(sent)
        assert (await reader.read()).endswith(b"healthy\n") == (sent == PROBE)


@pytest.mark.parametrize(("limit", "expected"), [(100_000, 512), (1024, 80), (500, 16)])
def test_http_leaves_the_calls_their_descriptors(monkeypatch, limit, expected):
    monkeypatch.setattr(resource, "getrlimit", lambda _: (limit, limit))
    assert descriptors.for_http(Config.model_validate({"bots": {"bot": {}}, "max_calls": 200})) == expected


async def test_a_probe_that_shuts_its_side_at_once_is_answered(tmp_path):
    async with node(tmp_path) as ours, connections(ours, 10) as probes:
        for _, writer in probes:
            writer.write(PROBE)
            writer.write_eof()  # as netcat does
        assert [(await reader.read()).endswith(b"healthy\n") for reader, _ in probes] == [True] * 10


async def test_requests_in_a_row_are_all_answered_but_one_at_a_time(tmp_path, monkeypatch):
    answered = []
    monkeypatch.setattr("gateway.server.admission.Admission.fault", property(lambda _: answered.append(1)))
    async with node(tmp_path) as ours, connections(ours) as [(reader, writer)]:
        with steps_of(answered.__len__) as steps:
            writer.write(PROBE * 200)
            for _ in range(200):
                await reader.readuntil(b"healthy\n")
    assert set(steps) == {1}


def test_the_metrics_of_500_bots_are_written_in_small_pieces():
    CallMetrics(registry := CollectorRegistry()).expect(f"bot{number}" for number in range(500))
    pieces = list(exposition.in_pieces(registry))
    assert max(piece.count(b"\n") for piece in pieces) < 300
    assert max(len(family.samples) for family in registry.collect()) <= 1500
    assert len(lines := b"".join(pieces).splitlines()) == len(set(lines))


@pytest.mark.parametrize("bots", [0, 1, 100])
def test_a_histogram_in_parts_reads_as_the_librarys_own(bots):
    ours, theirs, buckets = CollectorRegistry(), CollectorRegistry(), (0.5, 1, 20)
    for histogram in (
        exposition.HistogramByBot("wait", "A wait.", buckets, ours),
        Histogram("wait", "A wait.", ["bot"], buckets=buckets, registry=theirs),
    ):
        for number in range(bots):
            histogram.labels(f"bot{number}").observe(number / 2)
    assert b"".join(exposition.in_pieces(ours)) == generate_latest(theirs)


async def test_a_long_answer_does_not_wait_behind_strangers(tmp_path, monkeypatch):
    written = []
    monkeypatch.setattr(exposition, "generate_latest", lambda part: written.append(1) or generate_latest(part))
    async with node(tmp_path, http=GUARDED) as ours, connections(ours, 50) as strangers:
        refused = []
        monkeypatch.setattr(
            "gateway.server.http.failure", lambda *given: refused.append(len(written)) or failure(*given)
        )
        for _, writer in strangers:
            writer.write(PROBE.replace(b"healthz", b"metrics") * 200)
        assert (await ours.http("/metrics", headers=BEARER))[0] == 200
    assert sum(0 < pieces < len(written) for pieces in refused) < 10 * len(written)


async def test_the_loop_turns_between_the_pieces_of_a_scrape_which_scrapers_share(tmp_path, monkeypatch):
    written = []
    monkeypatch.setattr(exposition, "generate_latest", lambda part: written.append(1) or generate_latest(part))
    async with node(tmp_path) as ours:
        with steps_of(written.__len__) as steps:
            answers = await asyncio.gather(*(ours.http("/metrics") for _ in range(3)))
    assert set(steps) == {1}
    assert all('gateway_calls_active{bot="bot"} 0' in text for _, text in answers)
    assert len(written) < 2 * answers[0][1].count("# TYPE")


async def test_a_long_record_is_served_whole_and_in_pieces(tmp_path):
    class Counted:
        times = 0

        def __str__(self):
            Counted.times += 1
            return "text " * 10

    record = {"call_id": "long", "started_at": 1, "media": {}, "actions": [], "transcript": [Counted()] * 2001}
    async with node(tmp_path) as ours:
        await ours.gateway.records.save(record)
        with steps_of(lambda: Counted.times) as steps:
            answer = await ours.http("/calls/long")
    assert answer == (200, json.loads(json.dumps(record, default=str)))
    assert max(steps) <= 250
