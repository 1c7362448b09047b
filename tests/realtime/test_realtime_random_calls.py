"""Whatever happens in whatever order, the protocol is kept, the last words are answered, and one record holds them."""

import asyncio
import random

import pytest

from tests.conformance.peers import NEW, OLD, Speech
from tests.realtime.booking import FRIDAY, SATURDAY, booked
from tests.support.sounds import caller_says
from tests.support.waiting import until

SOUNDS = ("Please make it Saturday morning instead.", "Yeah.")


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 1, 8, 15])
async def test_a_disorderly_call_ends_well(connect, peer, service, seed):
    for text in SOUNDS:
        caller_says(text)
    dice, last_words = random.Random(seed), asyncio.Event()
    call = await connect(
        backend={"max_recoveries": 10, "max_tool_rounds": 50, "speaks_first": True},
        barge_in={"mode": dice.choice(["adaptive", "adaptive", "classic", "off"])},
    )

    async def model():
        while True:
            answer, session = await peer.answer(), len(peer.sessions)
            if last_words.is_set() and "exact: 99" in peer.told():
                if call.backend.so_far()["fields"] == {"booking": SATURDAY}:
                    await answer.send(Speech(NEW, 0.5))
                    await answer.end()
                else:
                    await answer.call("submit_booking", **SATURDAY)
                continue
            await call.wait(dice.choice([0, 0.3, 1]))
            if session == len(peer.sessions) and answer is peer.latest:
                await answer.send(Speech(OLD, dice.choice([0.5, 3])))
            await call.wait(dice.choice([0, 1]))
            if session == len(peer.sessions) and answer is peer.latest:
                await (answer.call("submit_booking", **FRIDAY) if dice.random() < 0.3 else answer.end())

    async def caller():
        for _ in range(12):
            match dice.choice(["speak", "speak", "speak", "key", "hold", "drop"]):
                case "speak":
                    await call.wait(call.begin_saying(dice.choice(SOUNDS)))
                case "key":
                    call.line.key_pressed(dice.choice("1#"))
                case "hold":
                    call.line.caller_away(True)
                    await call.wait(0.5)
                    call.line.caller_away(False)
                case "drop":
                    peer.drop()
            await call.wait(dice.choice([0, 0.3, 0.7, 2]))
        await until(lambda: peer.request.transport)
        await call.wait(6)
        last_words.set()
        for key in "99#":
            call.line.key_pressed(key)
        await until(lambda: call.seconds(NEW) and booked(service) == [SATURDAY])

    tasks = [asyncio.create_task(model()), asyncio.create_task(caller())]
    done, _ = await asyncio.wait([*tasks, call.running], return_when=asyncio.FIRST_COMPLETED, timeout=100)
    for task in tasks:
        task.cancel()
    assert [task.result() for task in done] == [None], "\n".join(map(str, call.timeline))
    assert booked(service) == [SATURDAY]
    assert not call.events("bad_message")
