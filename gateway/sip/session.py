"""An answered call, the same for caller and callee (RFC 3261 §13.3.1.4, §14.2, §15; RFC 3311)."""

import asyncio
import re
from collections.abc import Callable
from typing import TypeVar

import structlog

from gateway.sip.body import ACCEPT, CONTENT_TYPE, session_description
from gateway.sip.channel import Channel
from gateway.sip.dtmf import key_in
from gateway.sip.errors import CallFailed, NotAcceptable, ParseError, Refusal, UnsupportedMediaType
from gateway.sip.headers import extra_fields
from gateway.sip.message import ALLOW, SUPPORTED, Fields, Message, Request, Response
from gateway.sip.offer_answer import Media, Negotiator
from gateway.sip.provisional import ReliableProvisional
from gateway.sip.refresh import Refresher
from gateway.sip.session_timer import SessionTimer, Terms
from gateway.sip.timers import Retransmission
from gateway.sip.trace import mask
from gateway.sip.transaction import ServerTransaction
from gateway.sip.transfer import Transfer
from gateway.sip.uri import Uri, escape_user

log = structlog.get_logger()

T = TypeVar("T")


class Session:
    """A call in progress. Hold, re-INVITEs and session timers need nothing from the application but `on_media`.

    media     What is agreed now. None only after an INVITE without SDP, until its ACK.
    on_media  Set it to hear of every change of `media`, that first one included. Read `media` when you set it.
    on_dtmf   Set it to get the keys that come by INFO, each one of 0-9, *, # and A-D.
    ended     A future with the reason: "remote_bye", "local_bye", "no_ack", "cancelled", "session_expired", or
              "bad_answer" if the peer answered an offer of ours with SDP that we cannot take.
    """

    def __init__(
        self, channel: Channel, negotiator: Negotiator, timer: SessionTimer, media: Media | None, *, caller: bool
    ) -> None:
        self.dialog = channel.dialog
        self.call_id = self.dialog.id.call_id
        self.media = media
        self.on_media: Callable[[Media], None] | None = None
        self.on_dtmf: Callable[[str], None] | None = None
        self.ended: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        self.channel = channel
        self.provisional: ReliableProvisional | None = None  # its PRACK may come after our 2xx
        self.on_acknowledged: Callable[[], None] = lambda: None  # these two are the agent's
        self.on_discarded: Callable[[], None] = lambda: None
        self._core, self._negotiator = channel.core, negotiator
        self._over = False  # not ended.done(): cancelling a task that awaits a future cancels the future
        self._bye_sent = False
        self._bye_headers: Fields = ()
        self._unacknowledged: tuple[int, Retransmission] | None = None
        self._answer_due = False  # our 2xx held the offer
        self._transfer: Transfer | None = None
        self._refresher = Refresher(
            channel,
            timer,
            negotiator,
            owns_call_id=caller,
            can_offer=lambda: not self._unacknowledged,
            on_answer=self._take_answer,
            on_expiry=lambda: self._finish("session_expired"),
        )

    def hang_up(self, headers: Fields = ()) -> None:
        """End the call now. The BYE waits until our 2xx is acknowledged, so that it cannot overtake it (§15).

        `headers` go on the BYE. One that is unsafe to send raises ValueError, and the call goes on.
        """
        fields = extra_fields(headers)
        if not self._over:
            self._bye_headers = fields
            self._finish("local_bye")

    async def refer(
        self,
        target: Uri | str,
        headers: Fields = (),
        timeout_s: float = 30,
        *,
        on_report: Callable[[int], None] = lambda status: None,
    ) -> None:
        """Ask the peer to transfer its party to `target`: a URI, or an extension at the peer, such as "200".

        Returns once the peer reports an answer; then call `hang_up`. Raises CallFailed, and the call goes on unless
        its `reason` is "ended": the peer hung up without a report, as some do once they have accepted a transfer.
        A time-out ends only our wait, for a REFER cannot be taken back. `headers` go on the REFER. Raises ValueError
        for a header that is unsafe to send, and ParseError for such a target.

        `on_report` gets 100 when the peer accepts the REFER, and then each status that it reports. For an attended
        transfer, `target` is the `dialog.replacing_uri` of the other call.
        """
        uri, fields = self._refer_target(target), extra_fields(headers)
        if self._over:
            raise CallFailed(f"transfer to {uri} failed: the call has ended", reason="ended")
        if self._transfer:
            raise CallFailed(f"transfer to {uri} failed: another transfer is under way", reason="rejected")
        self._transfer = transfer = Transfer(self.channel, uri, fields, on_report)
        try:
            await asyncio.wait([transfer.outcome], timeout=timeout_s)
        finally:
            self._transfer = None
            transfer.fail(f"no answer within {timeout_s:g} s", None, "no_answer" if transfer.accepted else None)
        if failure := transfer.outcome.result():
            raise failure

    # The rest is for the agent.

    def confirm(self, message: Message, terms: Terms | None) -> None:
        """The peer's INVITE, UPDATE or 2xx has set up or refreshed the session."""
        if message.headers.rows("Allow"):
            self._refresher.by_update = message.lists("Allow", "update")
        self._refresher.start(terms)

    def accept(self, invite: ServerTransaction, description: bytes, headers: Fields, *, is_offer: bool) -> None:
        """Send 200 until it is acknowledged, on any transport: a later hop may be UDP."""
        self._stop_repeating()
        self._answer_due = is_offer
        self._succeed(invite, headers, description)
        timers = self._core.transactions.timers
        repeating = Retransmission(timers, invite.repeat_response, self._give_up_on_ack, timers.t2)
        self._unacknowledged = invite.request.cseq.number, repeating

    def on_ack(self, ack: Request) -> None:
        if self._unacknowledged and self._unacknowledged[0] == ack.cseq.number:
            self._stop_repeating()
            self.on_acknowledged()
            answer_due, self._answer_due = self._answer_due, False
            if self._over:
                self._send_bye()
            elif answer_due:
                self._take_answer(ack)

    def on_request(self, transaction: ServerTransaction) -> None:
        request = transaction.request
        if request.method == "PRACK":  # it may be overtaken, so its number does not count
            transaction.respond(200 if self.provisional and self.provisional.acknowledged_by(request) else 481)
            return
        if not self.dialog.advance(request):
            raise Refusal(500, "CSeq out of order")
        self.channel.heard(request, transaction.source)
        match request.method:
            case "BYE":
                transaction.respond(200)
                self.discard("remote_bye")
            case "NOTIFY":
                self._on_notify(transaction)
            case "OPTIONS":
                transaction.respond(200, (ALLOW, SUPPORTED, *ACCEPT))
            case _ if self._over:
                transaction.respond(481)
            case "INFO":
                key = key_in(request)
                transaction.respond(200)
                if key:
                    self._tell(self.on_dtmf, key)
            case _:
                self._on_modification(transaction)

    def abort(self) -> None:
        """The agent is closing and cannot wait any longer, not even for the ACK."""
        self._send_bye()
        self.discard("local_bye")

    def discard(self, reason: str) -> None:
        self._stop_repeating()
        self._end(reason)
        self.on_discarded()

    def _on_modification(self, transaction: ServerTransaction) -> None:
        """A re-INVITE or an UPDATE. If it is refused, the session stays as it was."""
        request = transaction.request
        offer = session_description(request)
        if (offer or request.method == "INVITE") and (self._answer_due or self._refresher.offering):
            raise Refusal(491, "our own offer has not been answered")
        terms, fields = self._refresher.timer.grant(request)
        if offer:
            self._negotiator.preview(offer)
        self.dialog.refresh_target(request)
        media, description = self._negotiator.answer(offer) if offer else (None, b"")
        if request.method == "INVITE":
            self.accept(transaction, description or self._negotiator.offer(), fields, is_offer=not offer)
        else:
            self._succeed(transaction, fields, description)
        self.confirm(request, terms)
        if media:
            self._change(media)

    def _on_notify(self, notify: ServerTransaction) -> None:
        if notify.request.event != "refer":
            raise Refusal(489, "we subscribe to nothing but the outcome of a REFER")
        notify.respond(200)
        if self._transfer:
            self._transfer.on_notify(notify.request)

    def _succeed(self, transaction: ServerTransaction, headers: Fields, description: bytes) -> None:
        contact = self.channel.contact(self._core.transport.local_towards(transaction.source))
        content = [CONTENT_TYPE] if description else []
        transaction.respond(200, (*headers, contact, ALLOW, SUPPORTED, *content), description)

    def _take_answer(self, message: Message) -> None:
        try:
            answer = session_description(message)
            if answer is None and self.media:  # a peer with nothing to change may leave it out
                return
            media = self._negotiator.accept(answer)
        except (NotAcceptable, ParseError, UnsupportedMediaType) as error:
            log.warning("sip_bad_answer", call_id=self.call_id, cause=mask(str(error))[:200])
            self._finish("bad_answer")
        else:
            self._change(media)

    def _change(self, media: Media) -> None:
        if media != self.media:
            self.media = media
            self._tell(self.on_media, media)

    def _tell(self, callback: Callable[[T], None] | None, news: T) -> None:
        try:
            if callback:
                callback(news)
        except Exception:  # the application's fault ends this call and no other
            log.exception("sip_callback_failed", call_id=self.call_id)
            self.hang_up()

    def _refer_target(self, target: Uri | str) -> Uri:
        if isinstance(target, Uri) or re.match(r"(?i)(sips?|tel):", target):
            return Uri.parse(str(target))
        peer = self.dialog.remote_target
        return Uri.parse(str(Uri(peer.scheme, escape_user(target), peer.host, peer.port)))

    def _give_up_on_ack(self) -> None:
        local = self._core.transport.local_towards(self.channel.peer)
        log.warning("sip_no_ack", call_id=self.call_id, peer=str(self.channel.peer), contact=str(local.address))
        self._stop_repeating()
        self._finish("no_ack")

    def _stop_repeating(self) -> None:
        if self._unacknowledged:
            self._unacknowledged[1].cancel()
            self._unacknowledged = None

    def _finish(self, reason: str) -> None:
        self._end(reason)
        if not self._unacknowledged:
            self._send_bye()

    def _end(self, reason: str) -> None:
        self._over = True
        self._refresher.stop()
        if self._transfer:
            self._transfer.fail("the call has ended", reason="ended")
        if not self.ended.done():
            self.ended.set_result(reason)

    def _send_bye(self) -> None:
        if not self._bye_sent:
            self._bye_sent = True
            self.channel.send(self.channel.exchange("BYE", self._on_bye_reply, self._bye_headers))

    def _on_bye_reply(self, response: Response | None) -> None:
        if response is None:
            log.info("sip_bye_unanswered", call_id=self.call_id)
        if response is None or response.status >= 200:
            self.discard("local_bye")
