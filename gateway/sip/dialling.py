"""An outgoing call that has not been answered yet (RFC 3261 §13.2, RFC 3262 §4)."""

import asyncio
import secrets
from collections.abc import Callable, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field, replace

from gateway.net import Address
from gateway.sip.body import CONTENT_TYPE, session_description
from gateway.sip.channel import Channel
from gateway.sip.core import Core, route_through
from gateway.sip.dialog import MAX_FORWARDS, Dialog, DialogId
from gateway.sip.digest import Credentials
from gateway.sip.errors import CallFailed, FailureReason, NotAcceptable, ParseError, Refusal, UnsupportedMediaType
from gateway.sip.exchange import Exchange
from gateway.sip.headers import Headers, seconds
from gateway.sip.hop import Hop
from gateway.sip.message import ALLOW, PRODUCT, SUPPORTED, Request, Response
from gateway.sip.offer_answer import Media, Negotiator
from gateway.sip.session import Session
from gateway.sip.transaction import ServerTransaction, new_via
from gateway.sip.uri import Uri, escape_user

MAX_FORKS = 16
MAX_INVITES = 16

_BAD_ANSWER = (NotAcceptable, ParseError, UnsupportedMediaType)


@dataclass(frozen=True, slots=True)
class DialArguments:
    """The arguments of `UserAgent.dial`."""

    target: Uri
    rtp_port: int
    user: str
    domain: str | None
    headers: Sequence[tuple[str, str]]
    credentials: Credentials | None
    proxy: Uri | None
    call_id: str | None = None


@dataclass(slots=True)
class EarlyDialog:
    """One fork of the call, with its own offers and answers."""

    channel: Channel
    negotiator: Negotiator
    media: Media | None = None
    rseq: int | None = None
    updated: bool = False  # an UPDATE has replaced the first answer

    def on_request(self, transaction: ServerTransaction) -> None:
        request, channel = transaction.request, self.channel
        if request.method != "UPDATE":
            transaction.respond({"INVITE": 491, "INFO": 200, "OPTIONS": 200}.get(request.method, 481))
            return
        contact = channel.contact(channel.core.transport.local_towards(transaction.source))
        if not (offer := session_description(request)):
            transaction.respond(200, [contact])
        elif self.media is None:
            raise Refusal(491, "our own offer has not been answered")
        else:
            self.media, answer = self.negotiator.answer(offer)
            self.updated = True
            transaction.respond(200, [contact, CONTENT_TYPE], answer)


@dataclass(frozen=True, slots=True)
class Diallings:
    """One agent's INVITEs that have no final response yet, and their forks."""

    pending: "set[Dialling]" = field(default_factory=set)
    early_dialogs: dict[DialogId, EarlyDialog] = field(default_factory=dict)


