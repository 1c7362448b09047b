"""Retries and back-pressure, against a real WebSocket server."""

import asyncio

import pytest
from structlog.testing import capture_logs

from gateway.backends.base import CallInfo
from gateway.backends.stream import Stream
from gateway.config.schema import StreamBackend
from gateway.link import Link, LinkError, WebClient
from gateway.link.socket import BACKLOG_BYTES
from tests.conformance.handshake_server import handshake_server, refusal
from tests.conformance.peers import SECRET


@pytest.fixture
async def web():
    yield (client := WebClient())
    await client.close()


async def connect(server, web, **settings):
    """Returns the failure, if any, and the causes of the retries."""
    stream = Stream(StreamBackend(type="stream", url=server.url, **settings), CallInfo("id", "bot", "caller"), web)
    failure = None
    with capture_logs() as log:
        try:
            await stream.connect()
        except LinkError as error:
            failure = str(error)
        await stream.close()
    assert SECRET not in f"{failure} {log}"
    return failure, [line["cause"] for line in log if line["event"] == "backend_retry"]


@pytest.mark.parametrize("status", [408, 429, 500, 503])
async def test_a_passing_failure_is_tried_again(web, status):
    async with handshake_server(refusal(status)) as server:
        failure, (cause,) = await connect(server, web)
    assert (failure, len(server.tries)) == (None, 2)
    assert f"HTTP {status}" in cause


async def test_retries_are_bounded(web):
    async with handshake_server(*(refusal(503) for _ in range(9))) as server:
        failure, retries = await connect(server, web, attempts=3)
    assert (len(server.tries), len(retries)) == (3, 2)
    assert "HTTP 503" in failure


@pytest.mark.parametrize(
    ("status", "retry_after", "cause"),
    [(401, None, "key was refused"), (403, None, "key was refused"), (404, None, "404"), (429, "30", "rate limit")],
)
async def test_what_will_not_pass_in_time_is_not_tried_again(web, status, retry_after, cause):
    async with handshake_server(refusal(status, retry_after)) as server:
        failure, _ = await connect(server, web, attempts=5)
    assert len(server.tries) == 1
    assert cause in failure


@pytest.mark.parametrize(("retry_after", "least_s"), [("1", 0.99), ("soon", 0), ("-5", 0)])
async def test_a_short_retry_after_is_waited_for(web, retry_after, least_s):
    async with handshake_server(refusal(429, retry_after)) as server:
        failure, _ = await connect(server, web)
    assert failure is None
    assert server.tries[1] - server.tries[0] >= least_s


async def test_a_handshake_that_gets_no_answer_times_out(web):
    async with handshake_server(is_open=False) as server:
        failure, retries = await connect(server, web, timeout_s=0.1)
    assert "no answer in 0.1 s" in failure
    assert len(retries) == 1


async def test_a_peer_that_stops_reading_fails_instead_of_growing_the_queue(web):
    async with handshake_server() as server:
        server.reads, link = False, Link(web, "the bot")
        await link.open(server.url, {}, 60)
        receiving, message, sent = asyncio.ensure_future(link.receive()), "x" * 4000, 0
        while not receiving.done():
            for _ in range(100):
                link.send(message)
            sent += 100
            assert sent * len(message) < 10 * BACKLOG_BYTES
            await asyncio.sleep(0)
        with pytest.raises(LinkError, match="the bot has stopped reading"):
            await receiving
        await asyncio.wait([closing := asyncio.create_task(link.close())])
        assert not closing.cancelled()
