"""A SIP user agent, caller and callee, over UDP, TCP and TLS.

    options = Options(advertise="203.0.113.7", srtp="optional", tls=Tls("cert.pem", "key.pem"))
    listeners = [Listener(Address("0.0.0.0", 5060)), Listener(Address("0.0.0.0", 5061), "tls")]
    agent = await UserAgent.open(listeners, on_invite, admits=is_trunk, options=options)
    agent.register(Uri.parse("sip:pbx.example"), "bot", Credentials("bot", password))
    session = await agent.dial(Uri.parse("sip:100@pbx.example"), rtp_port)

The API is in the docstrings of UserAgent, Options, Limits, Invitation, Session, Media, Registration and CallFailed.

From the wire up: uri, headers, message, framing, skim, body, sdp, sdes, offer_answer, digest, dtmf, transaction,
provisional, dialog and session_timer take no I/O. locate, sockets, connection and transport move messages, and core
bundles those layers. exchange and channel send requests through it, for a session, an invitation, a dialling or a
registration. Above them, calls keeps the table of calls, and admission and dispatch take requests in.
"""

from gateway.sip.agent import UserAgent
from gateway.sip.digest import Credentials
from gateway.sip.errors import CallFailed, FailureReason, NotAcceptable, ParseError, TransportError
from gateway.sip.invitation import Invitation
from gateway.sip.limits import Limits
from gateway.sip.locate import Resolver, Srv
from gateway.sip.offer_answer import Media, SrtpPolicy
from gateway.sip.options import Listener, Options, Tls
from gateway.sip.registration import Registration, RegistrationState
from gateway.sip.sdes import SrtpKeys
from gateway.sip.session import Session
from gateway.sip.sockets import local_host_towards
from gateway.sip.trace import Traced
from gateway.sip.uri import Uri

__all__ = [
    "CallFailed",
    "Credentials",
    "FailureReason",
    "Invitation",
    "Limits",
    "Listener",
    "Media",
    "NotAcceptable",
    "Options",
    "ParseError",
    "Registration",
    "RegistrationState",
    "Resolver",
    "Session",
    "SrtpKeys",
    "SrtpPolicy",
    "Srv",
    "Tls",
    "Traced",
    "TransportError",
    "Uri",
    "UserAgent",
    "local_host_towards",
]
