"""`gateway call`"""

import re
from contextlib import AbstractAsyncContextManager
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
import uvloop

from gateway.audio.sound import TELEPHONE_RATE, Audio
from gateway.audio.wav import read_wav, write_wav
from gateway.bench.cut_in import ANSWER_WAIT_S, GREETING_WAIT_S, cut_in
from gateway.bench.phone import DialOptions, Phone, dial
from gateway.bench.pjsip import dial_with_pjsip
from gateway.config import PiperTts
from gateway.errors import GatewayError
from gateway.logs import logging_to_stderr
from gateway.media.channel import RtpChannel
from gateway.media.dtmf import DIGITS, MOST_QUEUED, PAUSE
from gateway.server.output import printing_sip
from gateway.sip import Uri
from gateway.sip.offer_answer import CODECS
from gateway.speech import CALLER_VOICE, LocalSpeech


class Stack(StrEnum):
    own = "own"
    pjsua2 = "pjsua2"


class Srtp(StrEnum):
    off = "off"
    optional = "optional"
    required = "required"


def seconds(text: str) -> float:
    if not (match := re.fullmatch(r"\s*(\d+\.?\d*|\.\d+)\s*(s|ms)?\s*", text)):
        raise typer.BadParameter(f"{text!r} is no duration; write it like 1.5s or 800ms")
    return float(match[1]) / (1000 if match[2] == "ms" else 1)


def keys(text: str) -> str:
    if not 0 < len(text) <= MOST_QUEUED or set(text.upper()) - set(DIGITS + PAUSE):
        raise typer.BadParameter(f"give up to {MOST_QUEUED} of 0-9, *, # and A-D, and a comma for a pause")
    return text.upper()


def codec(text: str) -> str:
    if (name := text.upper().replace(".", "")) not in CODECS:
        raise typer.BadParameter(f"{text!r} is none of {', '.join(CODECS)}")
    return name


def call(
    target: Annotated[
        str, typer.Argument(metavar="sip:BOT@HOST[:PORT]", help="Add ;transport=tcp or ;transport=tls, in quotes.")
    ],
    say: Annotated[str | None, typer.Option(metavar="TEXT", help="English text for the caller to say.")] = None,
    play: Annotated[Path | None, typer.Option(metavar="WAV", help="A recording for the caller to play.")] = None,
    at: Annotated[
        float, typer.Option(parser=seconds, metavar="TIME", help="When to speak, after the bot's first sound.")
    ] = "1.5s",  # type: ignore[assignment]  # defaults pass through the parser
    record: Annotated[Path | None, typer.Option(metavar="FILE", help="A stereo WAV: caller left, bot right.")] = None,
    dtmf: Annotated[
        str | None, typer.Option(parser=keys, metavar="KEYS", help="Keys to press at that time, or after the speech.")
    ] = None,
    user: Annotated[str, typer.Option(metavar="NAME", help="The caller's name or account.")] = "caller",
    password: Annotated[
        str | None, typer.Option(envvar="GATEWAY_SIP_PASSWORD", metavar="TEXT", help="Answers a digest challenge.")
    ] = None,
    proxy: Annotated[str | None, typer.Option(metavar="URI", help="An outbound proxy.")] = None,
    ca: Annotated[Path | None, typer.Option(metavar="PEM", help="Trust this authority, not the system's.")] = None,
    srtp: Annotated[Srtp, typer.Option(help="Encrypt the audio.")] = Srtp.off,
    codecs: Annotated[
        list[str] | None,
        typer.Option("--codec", parser=codec, metavar="NAME", help="PCMU, PCMA or G722; repeat it to offer several."),
    ] = None,
    sip_trace: Annotated[bool, typer.Option("--sip-trace", help="Print the signalling, with secrets masked.")] = False,
    stack: Annotated[Stack, typer.Option(help="Whose SIP and RTP place the call.")] = Stack.own,
) -> None:
    """Place a scripted test call, and report how the bot reacted. Without --say, --play or --dtmf, only listen."""
    if say is not None and play:
        raise typer.BadParameter("give --say or --play, not both")
    if record and not record.parent.is_dir():
        raise GatewayError(f"--record: there is no folder {record.parent}")
    if not user.isprintable():
        raise typer.BadParameter("--user must be one line of text")
    if stack is Stack.pjsua2 and (dtmf or password or proxy or ca or codecs or sip_trace or srtp is not Srtp.off):
        raise typer.BadParameter("--stack pjsua2 takes no keys, password, proxy, TLS, SRTP, codec or trace")
    uri = parse_uri(target)
    with logging_to_stderr("warning"), printing_sip(sip_trace) as trace:
        options = DialOptions(
            user=user,
            password=password,
            proxy=proxy_uri(proxy),
            ca=ca,
            srtp=srtp.value,
            codecs=codecs or DialOptions().codecs,
            trace=trace,
        )
        calling = dial_with_pjsip(uri) if stack is Stack.pjsua2 else dial(uri, options=options)
        uvloop.run(_call(calling, read_wav(play) if play else say, dtmf, at, record))


def proxy_uri(text: str | None) -> Uri | None:
    return parse_uri(text if re.match("sips?:", text) else f"sip:{text}") if text else None


def parse_uri(text: str) -> Uri:
    if re.match(r"sips?:[^@]*:.*@", text):
        raise typer.BadParameter("give the password by GATEWAY_SIP_PASSWORD or --password, not in a URI")
    return Uri.parse(text)


async def _call(
    calling: AbstractAsyncContextManager[Phone],
    script: Audio | str | None,
    dtmf: str | None,
    at_s: float,
    record: Path | None,
) -> None:
    speech = await _synthesize(script) if isinstance(script, str) else script
    async with calling as phone:
        if media := phone.session.media:
            typer.echo(f"Answered with {media.codec}{' over SRTP' if media.srtp else ''}.")
        try:
            if speech:
                typer.echo((await cut_in(phone, speech, at_s)).summary())
            if dtmf:
                await _press(phone, dtmf, None if speech else at_s)
            elif not speech and await phone.bot_speaks():
                await phone.bot_finishes()
        finally:
            if record:
                save_recording(phone, record)
        if not phone.connected:
            typer.echo("The bot hung up.")
        if phone.bot_first_heard_at is None:
            raise GatewayError(f"the bot was never heard ({phone.channel.statistics()['received']} RTP packets came)")
        typer.echo(f"The bot talked for {sum(end - start for start, end in phone.heard.talkspurts()):.1f} s.")


async def _press(phone: Phone, dtmf: str, at_s: float | None) -> None:
    if at_s is not None and await phone.bot_speaks(GREETING_WAIT_S):
        await phone.wait(at_s)
    if not phone.connected or not isinstance(channel := phone.channel, RtpChannel):
        return
    channel.send_digits(dtmf)
    if await phone.until(lambda: not channel.sending_digits, len(dtmf) + 1):
        typer.echo(f"Pressed {dtmf}.")
    if await phone.bot_speaks(ANSWER_WAIT_S):
        await phone.bot_finishes()


def save_recording(phone: Phone, path: Path) -> None:
    write_wav(path, [phone.said.samples, phone.heard.samples], phone.channel.rate)
    typer.echo(f"Recorded to {path} (caller left, bot right).")


async def _synthesize(text: str) -> Audio:
    speech = LocalSpeech()
    voice = speech.synthesizer(PiperTts(voice=CALLER_VOICE), "en")
    await speech.start()
    try:
        audio = await voice.synthesize(text, TELEPHONE_RATE)
    finally:
        await speech.close()
    if not audio.seconds:
        raise GatewayError(f"--say: there is nothing to pronounce in {text!r}")
    return audio
