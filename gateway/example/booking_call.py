"""The example at work: a caller books Friday afternoon, and then changes their mind."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path

from gateway.audio.sound import Audio
from gateway.bench.line import Line
from gateway.bench.phone import Phone
from gateway.bench.sounds import trimmed
from gateway.bench.track import STOP_S
from gateway.config import Config, load
from gateway.errors import GatewayError
from gateway.net import Address

BOOK, AGREE, CORRECT, GOODBYE = LINES = (
    "Friday afternoon please.",
    "Yes please.",
    "Wait make it Saturday morning.",  # a comma would make the voice pause for most of a second
    "No thank you.",
)
INTO_SENTENCE_S = 1  # "I have booked Friday afternoon" is not over by then
BETWEEN_SENTENCES_S = 0.15  # of silence; the gaps inside a sentence are shorter
BOT_DONE_S = 0.7


def example_config(service_url: str, data_dir: Path) -> Config:
    """The English bot alone, on free loopback ports."""
    text = Path(__file__).with_name("booking.yaml").read_text(encoding="utf-8")
    (file := data_dir / "booking.yaml").write_text(re.sub(r"\$\{BOOKING_URL.*?}", service_url, text), encoding="utf-8")
    config = load(file)
    anywhere = {"listen": Address("127.0.0.1", 0)}
    return config.model_copy(
        update={
            "sip": config.sip.model_copy(update=anywhere),
            "http": config.http.model_copy(update=anywhere),
            "data_dir": data_dir,
            "bots": {"booking": config.bots["booking"]},
        }
    )


@dataclass
class BookingCall:
    """Times are in seconds, as the caller heard them."""

    phone: Phone
    voice: dict[str, Audio]
    response_times: list[float] = field(default_factory=list)
    stop_time: float | None = None

    def __post_init__(self) -> None:
        self._line = Line(self.phone)

    async def run(self, before_correcting: Callable[[], Awaitable[object]] | None = None) -> None:
        await self.book()
        if before_correcting:
            await before_correcting()
        else:
            await self._time_response()
            await self.wait_for_second_sentence()
        await self.cut_in(CORRECT)
        await self.answer(AGREE)
        await self.finish()

    async def book(self) -> None:
        await self._bot_speaks()
        await self.answer(BOOK)
        await self._say_in_turn(AGREE)

    async def finish(self) -> None:
        await self.answer(GOODBYE)
        await self.phone.wait(10)

    async def wait_for_second_sentence(self) -> None:
        """Returns on its first word. A fixed time might fall into the pause before it, where no stop can be heard."""
        await self.phone.wait(INTO_SENTENCE_S)
        await self.phone.bot_finishes(BETWEEN_SENTENCES_S)
        await self._bot_speaks()

    async def cut_in(self, text: str) -> None:
        with self._line.timing():
            began = await self.phone.say(trimmed(self.voice[text]))
        self.stop_time = next(
            (end - began for start, end in self._line.talkspurts(STOP_S) if start <= began < end), None
        )
        await self._time_response()

    async def _say_in_turn(self, text: str) -> None:
        await self.phone.bot_finishes(BOT_DONE_S)
        await self.phone.say(self.voice[text])

    async def answer(self, text: str) -> None:
        await self._say_in_turn(text)
        await self._time_response()

    async def _time_response(self) -> None:
        await self._bot_speaks()
        self.response_times.append(self.phone.now - self.phone.said.talkspurts()[-1][1])

    async def _bot_speaks(self) -> None:
        if not await self.phone.bot_speaks():
            raise GatewayError("the bot did not answer; is this machine overloaded?")
