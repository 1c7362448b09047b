"""Servers that send no more than the SDKs' types demand, or that spell it in another way which they allow."""

import json

import pytest
from google.genai import types

from gateway.errors import GatewayError
from tests.conformance.peers import NEW, Speech
from tests.conformance.peers.gemini_live import GeminiLivePeer
from tests.conformance.peers.openai_realtime import OpenAiRealtimePeer
from tests.realtime.booking import FRIDAY, booked
from tests.support.waiting import until


class SparseOpenAi(OpenAiRealtimePeer):
    events = fields = ()  # that it leaves out; the fields are a response's

    async def send(self, type, **body):
        if "response" in body:
            body["response"] = {key: value for key, value in body["response"].items() if key not in self.fields}
        if type not in self.events:
            await super().send(type, **body)


class DumpingGemini(GeminiLivePeer):
    options = None

    async def send(self, **message):
        await self.write(
            types.LiveServerMessage.model_validate_json(json.dumps(message)).model_dump_json(**self.options)
        )


class TestOpenAi:
    @pytest.fixture
    def peer(self, monkeypatch):
        monkeypatch.setattr("gateway.backends.realtime.session.CONFIRMATION_S", 0.05)
        return SparseOpenAi()

    @pytest.mark.parametrize(
        ("events", "fields"),
        [
            (["session.updated", "input_audio_buffer.committed", "response.created"], []),
            (["response.output_item.added"], ["id", "status"]),
            (["response.function_call_arguments.done"], ["output"]),
        ],
    )
    async def test_a_booking_needs_no_optional_event_or_field(self, connect, peer, service, events, fields):
        peer.events, peer.fields = events, fields
        call = await connect()
        await (wish := await call.ask(transcript="Friday, please.")).call("submit_booking", **FRIDAY)
        assert (await wish.result())["status"] == "succeeded"
        await call.reply(await peer.answer(), Speech(NEW, 0.5))
        assert booked(service) == [FRIDAY]
        assert [event["text"] for event in call.events("transcript")] == ["Friday, please."]
        assert not call.events("bad_message")

    async def test_a_call_that_is_listed_without_its_item_id_is_one_call(self, connect, peer):
        call = await connect()
        wish = await call.ask()
        end, wish.end = wish.end, lambda: until(lambda: True)
        await wish.call("query_slots", day=FRIDAY["day"])
        del wish.output[0]["id"]
        await end()
        await peer.answer()
        assert len(call.events("query_answered")) == 1

    async def test_a_set_up_that_is_refused_late_fails_the_backend(self, connect, peer):
        peer.events = ["session.updated"]
        call = await connect()
        await peer.error("unknown_parameter", await until(lambda: peer.received and peer.received[0]))
        with pytest.raises(GatewayError, match="refused as invalid"):
            await call.running


class TestGemini:
    @pytest.fixture
    def peer(self):
        return DumpingGemini()

    @pytest.mark.parametrize("options", [{"by_alias": True}, {"exclude_none": True}], ids=["nulls", "snake case"])
    async def test_either_spelling_of_protobufs_json_is_read(self, connect, peer, options):
        peer.options = options
        call = await connect()
        await (wish := await call.ask()).call("submit_booking", **FRIDAY, party_size=2)
        assert "party_size" in (await wish.result())["error"]
        await call.reply(await peer.answer(), Speech(NEW, 0.5))
        await call.reply(await call.object(), Speech(NEW, 0.5))
        assert call.seconds(NEW) == pytest.approx(1, abs=0.1)
        assert len(peer.sessions) == 1
