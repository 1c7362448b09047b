"""`tts: {type: openai}`: one request to /audio/speech for each clause, whose answer is usable as it arrives."""

from functools import partial

from gateway.audio import TELEPHONE_RATE, Audio
from gateway.config.hosted import OpenAiTts
from gateway.config.lexicon import entries_in
from gateway.link import LinkError, WebClient, read_piece, retried
from gateway.speech.expressions import with_lexicon
from gateway.speech.hosted.decoding import Decoder, Undecodable
from gateway.speech.hosted.service import Service
from gateway.speech.hosted.streaming_clause import StreamingClause
from gateway.speech.memo import AudioMemo

LETTER_S = 0.07  # a usual pace, until the voice's own is known
PACE_CLAUSES = 8  # that it is averaged over
SLOWEST = 4  # times the usual length; beyond that, the answer is not the text
SPARE_S = 10


class OpenAiSynthesizer:
    def __init__(self, settings: OpenAiTts, web: WebClient) -> None:
        self.settings = settings
        self._service = Service(settings, web, "synthesiser", "/audio/speech")
        self._memo = AudioMemo()
        self._letter_s = LETTER_S / settings.speed
        self._measured = 0
        fields = settings.model_dump(include={"model", "voice", "instructions", "speed"})
        fields |= {"response_format": settings.format, **(settings.extra_body or {})}
        self._fields = {name: value for name, value in fields.items() if value is not None}

    async def connect(self) -> None:
        """Only a real request shows that the address, the key, the model and the voice all work."""
        if not self._service.known_to_work:
            await self._fetch(self.begin_clause("OK.", TELEPHONE_RATE))

    async def synthesize(self, text: str, rate: int) -> Audio:
        return await self.fill(self.begin_clause(text, rate))

    def begin_clause(self, text: str, rate: int) -> StreamingClause:
        return StreamingClause(text, rate, _letters(text) * self._letter_s)

    async def fill(self, clause: StreamingClause) -> Audio:
        """Cancelling it closes the connection, which is how a server is told to stop."""
        if known := self._memo.recall((clause.text, clause.rate)):
            clause.add(known.samples)
            return clause.finish()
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
        settings, name = self.settings, self._service.name
        text = with_lexicon(clause.text, dict(entries_in(clause.text, settings.lexicon)))
        longest_s = SPARE_S + SLOWEST * _letters(text) * LETTER_S / settings.speed
        clause.start_over()
        async with self._service.post(longest_s, json={**self._fields, "input": text}) as response:
            decoder = Decoder(settings.sample_rate, clause.rate, response.content_type)
            try:
                while chunk := await read_piece(response):
                    clause.add(decoder.feed(chunk))
                    if clause.seconds > longest_s:
                        raise Undecodable(f"more than {longest_s:.0f} s of audio for {len(clause.text)} characters")
            except Undecodable as error:
                raise LinkError(f"{name} sent {error}", passing=False) from None
            clause.add(decoder.finish())
            if not clause.seconds:
                raise LinkError(f"{name} sent no audio")


def _letters(text: str) -> int:
    """In bytes, a Chinese syllable weighs three letters. A digit is a word."""
    return len(text.encode(errors="replace")) + 4 * sum(map(str.isdigit, text))
