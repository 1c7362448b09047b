"""The `llm` dialog against endpoints that are as strict as the vendors'."""

import json
from contextlib import AsyncExitStack
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from pathlib import Path

import aiohttp
import pytest

from gateway.actions import Ledger
from gateway.config import LlmDialog, PipelineBackend, load
from gateway.dialog import TextCall
from gateway.dialog.factory import dialog_factory
from gateway.dialog.llm import Endpoint, LlmError
from gateway.dialog.llm.stream import Completion
from gateway.example.service import BookingService
from gateway.link import WebClient
from gateway.net import Address
from gateway.server.bots import ReadyBot
from gateway.speech import LocalSpeech
from gateway.timeline import Timeline
from tests.dialog.scripted_model import ScriptedModel, event, tool
from tests.dialog.vendor_models import Gemini, Mistral, Ollama, OpenAi
from tests.support.waiting import until

EXAMPLE = Path(__file__).parents[2] / "config/llm.yaml"
SLOTS = tool("query_slots", day="2027-01-08")
FRIDAY = tool("submit_booking", day="2027-01-08", part="afternoon")
HELLO = {"messages": [{"role": "user", "content": "Hello."}]}


@pytest.fixture
async def stack():
    async with AsyncExitStack() as stack:
        yield stack


@pytest.fixture
async def http(stack):
    return await stack.enter_async_context(aiohttp.ClientSession())


@pytest.fixture
async def dial(stack, http, tmp_path, monkeypatch):
    service = await stack.enter_async_context(BookingService(":memory:", Address("127.0.0.1", 0)))
    monkeypatch.setenv("BOOKING_URL", service.url)
    example = load(EXAMPLE).bots["assistant"]
    unasked = {name: action.model_copy(update={"confirm": False}) for name, action in example.actions.items()}

    async def dial(server, now=None, **settings):
        await stack.enter_async_context(server)
        dialog = LlmDialog(**{"type": "llm", "base_url": server.url, "model": "m", "slow_s": 60} | settings)
        bot = example.model_copy(update={"backend": PipelineBackend(dialog=dialog), "actions": unasked})
        ledger = await stack.enter_async_context(Ledger(tmp_path, {"bot": bot}))
        actions = ledger.for_call("call", "bot", "555", Timeline(lambda: 0))
        call = await stack.enter_async_context(TextCall(actions, caller="555", greeting="Hello."))
        await call.start(dialog_factory(bot, now=now)(http))
        return call

    return dial


def endpoint(server, http, **settings):
    return Endpoint(LlmDialog(**{"type": "llm", "base_url": server.url, "model": "m"} | settings), http)


async def text_of(endpoint, request=HELLO):
    await endpoint.complete(request, (pieces := []).append)
    return "".join(pieces).strip()


@pytest.mark.parametrize(
    ("kind", "settings", "refused", "last_request"),
    [
        (OpenAi, {"model": "gpt-5.4-mini"}, 0, {"reasoning_effort": None}),
        (OpenAi, {"model": "gpt-5.6-luna"}, 1, {"reasoning_effort": "none"}),
        (OpenAi, {"model": "gpt-6", "extra_body": {"reasoning_effort": "max"}}, 1, {"reasoning": {"effort": "max"}}),
        (OpenAi, {"model": "gpt-6-astra", "attempts": 1}, 2, {"reasoning": {"effort": "low"}}),
        (OpenAi, {"model": "gpt-5.5-pro"}, 1, {"reasoning": None, "store": False}),
        (OpenAi, {"api": "responses", "extra_body": {"max_tokens": 99}}, 0, {"max_output_tokens": 99}),
        (Gemini, {"model": "gemini-3.8-flash"}, 0, {}),
        (Mistral, {}, 0, {}),
    ],
)  # fmt: skip
async def test_a_booking_with_each_vendor(dial, kind, settings, refused, last_request):
    call = await dial(server := kind(), **settings)
    server.will(["Let me look.", SLOTS], "Friday afternoon?", [FRIDAY, SLOTS], "Booked.", ["Bye.", tool("hang_up")])
    assert (await call.answer("Friday")).split() == ["Let", "me", "look.", "Friday", "afternoon?"]
    assert await call.answer("yes") == "Booked."
    assert (await call.answer("thanks"), call.outcome) == ("Bye.", "completed")
    assert call.actions.all()[0].status == "succeeded"
    assert server.refused == refused
    assert {name: server.requests[-1].get(name) for name in last_request} == last_request


async def test_roles_alternate_when_the_caller_speaks_after_a_tools_result(dial):
    call = await dial(server := Mistral())
    server.will(FRIDAY, "I am on it.", "Booked.")
    call.speak_when_busy("Hello?")
    assert await call.answer("Friday") == "I am on it. Booked."


async def test_what_one_call_has_learnt_of_a_model_spares_the_next_a_refusal(stack, http):
    server = await stack.enter_async_context(OpenAi())
    server.will("One.", "Two.")
    assert [await text_of(endpoint(server, http, model="gpt-5.5-pro")) for _ in range(2)] == ["One.", "Two."]
    assert server.refused == 1