class Dialling:
    """Sends the INVITE. It outlives `answered`, as a late or forked 2xx still needs its ACK and a BYE."""

    def __init__(
        self,
        core: Core,
        arguments: DialArguments,
        hops: Sequence[Hop],
        table: Diallings,
        on_session: Callable[[Session], None],
    ) -> None:
        self.answered: asyncio.Future[Session] = asyncio.get_running_loop().create_future()
        self.peer: Hop | None = None  # once it has responded
        self._core, self._arguments, self._table, self._on_session = core, arguments, table, on_session
        self._call_id, self._tag, self._sequence = arguments.call_id or secrets.token_hex(12), secrets.token_hex(8), 0
        self._domain = arguments.domain
        self._negotiator = Negotiator(Address("", arguments.rtp_port), core.options.codecs, core.options.srtp)
        self._encrypt = core.options.srtp == "optional"
        self._timer = core.session_timer()
        self._forks: dict[str, EarlyDialog] = {}  # by remote tag
        self._acks: dict[str, Callable[[], None]] = {}
        self._session: Session | None = None
        table.pending.add(self)
        self._exchange = Exchange(core, self._build, self._on_response, arguments.credentials)
        self._exchange.start(hops)

    def abandon(self) -> None:
        """Nobody is waiting for the call any more."""
        self.answered.cancel()
        self._exchange.cancel()
        if self._session:
            self._session.hang_up()

    def fail(self, cause: str, status: int | None = None, reason: FailureReason | None = None) -> None:
        if not self.answered.done():
            self.answered.set_exception(CallFailed(f"call to {self._arguments.target} failed: {cause}", status, reason))
        self._exchange.cancel()

    def _build(self, local: Hop) -> Request:
        arguments, target = self._arguments, self._arguments.target
        self._sequence += 1
        self._forget_early_dialogs()
        self._forks.clear()
        self._domain = self._domain or local.address.host
        media_host = self._core.transport.media_host_towards(self._exchange.hop, local)
        self._negotiator.rtp = Address(media_host, arguments.rtp_port)
        secure = target.scheme == "sips"
        fields = (
            ("Via", str(new_via(local))),
            MAX_FORWARDS,
            *route_through(arguments.proxy),
            (
                "From",
                f"<{Uri('sips' if secure else 'sip', escape_user(arguments.user), self._domain)}>;tag={self._tag}",
            ),
            ("To", f"<{Uri(target.scheme, target.userinfo, target.host, target.port)}>"),
            ("Call-ID", self._call_id),
            ("CSeq", f"{self._sequence} INVITE"),
            ("Contact", f"<{local.uri(secure=secure)}>"),
            ALLOW,
            SUPPORTED,
            *self._timer.ask(),
            ("User-Agent", PRODUCT),
            *arguments.headers,
            CONTENT_TYPE,
        )
        offer = self._negotiator.offer(self._encrypt)
        return Request("INVITE", str(replace(target, headers="")), headers=Headers(fields), body=offer)

    def _on_response(self, response: Response | None) -> None:
        if response and response.status < 200:
            self.peer = self._exchange.hop
            with suppress(*_BAD_ANSWER):  # the final response decides
                self._on_provisional(response)
            return
        if response and self._amend(response):
            self._exchange.repeat()
            return
        self._table.pending.discard(self)
        self._forget_early_dialogs()
        if response is None:
            self.fail(self._exchange.failure)
        elif response.status >= 300:
            self.fail(f"{response.status} {response.reason}", response.status)
        elif response.to.tag in self._acks:
            self._acks[response.to.tag]()
        elif len(self._acks) < MAX_FORKS:
            self._on_new_dialog(response)

    def _amend(self, refusal: Response) -> bool:
        """Whether another INVITE can meet the objection."""
        if self.answered.done() or self._sequence >= MAX_INVITES:
            return False
        if refusal.status in (488, 606) and self._encrypt:
            self._encrypt = False
            return True
        return refusal.status == 422 and self._timer.raise_minimum(refusal)

    def _fork(self, response: Response) -> EarlyDialog:
        exchange, arguments = self._exchange, self._arguments
        dialog = Dialog.as_caller(exchange.request, response)
        channel = Channel(
            self._core, dialog, exchange.hop, "", arguments.credentials, proxied=arguments.proxy is not None
        )
        return EarlyDialog(channel, copy(self._negotiator))

    def _on_provisional(self, response: Response) -> None:
        if not (tag := response.to.tag) or (tag not in self._forks and len(self._forks) >= MAX_FORKS):
            return
        fork = self._forks[tag] = self._forks.get(tag) or self._fork(response)
        self._table.early_dialogs[fork.channel.dialog.id] = fork
        if response.lists("Require", "100rel") and (rseq := seconds(response.headers.get("RSeq"))):
            if fork.rseq is not None and rseq != fork.rseq + 1:  # a retransmission, or out of order
                return
            fork.rseq = rseq
            fork.channel.send(fork.channel.exchange("PRACK", lambda _: None, [("RAck", f"{rseq} {response.cseq}")]))
        if fork.media is None and (answer := session_description(response)):
            fork.media = fork.negotiator.accept(answer)

    def _forget_early_dialogs(self) -> None:
        for tag in self._forks:
            self._table.early_dialogs.pop(DialogId(self._call_id, self._tag, tag), None)

    def _on_new_dialog(self, response: Response) -> None:
        try:
            fork = self._fork(response)  # the 2xx has the last word on the route set (§13.2.2.4)
        except ParseError as error:
            self.fail(f"the answer is malformed: {error}", reason="not_acceptable")
            return
        channel, media = fork.channel, None
        if early := self._forks.get(response.to.tag):
            channel.dialog.local_sequence = early.channel.dialog.local_sequence
            if early.media and (early.updated or not response.body.strip()):
                fork.negotiator, media = early.negotiator, early.media
        self._acks[response.to.tag] = acknowledge = channel.acknowledgement(self._exchange.request)
        acknowledge()
        try:
            media = media or fork.negotiator.accept(session_description(response))
        except _BAD_ANSWER as error:  # a 2xx cannot be refused, only acknowledged and ended
            self.fail(f"the answer is not acceptable: {error}", reason="not_acceptable")
        session = Session(channel, fork.negotiator, self._core.session_timer(), media, caller=True)
        self._on_session(session)
        if self.answered.done():
            session.hang_up()
            return
        self._exchange.cancel()  # in case it was a server that we had given up on
        session.confirm(response, self._timer.granted(response))
        self._session = session
        self.answered.set_result(session)
