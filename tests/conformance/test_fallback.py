"""A second backend takes over: real SIP, RTP and WebSockets, with tones for speech."""

import asyncio
import inspect
import json
from contextlib import AsyncExitStack, asynccontextmanager

import pytest
from aiohttp import web

from gateway.backends.base import Backend
from gateway.backends.fallback import Fallback
from gateway.config import Config
from gateway.errors import GatewayError
from gateway.server.gateway import Gateway
from gateway.speech import Transcript
from tests.conformance.peers import OLD, SECRET, Peer, Speech, discover
from tests.conformance.peers.scripted import DialogPeer
from tests.conformance.peers.stream import StreamPeer
from tests.conformance.scenarios import APOLOGY_S, OBJECTION, Scene
from tests.support.servers import ANY_PORT, call, events, records, wav
from tests.support.sounds import tone
from tests.support.virtual import APOLOGY_HZ
from tests.support.waiting import until

NOTICE_HZ, GREETING_HZ = 1200, 600
pytestmark = pytest.mark.usefixtures("no_stalls")
KINDS = [pytest.param(kind, id=kind.name, marks=[pytest.mark.slow] * kind.slow) for kind in discover()]


class Voice:
    async def synthesize(self, text, rate):
        return tone(NOTICE_HZ, 0.5).at_rate(rate) if "start again" in text else Speech.of(text).audio(rate)


class Ears:
    async def transcribe(self, audio, *, urgent=False):
        return Transcript("Saturday morning", 1, 0)


def engine(kind, **options):
    return {"type": "python", "class": f"{__name__}:{kind.__name__}", "options": options}


@asynccontextmanager
async def scene_with(folder, first, second, **settings):
    """A backend is a peer, or its settings."""
    async with AsyncExitStack() as stack:
        bot = {"apology": wav(folder, "apology", tone(APOLOGY_HZ, APOLOGY_S)), "asr": engine(Ears)}
        for key, peer in (("backend", first), ("fallback_backend", second)):
            if isinstance(peer, Peer):
                await stack.enter_async_context(peer.stack)
            own = await peer.start() if isinstance(peer, Peer) else {"backend": peer}
            bot[key] = own.pop("backend")
            bot |= own
        bots = {"bot": bot | {"tts": engine(Voice)} | settings}
        config = Config.model_validate({"sip": ANY_PORT, "http": ANY_PORT, "data_dir": folder, "bots": bots})
        gateway = await stack.enter_async_context(Gateway(config))
        async with asyncio.timeout(60), call(gateway) as phone:
            peer = next(peer for peer in (first, second, Peer()) if isinstance(peer, Peer))
            yield Scene(phone, peer, *await until(lambda: set(gateway.calls)))
    assert not [peer.errors for peer in (first, second) if isinstance(peer, Peer) and peer.errors]
    assert SECRET not in json.dumps(records(folder))


async def second_answers(scene, second):
    scene.peer = second
    await scene.new_reply(await scene.ask())
    assert scene.phone.connected
    (replaced,) = scene.events("backend_replaced")
    return replaced["cause"]


def test_no_callback_of_a_backend_is_lost_on_the_way():
    wanted = {name for name, _ in inspect.getmembers(Backend, inspect.isfunction)}
    assert wanted <= vars(Fallback).keys()


# Those with a voice's vendor refuse the voice's key, and these scenes have a voice of their own.
@pytest.mark.parametrize("kind", [k for k in KINDS if k.values[0].has_key and not hasattr(k.values[0], "vendor")])
async def test_a_backend_that_cannot_connect_is_replaced_before_the_caller_notices(tmp_path, kind):
    first, second = kind(), StreamPeer()
    first.refusing = True
    async with scene_with(tmp_path, first, second) as scene:
        assert "key" in (await second_answers(scene, second)).lower()
    assert scene.seconds(NOTICE_HZ) == 0


@pytest.mark.slow
async def test_the_fallback_is_not_contacted_while_all_is_well(tmp_path):
    first, second = StreamPeer(), StreamPeer()
    async with scene_with(tmp_path, first, second) as scene:
        await scene.new_reply(await scene.ask())
    assert not scene.events("backend_replaced")
    assert not hasattr(second, "_socket")


@pytest.mark.parametrize("kind", KINDS)
async def test_any_backend_can_take_over_in_mid_reply_and_does_not_wait_for_the_greeting(tmp_path, kind):
    first, second = StreamPeer(), kind()
    greeting = wav(tmp_path, "greeting", tone(GREETING_HZ, 0.2)) | {"text": "Hello."}
    async with scene_with(tmp_path, first, second, greeting=greeting) as scene:
        await until(lambda: scene.events("reply_ended"))
        await scene.long_reply()
        await first.fail()
        await scene.hears(NOTICE_HZ, 0.5)
        assert scene.seconds(OLD) < 5
        assert "lost" in await second_answers(scene, second)
    assert scene.seconds(GREETING_HZ) <= 0.24


@pytest.mark.slow
@pytest.mark.parametrize("verdict_first", [True, False])
async def test_the_id_of_an_interrupted_reply_can_be_used_again(tmp_path, verdict_first):
    first, second = StreamPeer(), DialogPeer()  # both begin with r1
    async with scene_with(tmp_path, first, second) as scene:
        await scene.long_reply()
        speaking = asyncio.ensure_future(scene.say(OBJECTION))
        await until(lambda: scene.events("interrupted" if verdict_first else "speech_suspected"))
        await first.fail()
        await speaking
        await scene.new_reply(await second.answer())  # the turn that spanned the failure


