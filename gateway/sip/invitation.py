"""An incoming call that has not been answered yet (RFC 3261 §13.3)."""

import asyncio
from collections.abc import Callable, Container

from gateway.net import Address
from gateway.sip.body import session_description
from gateway.sip.channel import Channel
from gateway.sip.core import Core
from gateway.sip.dialog import Dialog
from gateway.sip.errors import ParseError, Refusal
from gateway.sip.headers import extra_fields
from gateway.sip.message import Fields
from gateway.sip.offer_answer import Media, Negotiator
from gateway.sip.provisional import ReliableProvisional
from gateway.sip.session import Session
from gateway.sip.transaction import ServerTransaction
from gateway.sip.uri import Uri

RING_LIMIT_T1 = 360  # three minutes, after which a proxy may give up too (Timer C)


class Invitation:
    """Answer or reject it, now or later.

    user        The user in the Request-URI.
    dialled     The number that was dialled: `user`, or the user in To if the Request-URI has none or only names the
                Contact that we registered. Like `caller`, it is a `Uri.number`.
    caller      The user in From.
    source      The address that the INVITE came from, and `transport` how: "udp", "tcp" or "tls".
    local_host  Our real address towards the caller, for the RTP socket.
    account     The username that the caller proved, or None if its address was admitted.
    has_offer   False for an INVITE without SDP: skip `negotiate`, answer, and wait for `Session.on_media`.
    cancelled   A future, set if the call goes away unanswered: the caller gives up, it rings out, or the agent closes.
    """

    def __init__(
        self,
        core: Core,
        transaction: ServerTransaction,
        account: str | None = None,
        *,
        contact_users: Container[str] = (),
    ) -> None:
        self.request = request = transaction.request
        self.peer = peer = transaction.source
        self.call_id = request.call_id
        self.source, self.transport = peer.address, peer.transport
        self.local_host = core.transport.host_towards(peer)
        self.account = account
        self.user = Uri.parse(request.uri).user
        registered = self.user in contact_users
        self.dialled = (_user_of(request.to.uri) if registered or not self.user else "") or _user_of(request.uri)
        self.caller = _user_of(request.from_.uri)
        self.cancelled: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._core, self._transaction = core, transaction
        self._offer = session_description(request)
        self.has_offer = self._offer is not None
        self._dialog = Dialog.as_callee(request, transaction.tag, self.source)
        self._channel = Channel(core, self._dialog, peer, request.via.host)
        self._local = core.transport.local_towards(peer)
        media_host = core.transport.media_host_towards(peer, self._local)
        self._negotiator = Negotiator(Address(media_host, 0), core.options.codecs, core.options.srtp)
        self._timer = core.session_timer()
        self._terms, self._timer_fields = self._timer.grant(request)
        self._record_route = [("Record-Route", row) for row in request.headers.rows("Record-Route")]
        self._provisional: ReliableProvisional | None = None
        self._session: Session | None = None
        timers = core.transactions.timers
        self._ring_limit = timers.call_later(RING_LIMIT_T1 * timers.t1, lambda: self.withdraw(480))
        self.dialog_id = self._dialog.id  # this and the two callbacks are the agent's
        self.on_session: Callable[[Session], None] = lambda session: None
        self.on_settled: Callable[[], object] = lambda: None

    def header(self, name: str) -> str | None:
        """The first field of that name in the INVITE, in any case. `request.headers` has them all."""
        return next(iter(self.request.headers.rows(name)), None)

    def ring(self) -> None:
        """Send 180, reliably if the caller requires that."""
        fields = (*self._record_route, self._channel.contact(self._local))
        if not self.request.lists("Require", "100rel"):
            self._transaction.respond(180, fields)
        # Without an offer, a reliable 180 would have to carry ours (RFC 3262 §5), and there is no port for it yet.
        elif self.has_offer and self._transaction.pending and not self._provisional:
            timers = self._core.transactions.timers
            self._provisional = ReliableProvisional(timers, self._transaction, 180, fields, lambda: self.withdraw(504))

    def reject(self, status: int, headers: Fields = ()) -> None:
        """Does nothing if the call is already answered, rejected or cancelled."""
        if not 300 <= status <= 699:
            raise ValueError(f"{status} is not a refusal")
        self._transaction.respond(status, extra_fields(headers, allowing=("contact",)))
        self._settle()

    def negotiate(self) -> Media:
        """What `answer` would agree to, keys included. Raises NotAcceptable, also if there is no offer."""
        return self._negotiator.preview(self._offer)

    def answer(self, rtp_port: int, headers: Fields = ()) -> Session:
        """If it is too late, the session has already ended, as "cancelled". Raises NotAcceptable."""
        if self._session is None:
            fields = (*self._record_route, *self._timer_fields, *extra_fields(headers))
            negotiator = self._negotiator
            negotiator.rtp = Address(negotiator.rtp.host, rtp_port)
            if self._offer:
                media, description = negotiator.answer(self._offer)
            else:  # this offer gets no second try, so optional SRTP follows the signalling
                media, description = None, negotiator.offer(encrypt=self.transport == "tls")
            self._session = session = Session(self._channel, negotiator, self._timer, media, caller=False)
            self.on_session(session)
            if self._transaction.pending:
                session.provisional = self._provisional
                session.accept(self._transaction, description, fields, is_offer=media is None)
                session.confirm(self.request, self._terms)
            else:
                session.discard("cancelled")
            self._settle()
        return self._session

    # The rest is for the agent.

    def on_request(self, transaction: ServerTransaction) -> None:
        """A request in the early dialog."""
        request = transaction.request
        if request.method == "BYE":  # §15
            transaction.respond(200)
            self.withdraw(487)
        elif request.method == "PRACK":
            transaction.respond(200 if self._provisional and self._provisional.acknowledged_by(request) else 481)
        elif request.method == "INVITE" or (request.method == "UPDATE" and request.body):  # §14.2, RFC 3311 §5.2
            raise Refusal(500, "the INVITE has not been answered", [("Retry-After", "2")])
        else:
            transaction.respond(200, [self._channel.contact(self._local)])

    def withdraw(self, status: int) -> None:
        """End the call over the application's head."""
        if self._session:
            self._session.hang_up()
        elif self._transaction.pending:
            self.reject(status)
            if not self.cancelled.done():
                self.cancelled.set_result(None)

    def _settle(self) -> None:
        self._ring_limit.cancel()
        if self._provisional:
            self._provisional.stop()
        self.on_settled()


def _user_of(uri: str) -> str:
    try:
        return Uri.parse(uri).number
    except ParseError:  # From and To may have any scheme
        return ""
