"""The `pipeline` backend with a dialog that says what the scenario tells it to."""

import asyncio
from uuid import uuid4

from gateway.errors import GatewayError
from tests.conformance.peers import WORD_S, Answer, Peer, Speech
from tests.support.waiting import until

_PEERS = {}


class DialogAnswer(Answer):
    def __init__(self):
        self.said = None
        self._pieces = asyncio.Queue()

    async def send(self, speech):
        self._pieces.put_nowait(speech.text)

    async def end(self):
        self._pieces.put_nowait(None)

    async def heard_s(self):
        return Speech.of((await until(lambda: self.said)).heard).seconds

    def break_off(self, error):
        self._pieces.put_nowait(error)

    async def text(self):
        while piece := await self._pieces.get():
            if isinstance(piece, Exception):
                raise piece
            yield piece


class Dialog:
    def __init__(self, peer: str):
        self._key = peer

    async def run(self, call):
        peer = _PEERS[self._key]
        peer.call = call
        while True:
            peer.turns.append(await call.listen())
            peer.latest = answer = DialogAnswer()
            peer.answers.put_nowait(answer)
            answer.said = await call.say(answer.text())


class Tones:
    async def synthesize(self, text, rate):
        return Speech.of(text).audio(rate)


class DialogPeer(Peer):
    """A subclass gives `engines`. Its synthesiser answers a text with `Speech.of(text).audio(rate)`."""

    heard_precision_s = 2 * WORD_S  # only whole words count, and their times are estimated
    has_key = False

    def __init__(self):
        super().__init__()
        self.call = self.latest = None  # the `DialogCall`, and the answer under way
        self.turns = []  # what the dialog has heard
        self.answers = asyncio.Queue()

    async def engines(self):
        """The bot's `asr` and `tts`."""
        return {"tts": {"type": "python", "class": f"{__name__}:Tones"}}

    async def start(self):
        _PEERS[key := uuid4().hex] = self
        self.stack.callback(_PEERS.pop, key)
        dialog = {"type": "python", "class": f"{__name__}:Dialog", "options": {"peer": key}}
        return {"backend": {"type": "pipeline", "dialog": dialog}, **await self.engines()}

    async def answer(self):
        return await self.answers.get()

    async def context(self):
        return f"{self.call.caller} {self.call.dialled} {dict(self.call.parameters)}"

    async def fail(self):
        self.latest.break_off(GatewayError("the dialog's service is down"))


class LocalPipeline(DialogPeer):
    """Hears with the real Whisper."""

    name = "pipeline"
