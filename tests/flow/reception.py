"""Calls to config/reception.yaml and its example service.

    python -m tests.flow.reception SENTENCES.yaml [BASE_URL MODEL]

counts the sentences that come out right, with the rules alone or with a language model behind them.
"""

import asyncio
import json
import re
import statistics
import sys
import time
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import date, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import aiohttp
from ruamel.yaml import YAML

from gateway.actions.ledger import Ledger
from gateway.config import Bot
from gateway.config.document import parse
from gateway.config.loader import merge
from gateway.dialog import TextCall
from gateway.dialog.factory import dialog_factory
from gateway.example.practice import PATIENTS, PracticeService
from gateway.net import Address
from gateway.timeline import Timeline

EXAMPLE = Path(__file__).parents[2] / "config/reception.yaml"
SATURDAY = date(2026, 12, 26)
TAYLOR, WILSON, WEBER = PATIENTS


def groups(path):
    return YAML(typ="safe").load(Path(path))


def bots_for(url):
    """As plain data."""
    text = re.sub(r"\$\{PRACTICE_URL.*?}", url, EXAMPLE.read_text(encoding="utf-8"))
    document = parse(text.encode(), sys.exit)
    return {name: merge(document["defaults"], own) for name, own in document["bots"].items()}


class Reception:
    def __init__(self, practice, ledger, http, stack):
        self.practice, self._ledger, self._http, self._stack = practice, ledger, http, stack
        self._bots = bots_for(practice.url)

    async def dial(self, name="reception", *, caller=None, hour=10, transfer=(), **dialog):
        """`dialog` is merged into the bot's."""
        own = {"transfer": dict(transfer), "backend": {"dialog": {"slow_s": 30, **dialog}}}
        bot = Bot.model_validate(merge(self._bots[name], parse(json.dumps(own).encode(), sys.exit)))
        now = bot.local_time(datetime.combine(SATURDAY, datetime.min.time()).replace(hour=hour))
        caller, timeline = caller or (TAYLOR if name == "reception" else WEBER)["phone"], Timeline(time.monotonic)
        self._ledger.configure({name: bot})
        actions = self._ledger.for_call("call-1", name, caller, timeline)
        self._stack.push_async_callback(actions.close)
        about = {"caller": caller, "greeting": bot.greeting.text, "transfer": bot.transfer, "timeline": timeline}
        call = await self._stack.enter_async_context(TextCall(actions, language=bot.language, **about))
        await call.start(dialog_factory(bot, now=lambda: now)(self._http))
        return call

    def appointments(self, patient=TAYLOR):
        own = (each for each in self.practice.appointments.values() if each["patient"] == patient["id"])
        return sorted(f"{each['day']} {each['time']}" for each in own)

    async def play(self, group, sentence, **dialog):
        """The call, and what went wrong in it, if anything did."""
        self.practice.reset()
        name, unknown = group.get("bot", "reception"), group.get("unknown_number")
        patient = WILSON if unknown else TAYLOR if name == "reception" else WEBER
        wanted = group.get("holds", self.appointments(patient))
        call = await self.dial(name, caller=unknown and "+447700900999", hour=group.get("hour", 10), **dialog)
        replies = [await call.answer(turn) for turn in (*group.get("before", ()), sentence, *group.get("after", ()))]
        said = " ".join([*replies[len(group.get("before", ())) :], *call.transfers])
        is_right = re.search(group.get("says", ""), said) and not re.search(group.get("never_says", "(?!)"), said)
        return call, None if is_right and self.appointments(patient) == wanted else (said, self.appointments(patient))


@asynccontextmanager
async def open_reception(folder):
    async with (
        PracticeService(SATURDAY, Address("127.0.0.1", 0)) as practice,
        Ledger(folder, {}) as ledger,
        aiohttp.ClientSession() as http,
        AsyncExitStack() as calls,
    ):
        yield Reception(practice, ledger, http, calls)


async def measure(path, base_url=None, model=None):
    understand = {
        "type": "llm",
        "base_url": base_url,
        "model": model,
        "timeout_s": 60,
        "extra_body": {"temperature": "0"},
    }
    right, total, wrong_records, seconds = 0, 0, 0, []
    with TemporaryDirectory() as folder:
        async with open_reception(Path(folder)) as reception:
            for group in groups(path).values():
                for sentence in group["sentences"]:
                    began = time.monotonic()
                    call, fault = await reception.play(group, sentence, **({"understand": understand} if model else {}))
                    turns = [event.details for event in call.timeline if event.name == "understood"]
                    seconds += [time.monotonic() - began] * any(turn["by"] == "model" for turn in turns)
                    right, total = right + (not fault), total + 1
                    wrong_records += bool(fault and "holds" not in group and call.actions.all())
                    if fault:
                        print(f"{sentence}: {turns[len(group.get('before', ()))]}")
    print(f"{right} of {total} right; {wrong_records} wrote what they should not")
    if seconds:
        print(
            f"the model decided a turn in {len(seconds)} calls, which took {statistics.median(seconds):.1f} s (median)"
        )


if __name__ == "__main__":
    asyncio.run(measure(*sys.argv[1:]))
