"""Keeps an RTP channel in step with what its SIP session has agreed."""

from collections.abc import Callable

from gateway.media.channel import RtpChannel
from gateway.media.route import TELEPHONE_EVENT, Route
from gateway.media.srtp import SrtpKeys
from gateway.sip import Media, Session


def follow(session: Session, channel: RtpChannel, on_hold: Callable[[bool], None] = lambda _: None) -> None:
    def configure(media: Media) -> None:
        channel.configure(_route(media, session.channel.peer.address.host))
        on_hold(media.on_hold)

    session.on_media = configure
    if session.media:
        configure(session.media)


def _route(media: Media, signalling_host: str) -> Route:
    keys = media.srtp
    return Route(
        remote=media.remote,
        codec=media.codec,
        payload_type=media.payload_type,
        formats={**dict.fromkeys(media.dtmf_formats, TELEPHONE_EVENT), **media.formats},
        sends=media.sends,
        receives=media.receives,
        dtmf_payload_type=media.dtmf_payload_type,
        rtcp=media.rtcp,
        srtp=SrtpKeys(keys.suite, keys.local_key, keys.remote_key) if keys else None,
        signalling_host=signalling_host,
    )