@pytest.mark.slow
@pytest.mark.parametrize("kind", [StreamPeer, DialogPeer])
async def test_a_backend_that_hangs_is_replaced(tmp_path, kind):
    first, second = kind(), StreamPeer()
    async with scene_with(tmp_path, first, second, response_timeout_s=2) as scene:
        await scene.ask()
        await scene.hears(NOTICE_HZ, 0.5)
        assert "response_timeout_s" in await second_answers(scene, second)


@pytest.mark.slow
async def test_so_is_one_that_is_still_connecting_when_the_caller_has_spoken(tmp_path):
    async def dawdle(request):
        await asyncio.sleep(60)

    host, second = Peer(), StreamPeer()
    async with host.stack:
        first = {"type": "stream", "url": f"ws://{await host.serve([web.get('/', dawdle)])}/", "timeout_s": 60}
        async with scene_with(tmp_path, first, second, ring_s=0, response_timeout_s=2) as scene:
            await scene.take_turn()
            await scene.hears(NOTICE_HZ, 0.5)
            assert "response_timeout_s" in await second_answers(scene, second)


@pytest.mark.slow
@pytest.mark.parametrize("in_mid_call", [False, True])
async def test_when_both_fail_the_apology_names_both_causes(tmp_path, in_mid_call):
    first, second = StreamPeer(), StreamPeer()
    first.refusing, second.refusing = not in_mid_call, True
    async with scene_with(tmp_path, first, second) as scene:
        if in_mid_call:
            await scene.long_reply()
            await first.fail()
        before, after = (await scene.apology()).split("; then the fallback failed")
    assert ("lost" if in_mid_call else "401") in before
    assert "401" in after
    assert scene.seconds(NOTICE_HZ) == 0


@pytest.mark.slow
async def test_a_fallback_that_hangs_too_ends_in_the_apology(tmp_path):
    async with scene_with(tmp_path, StreamPeer(), StreamPeer(), response_timeout_s=1) as scene:
        await scene.take_turn()
        await scene.hears(NOTICE_HZ, 0.5)
        await scene.take_turn()
        assert "response_timeout_s" in await scene.apology()


class Books:
    def __init__(self, day: str, then: str, listens: bool = False):
        self._day, self._then, self._listens = day, then, listens

    async def run(self, call):
        if self._listens:
            await call.listen()  # until it has dealt with these words, nothing is sent
        call.fields[self._then] = self._day
        await call.actions.submit("book", {"day": self._day})
        if not self._listens:
            await call.actions.settled("book")
        if self._then == "crash":
            raise KeyError("oops")
        if self._then == "fail":
            raise GatewayError("the dialog gave up")


class Idles:
    async def run(self, call):
        await call.listen(0.5)


@asynccontextmanager
async def booking_service():
    received, host = [], Peer()

    async def note(request):
        received.append((request.method, await request.json()))
        return web.json_response({"id": "7"})

    async with host.stack:
        url = f"http://{await host.serve([web.route('*', '/{path:.*}', note)])}"
        create = {"method": "POST", "url": url, "body": {"day": "{day}"}}
        amend = {"method": "PUT", "url": url + "/{record_id}", "body": {"day": "{day}"}}
        yield {"book": {"create": create, "amend": amend, "record_id": "id"}}, received


async def test_the_fallback_corrects_the_first_ones_record_and_the_call_lists_it_once(tmp_path):
    first = {"dialog": engine(Books, day="Friday", then="crash")}
    second = {"dialog": engine(Books, day="Sunday", then="leave")}
    async with booking_service() as (actions, received), scene_with(tmp_path, first, second, actions=actions) as scene:
        await until(lambda: not scene.phone.connected)
    (record,) = records(tmp_path)
    assert received == [("POST", {"day": "Friday"}), ("PUT", {"day": "Sunday"})]
    assert [(action["status"], action["committed"]) for action in record["actions"]] == [
        ("succeeded", {"day": "Sunday"})
    ]
    assert record["fields"] == {"crash": "Friday", "leave": "Sunday"}
    assert "oops" in events(record, "backend_replaced")[0]["cause"]


async def test_a_stream_fallback_leaves_the_first_ones_actions_in_the_record(tmp_path):
    first, second = {"dialog": engine(Books, day="Friday", then="fail")}, StreamPeer()
    async with booking_service() as (actions, _), scene_with(tmp_path, first, second, actions=actions) as scene:
        await until(lambda: scene.events("backend_connected"))
    assert [action["status"] for action in records(tmp_path)[0]["actions"]] == ["succeeded"]


@pytest.mark.slow
async def test_an_action_that_was_held_back_is_not_sent_by_the_fallback(tmp_path):
    first, second = {"dialog": engine(Books, day="Friday", then="fail", listens=True)}, {"dialog": engine(Idles)}
    async with booking_service() as (actions, received), scene_with(tmp_path, first, second, actions=actions) as scene:
        await scene.take_turn()
        await until(lambda: not scene.phone.connected)
    assert received == []
    assert [action["status"] for action in records(tmp_path)[0]["actions"]] == ["cancelled"]
    assert scene.events("action_withdrawn") == [{"action": "book"}]
