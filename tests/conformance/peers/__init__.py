"""The far side of each backend, as the conformance suite drives it.

To add a backend, add a module here with a subclass of `Peer` that has a `name`. The suite makes one instance for each
scenario, gives it a bot of its own, and places one call to that bot. A scenario goes like this:

    await phone.say(question)           the caller always speaks first
    answer = await peer.answer()        the turn has reached the far side, which now begins a reply
    await answer.send(Speech(OLD, 8))   any number of times, at once or after a stall
    await answer.end()                  or never

A peer does what the scenario says and nothing on its own account. Above all, it does not react to an interruption:
`send` goes on sending, as audio that was under way would, and the cancellation is acknowledged only by `end`.

A reply is a tone, so that the caller's recording shows which one was playing. `scripted.DialogPeer` is a base for a
pipeline with other engines.
"""

import importlib
import pkgutil
from contextlib import AsyncExitStack
from dataclasses import dataclass

from aiohttp import web

from tests.support.sounds import tone

SECRET = "sk-0123456789-conformance"  # a peer's key; the suite looks for it in the log and the timeline
OLD, NEW = "old", "new"
HZ = {OLD: 400, NEW: 900}
WORD_S = 0.25


@dataclass(frozen=True)
class Speech:
    """One sentence that repeats one word."""

    word: str
    seconds: float

    @property
    def text(self):
        return " ".join([self.word] * round(self.seconds / WORD_S)) + ". "

    def audio(self, rate):
        return tone(HZ[self.word], self.seconds).at_rate(rate)

    @classmethod
    def of(cls, text):
        """For a synthesiser, or to turn the words that a model was told of back into seconds."""
        words = [word for word in text.replace(".", " ").split() if word in HZ]
        return cls(words[0] if words else NEW, len(words) * WORD_S)


class Answer:
    """One reply."""

    async def send(self, speech):
        """Sends it at once, faster than real time, even if the reply has been cancelled."""
        raise NotImplementedError

    async def end(self):
        """Says that the reply is over: as completed, or as cancelled if the gateway has asked for that."""
        raise NotImplementedError

    async def heard_s(self):
        """Waits until the far side has been told how much of it the caller heard. 0 if it was deleted.

        The suite asks after the next `Peer.answer`, so this may come from the history of that request.
        """
        raise NotImplementedError


class Peer:
    name = None  # the test's id; None for a base class
    slow = True  # only with `pytest -m slow`
    announces = True  # the gateway knows that a reply is under way, also before and between its pieces of audio
    has_reply_ids = True  # old and new audio can be told apart however they arrive
    heard_precision_s = 0.06  # of `Answer.heard_s`; None if the far side cannot be told
    imagines_speech = False  # it has `report_speech`
    has_key = True  # it can be `refusing`

    def __init__(self):
        self.refusing = False  # set before `start`: the key is refused, in the way of the real service
        self.words = ""  # the caller's latest sentence, from its first sound: for a stand-in that has to transcribe
        self.errors = []  # whatever is put here fails the scenario, such as a message that the SDK's types reject
        self.stack = AsyncExitStack()  # unwound after the gateway has stopped

    async def start(self):
        """Starts its servers. Returns the bot's settings: `backend`, and perhaps `asr`, `tts` or others."""
        raise NotImplementedError

    async def answer(self):
        """Waits until a turn of the caller that has no answer yet has arrived, and returns an `Answer`."""
        raise NotImplementedError

    async def context(self):
        """After `answer`: as text, all that the far side has been told about the call."""
        raise NotImplementedError

    async def report_speech(self):
        """Claims that the caller is speaking."""
        raise NotImplementedError

    async def fail(self):
        """Breaks down for good in the middle of a reply: drops its connections, and takes no new ones."""
        raise NotImplementedError

    async def serve(self, routes):
        """Serves aiohttp routes on loopback, and returns host:port. A handler's exception goes to `errors`."""

        @web.middleware
        async def watch(request, handler):
            try:
                return await handler(request)
            except (web.HTTPException, ConnectionError):
                raise
            except Exception as error:
                self.errors.append(error)
                raise

        app = web.Application(middlewares=[watch], client_max_size=16 << 20)
        app.add_routes(routes)
        runner = web.AppRunner(app, shutdown_timeout=0.1, access_log=None)
        await runner.setup()
        self.stack.push_async_callback(runner.cleanup)
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        return f"127.0.0.1:{runner.addresses[0][1]}"


def discover():
    modules = [importlib.import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__)]
    classes = (value for module in modules for value in vars(module).values() if isinstance(value, type))
    return list({kind.name: kind for kind in classes if issubclass(kind, Peer) and kind.name}.values())
