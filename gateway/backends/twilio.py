"""Twilio Media Streams messages, from Twilio's side, with the gateway's additions."""

import itertools
import json
import secrets
from binascii import a2b_base64, b2a_base64
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from gateway.audio.g711 import PCMU
from gateway.audio.sound import TELEPHONE_RATE, Audio, Samples
from gateway.backends.base import KEYS, CallInfo


class BadMessage(ValueError):
    pass


class Body(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class MediaBody(Body):
    payload: str
    reply_id: str | None = Field(None, alias="replyId", max_length=200)


class MarkBody(Body):
    name: str = Field(max_length=1000)


class TranscriptBody(Body):
    text: str
    final: bool = True


class TransferBody(Body):
    to: str = Field(max_length=1000)


class DtmfBody(Body):
    digits: str = Field(pattern=KEYS)


class Media(BaseModel):
    event: Literal["media"]
    media: MediaBody


class Mark(BaseModel):
    event: Literal["mark"]
    mark: MarkBody


class Transcript(BaseModel):
    event: Literal["transcript"]
    transcript: TranscriptBody


class Transfer(BaseModel):
    event: Literal["transfer"]
    transfer: TransferBody


class Dtmf(BaseModel):
    event: Literal["dtmf"]
    dtmf: DtmfBody


class Clear(BaseModel):
    event: Literal["clear"]


class Hangup(BaseModel):
    event: Literal["hangup"]


FromBot = Media | Mark | Transcript | Transfer | Dtmf | Clear | Hangup
_FROM_BOT: TypeAdapter[FromBot] = TypeAdapter(Annotated[FromBot, Field(discriminator="event")])


def parse(data: str | bytes) -> FromBot:
    try:
        return _FROM_BOT.validate_json(data)
    except ValidationError as error:
        first = error.errors(include_input=False, include_context=False)[0]
        raise BadMessage(f"{'.'.join(map(str, first['loc'][1:])) or 'message'}: {first['msg']}") from None


def decode_audio(payload: str) -> Audio:
    try:
        return Audio(PCMU.decode(a2b_base64(payload, strict_mode=True)), TELEPHONE_RATE)
    except ValueError as error:
        raise BadMessage("media.payload: not base64") from error


class ToBot:
    """Writes the messages of one stream."""

    def __init__(self, call: CallInfo) -> None:
        self._call = call
        self._stream_sid = f"MZ{secrets.token_hex(16)}"
        self._parties = {"accountSid": "AC" + "0" * 32, "callSid": f"CA{secrets.token_hex(16)}"}
        self._sequence, self._chunks = itertools.count(1), itertools.count(1)
        self._samples_sent = 0

    def connected(self) -> str:
        return json.dumps({"event": "connected", "protocol": "Call", "version": "1.0.0"})

    def start(self, parameters: Mapping[str, str]) -> str:
        about = {
            "from_number": self._call.caller,
            "to_number": self._call.dialled or self._call.bot,
            "sip_call_id": self._call.id,
            "direction": self._call.direction,
        }
        verdict = {"answered_by": self._call.answered_by} if self._call.answered_by else {}
        return self._message(
            "start",
            **self._parties,
            streamSid=self._stream_sid,
            tracks=["inbound"],
            customParameters=about | dict(parameters) | dict(self._call.parameters) | verdict,
            mediaFormat={"encoding": "audio/x-mulaw", "sampleRate": TELEPHONE_RATE, "channels": 1},
        )

    def media(self, frames: list[Samples]) -> list[str]:
        messages = []
        for audio in PCMU.encode_frames(frames):
            at_ms, self._samples_sent = self._samples_sent * 1000 // TELEPHONE_RATE, self._samples_sent + len(audio)
            payload = b2a_base64(audio, newline=False).decode()
            # Written out, as there are fifty a second and nothing in them needs escaping.
            messages.append(
                f'{{"event":"media","sequenceNumber":"{next(self._sequence)}","streamSid":"{self._stream_sid}","media":'
                f'{{"track":"inbound","chunk":"{next(self._chunks)}","timestamp":"{at_ms}","payload":"{payload}"}}}}'
            )
        return messages

    def mark(self, name: str) -> str:
        return self._message("mark", name=name)

    def dtmf(self, key: str) -> str:
        return self._message("dtmf", track="inbound_track", digit=key)

    def hold(self, on: bool) -> str:
        return self._message("hold", on=on)

    def transfer_failed(self, to: str, cause: str) -> str:
        return self._message("transfer_failed", to=to, cause=cause)

    def interrupted(self, reply_id: str | None, heard_s: float) -> str:
        return self._message("interrupted", replyId=reply_id, heardMs=round(heard_s * 1000))

    def stop(self) -> str:
        return self._message("stop", **self._parties)

    def _message(self, event: str, **body: Any) -> str:
        number = str(next(self._sequence))
        return json.dumps({"event": event, "sequenceNumber": number, "streamSid": self._stream_sid, event: body})
