"""What all hosted voices share: one request for each clause, whose answer is usable as it arrives."""

from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator
from contextlib import aclosing
from functools import partial

from gateway.audio import TELEPHONE_RATE, Audio, Samples, Word
from gateway.config.hosted import HostedTts
from gateway.config.lexicon import entries_in
from gateway.link import LinkError, retried
from gateway.speech.expressions import with_lexicon
from gateway.speech.hosted.alignment import Alignment
from gateway.speech.hosted.decoding import Undecodable
from gateway.speech.hosted.service import Service
from gateway.speech.hosted.streaming_clause import StreamingClause
from gateway.speech.memo import AudioMemo

LETTER_S = 0.07  # a usual pace, until the voice's own is known
PACE_CLAUSES = 8  # that it is averaged over
SLOWEST = 4  # times the usual length; beyond that, the answer is not the text
SPARE_S = 10

Part = Samples | list[Word]  # more audio, or the times of more of the text, in words or characters


class HostedSynthesizer(ABC):
    gives_times = False

    def __init__(self, settings: HostedTts, service: Service) -> None:
        self.settings, self._service = settings, service
        self._memo = AudioMemo()
        self._letter_s = LETTER_S / settings.speed
        self._measured = 0

    @abstractmethod
    def _speak(self, text: str, rate: int, limit_s: float) -> AsyncGenerator[Part]:
        """One request. Raises LinkError or Undecodable."""

    async def connect(self) -> None:
        """Only a real request shows that the address, the key, the model and the voice all work."""
        if not self._service.known_to_work:
            await self._fetch(self.begin_clause("OK.", TELEPHONE_RATE))

    async def synthesize(self, text: str, rate: int) -> Audio:
        return await self.fill(self.begin_clause(text, rate))

    def begin_clause(self, text: str, rate: int) -> StreamingClause:
        return StreamingClause(text, rate, None if self.gives_times else _letters(text) * self._letter_s)

    async def fill(self, clause: StreamingClause) -> Audio:
        """Cancelling it closes the connection, which is how a server is told to stop."""
        if known := self._memo.recall((clause.text, clause.rate)):
            return clause.finish_as(known)
        if not any(map(str.isalnum, clause.text)):
            return clause.finish()
        audio = await self._fetch(clause)
        self._memo.keep((clause.text, clause.rate), audio)
        if len(audio.words) > 2:
            pace = (audio.words[-1].end_s - audio.words[0].start_s) / _letters(clause.text)
            self._measured = min(self._measured + 1, PACE_CLAUSES)
            self._letter_s += (pace - self._letter_s) / self._measured
        return audio

    async def _fetch(self, clause: StreamingClause) -> Audio:
        await retried(partial(self._request, clause), self.settings.attempts)
        return clause.finish()

    async def _request(self, clause: StreamingClause) -> None:
        lexicon, name = dict(entries_in(clause.text, self.settings.lexicon)), self._service.name
        text, alignment = with_lexicon(clause.text, lexicon), Alignment(clause.text, lexicon)
        longest_s = SPARE_S + SLOWEST * _letters(text) * LETTER_S / self.settings.speed
        clause.start_over()
        try:
            async with aclosing(self._speak(text, clause.rate, longest_s)) as parts:
                async for part in parts:
                    if isinstance(part, list):
                        clause.timed += alignment.feed(part)
                    else:
                        clause.add(part)
                    if clause.seconds > longest_s:
                        raise Undecodable(f"more than {longest_s:.0f} s of audio for {len(clause.text)} characters")
        except Undecodable as error:
            self._service.doubt()
            raise LinkError(f"{name} sent {error}", passing=False) from None
        if not clause.seconds:
            self._service.doubt()
            raise LinkError(f"{name} sent no audio")


def _letters(text: str) -> int:
    """In bytes, a Chinese syllable weighs three letters. A digit is a word."""
    return len(text.encode(errors="replace")) + 4 * sum(map(str.isdigit, text))
