"""All scenarios of a backend run at once on one gateway. ONLY=word picks those with that word in their name."""

import asyncio
import os
from contextlib import AsyncExitStack
from tempfile import mkdtemp

import pytest
from structlog.testing import capture_logs

from gateway.bench.phone import DialOptions, dial
from gateway.config import Config
from gateway.server.gateway import Gateway
from gateway.sip import Uri
from tests.conformance.peers import SECRET, discover
from tests.conformance.scenarios import APOLOGY_S, CALLER, SCENARIOS, Scene
from tests.support.servers import ANY_PORT, wav
from tests.support.sounds import tone
from tests.support.virtual import APOLOGY_HZ
from tests.support.waiting import until

LIMIT_S = 45
ROUNDS = 3
PEERS = [pytest.param(kind, id=kind.name, marks=[pytest.mark.slow] * kind.slow) for kind in discover()]


@pytest.mark.timeout(600)
@pytest.mark.usefixtures("no_stalls")
@pytest.mark.parametrize("kind", PEERS)
async def test_the_backend_conforms(kind, tmp_path):
    """A stall of this process cuts a hole into the caller's speech, so a call that fails beside one is made again."""
    fitting = [play for play in SCENARIOS if play.needs is None or getattr(kind, play.needs)]
    plays = [play for play in fitting if os.environ.get("ONLY", "") in play.__name__]
    for _ in range(ROUNDS):
        with capture_logs() as log:
            failures = await play_all(kind, plays, tmp_path, mkdtemp(dir=tmp_path))
        assert SECRET not in str(log)
        assert not [line for line in log if line["log_level"] in ("error", "exception")]
        stalls_ms = sorted({line["skipped_ms"] for line in log if line["event"] == "clock_stalled"})
        print(f"{len(failures)} of {len(plays)} failed; stalls in ms: {stalls_ms}")
        if not (plays := list(failures)) or not stalls_ms:
            break
    if failures:
        raise BaseExceptionGroup(f"{kind.name} does not conform", [each for its in failures.values() for each in its])


async def play_all(kind, plays, folder, data_dir):
    """Returns the errors of each scenario that has any."""
    chosen = {str(77001 + index): play for index, play in enumerate(plays)}
    peers, bots, calls = {number: kind() for number in chosen}, {}, {}
    usual = {"apology": wav(folder, "apology", tone(APOLOGY_HZ, APOLOGY_S)), "response_timeout_s": LIMIT_S}

    async def place(number):
        async with asyncio.timeout(LIMIT_S):
            target = Uri.parse(f"sip:{number}@{gateway.sip_address}")
            async with dial(target, options=DialOptions(user=CALLER)) as phone:
                await chosen[number](Scene(phone, peers[number], await until(lambda: calls.get(number))))

    async with AsyncExitStack() as stack:
        for number, peer in peers.items():
            await stack.enter_async_context(peer.stack)
            peer.refusing = chosen[number].refusing
            bots[number] = usual | await peer.start() | chosen[number].settings
        settings = {"sip": ANY_PORT, "http": ANY_PORT, "data_dir": data_dir, "speech": {"max_calls": "off"}}
        async with Gateway(Config.model_validate(settings | {"bots": bots})) as gateway:
            gateway.call_listeners.append(lambda call: calls.update({call.info.bot: call}))
            outcomes = await asyncio.gather(*map(place, chosen), return_exceptions=True)

    failures = {}
    for (number, play), outcome in zip(chosen.items(), outcomes, strict=True):
        events = calls[number].timeline if number in calls else ()
        trace = "".join(f"\n{event.at:7.2f} {event.name} {event.details}" for event in events)
        assert SECRET not in trace
        for error in filter(None, [outcome, *peers[number].errors]):
            error.add_note(f"in {play.__name__}:{trace}")
            failures.setdefault(play, []).append(error)
    return failures
