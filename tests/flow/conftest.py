import json
from contextlib import AsyncExitStack

import pytest

from gateway.actions.ledger import Ledger
from gateway.config import Bot
from gateway.config.document import parse
from gateway.config.loader import merge
from gateway.dialog.flow import Flow
from gateway.dialog.text import TextCall
from tests.flow.reception import open_reception
from tests.flow.rig import CALLER, EXAMPLE, NOW, actions_for

URL = "http://service.invalid"  # replaced by each test's own service


@pytest.fixture(scope="session")
def example():
    """The example's bots as plain data, which is quicker to vary than the file."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BOOKING_URL", URL)
        document = parse(EXAMPLE.read_bytes(), pytest.fail)
    return json.dumps({name: merge(document["defaults"], own) for name, own in document["bots"].items()})


@pytest.fixture
async def dial(example, service, tmp_path):
    """Calls one of the example's bots; `book`, `action` and the other keywords change its settings."""

    async def dial(name="booking", *, book=(), action=(), now=NOW, cut_in=None, bot=(), **dialog):
        settings = json.loads(example.replace(URL, service.url))[name] | {"timezone": "UTC", **dict(bot)}
        settings["actions"]["book"].update({"retry_s": 0.005, "lookup_lag_s": 0, **dict(action)})
        settings["backend"]["dialog"]["tasks"]["book"].update(book)
        settings["backend"]["dialog"].update({"slow_s": 30, **dialog})
        bot = Bot.model_validate(settings)
        ledger = await stack.enter_async_context(Ledger(tmp_path, {name: bot}))
        actions = actions_for(ledger, name)
        stack.push_async_callback(actions.close)
        greeting = bot.greeting and bot.greeting.text
        call = await stack.enter_async_context(
            TextCall(
                actions,
                language=bot.language,
                caller=CALLER,
                greeting=greeting,
                transfer=bot.transfer,
                is_open=lambda: bot.is_open(now),
            )
        )
        call.ledger = actions
        if cut_in:
            call.cut_in(cut_in, after=2)
        call.opening = await call.start(Flow(bot.backend.dialog, bot, lambda: now))
        return call

    async with AsyncExitStack() as stack:
        yield dial


@pytest.fixture
async def reception(tmp_path):
    async with open_reception(tmp_path) as reception:
        yield reception