async def test_a_schema_for_the_answer_reaches_the_responses_api(stack, http):
    server = await stack.enter_async_context(OpenAi())
    server.will("{}")
    schema = {"name": "commands", "strict": True, "schema": {"type": "object"}}
    request = HELLO | {"response_format": {"type": "json_schema", "json_schema": schema}}
    assert await text_of(endpoint(server, http, api="responses"), request) == "{}"
    assert server.requests[0]["text"] == {"format": {"type": "json_schema", **schema}}


async def test_a_response_that_is_cut_short_runs_no_tool_and_one_that_fails_says_why(stack, http):
    server = await stack.enter_async_context(OpenAi())
    failed = {"status": "failed", "error": {"code": "server_error", "message": "It broke."}}
    server.will([FRIDAY, {"status": "incomplete"}], failed)
    model = endpoint(server, http, api="responses", attempts=1)
    assert await model.complete(HELLO, lambda text: None) == []
    with pytest.raises(LlmError, match=r"It broke\."):
        await text_of(model)


@pytest.mark.parametrize(
    ("kind", "settings", "cause"),
    [
        (Gemini, {"model": "gemmini"}, r"404 \(models/gemmini is not found"),
        (OpenAi, {"model": "gpt-6-astra", "api": "chat"}, r"400 \(Unsupported value: 'reasoning_effort'"),
    ],
)
async def test_a_refusal_is_given_in_the_vendors_words(dial, kind, settings, cause):
    call = await dial(kind(), **settings)
    with pytest.raises(LlmError, match=cause):
        await call.answer("Friday")


async def test_reasoning_that_came_beside_a_tool_call_goes_back_with_it(dial):
    call = await dial(server := ScriptedModel())
    server.check = lambda body: None  # OpenAI's types lack DeepSeek's field
    thoughts = [b'data: {"choices": [{"delta": {"reasoning_content": "%s"}}]}\n\n' % it for it in (b"Let ", b"me.")]
    server.will([*thoughts, SLOTS], "Friday?")
    assert await call.answer("Friday") == "Friday?"
    assert server.requests[-1]["messages"][-2]["reasoning_content"] == "Let me."


@pytest.mark.parametrize("size", [1, 3, 10_000])
@pytest.mark.parametrize(
    ("content", "spoken"),
    [
        ("<think>They want Friday.</think>Friday?", "Friday?"),
        ("Well. <thinking>a < b</thinking>Friday?<thought>Or not", "Well. Friday?"),
        ("[THINK]Hm.[/THINK]Friday?", "Friday?"),
        ("<|channel>thought\nHm.<channel|>Friday?", "Friday?"),
        (f"<think>{'Hm. ' * 1100}</think>Friday?", "Friday?"),
        ("I think 2 < 3 [sic] <", "I think 2 < 3 [sic] <"),
    ],
    ids=lambda text: text[:20],
)
def test_reasoning_in_the_content_is_not_spoken(content, spoken, size):
    pieces = [{"content": content[at : at + size]} for at in range(0, len(content), size)]
    stream = "".join(f"data: {json.dumps({'choices': [{'delta': piece}]})}\n\n" for piece in pieces)
    assert Completion().feed(stream.encode() + event({}, "stop")) == spoken


def test_mistrals_parts_of_thinking_are_not_spoken():
    parts = [{"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}, {"type": "text", "text": "Friday?"}]
    assert (
        Completion().feed(f"data: {json.dumps({'choices': [{'delta': {'content': parts}}]})}\n\n".encode()) == "Friday?"
    )


async def test_a_model_whose_template_opens_the_block_is_overheard_only_once(stack, http):
    server = await stack.enter_async_context(ScriptedModel())
    server.will("Hm. </think>One.", "Hm. </think>Two.", "Three.")
    assert [await text_of(endpoint(server, http)) for _ in range(3)] == ["Hm. One.", "Two.", "Three."]


async def test_ollama_may_take_longer_to_load_than_a_reply_may(dial):
    call = await dial(server := Ollama(load_s=0.8), timeout_s=0.5)
    server.will("Hello.")
    assert (await call.answer("Hi"), server.loads, server.keep_s) == ("Hello.", 1, 86400)


async def test_ollama_loads_its_model_when_the_gateway_starts(stack):
    server = await stack.enter_async_context(Ollama(load_s=0))
    stack.push_async_callback((web := WebClient()).close)
    dialog = LlmDialog(type="llm", base_url=server.url, model="m")
    bot = load(EXAMPLE).bots["assistant"].model_copy(update={"backend": PipelineBackend(dialog=dialog)})
    ReadyBot(bot, LocalSpeech(), web).preload()
    await until(lambda: server.is_loaded)
    assert not server.requests


async def test_each_request_begins_with_the_whole_of_the_one_before(dial):
    minutes = iter(range(0, 1000, 2))
    began = datetime(2027, 1, 4, 9, tzinfo=UTC)
    call = await dial(server := ScriptedModel(), now=lambda: began + timedelta(minutes=next(minutes)))
    server.will(SLOTS, "Friday afternoon, then?", FRIDAY, "Booked.", "Yes.", "No.")
    call.cut_in("Yes please", after=2)
    for words in ("Friday", "Is it?", "Anything else?"):
        await call.answer(words)
    messages = [request["messages"] for request in server.requests]
    assert len(messages) == 6
    assert all(later[: len(earlier)] == earlier for earlier, later in pairwise(messages))
    assert "It is now about 09:10" in server.told
    assert '"status": "succeeded"' in messages[-1][-3]["content"]
