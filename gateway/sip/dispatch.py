"""Checks each request as RFC 3261 §8.2 orders, and hands it to its call."""

import asyncio
from collections.abc import Callable
from typing import Literal

import structlog

from gateway.sip.admission import Admission
from gateway.sip.body import ACCEPT
from gateway.sip.calls import Call, CallTable
from gateway.sip.core import Core
from gateway.sip.dialog import DialogId
from gateway.sip.errors import NotAcceptable, ParseError, Refusal, UnsupportedMediaType, UnsupportedScheme
from gateway.sip.hop import Hop
from gateway.sip.invitation import Invitation
from gateway.sip.message import (
    ALLOW,
    ALLOWED_METHODS,
    EXTENSIONS,
    SUPPORTED,
    BadRequest,
    Fields,
    Request,
    Response,
    parse,
)
from gateway.sip.registration import Registrations
from gateway.sip.session import Session
from gateway.sip.trace import mask
from gateway.sip.transaction import ServerTransaction, State
from gateway.sip.uri import Uri

log = structlog.get_logger()

OTHER_METHODS = ("MESSAGE", "PUBLISH", "REFER", "REGISTER", "SUBSCRIBE")
UNSOLICITED_EVENTS = ("message-summary", "keep-alive")  # a PBX sends these to whoever registers


class Dispatcher:
    """The transport layer's user."""

    def __init__(
        self,
        core: Core,
        registrations: Registrations,
        on_invite: Callable[[Invitation], None] | None,
        admits: Callable[[str], bool],
        available: Callable[[], bool],
    ) -> None:
        self.calls, self.registrations = CallTable(core), registrations
        self.closing = False
        self.quiet = asyncio.Event()  # set when, closing, the last call has gone
        self._core, self._on_invite, self._available = core, on_invite, available
        self._admission = Admission(core, self.calls, registrations, admits)

    def standing(self, host: str) -> Literal["admitted", "may_authenticate", "refused"]:
        """A peer that we are in a call with may connect again."""
        standing = self._admission.standing(host)
        if standing != "admitted" and any(s.channel.peer.address.host == host for s in self.calls.sessions.values()):
            return "admitted"
        return standing

    def uses(self, hop: Hop) -> bool:
        return self.calls.uses(hop) or any(registration.peer == hop for registration in self.registrations)

    def on_connection_lost(self, hop: Hop) -> None:
        self._core.transactions.connection_lost(hop)
        for registration in self.registrations:
            registration.on_connection_lost(hop)
        self._check_quiet()

    def on_message(self, data: bytes, source: Hop, refusal: int | None) -> None:
        if not self._admission.screen(data, source, refusal):
            return
        try:
            message = parse(data, self._core.options.limits.message_bytes)
        except BadRequest as error:
            request = error.request.received_from(source.address)
            self._admission.refuse(request, source, Refusal(error.status, mask(str(error))))
            return
        except ParseError as error:
            log.info("sip_malformed", source=str(source.address), cause=mask(str(error))[:200])
            return
        if isinstance(message, Response):
            self._core.transactions.deliver(message)
        elif not self._core.transactions.absorb(message, source):
            self._on_request(message.received_from(source.address), source)
        self._check_quiet()

    def _check_quiet(self) -> None:
        if self.closing and not self.calls.awaits_peers:
            self.quiet.set()

    def _on_request(self, request: Request, source: Hop) -> None:
        core, call = self._core, self.calls.find(DialogId.of(request))
        if request.method == "ACK":
            if isinstance(call, Session):
                call.on_ack(request)
            return
        # A CANCEL cannot be challenged (§22.1); that it matches an INVITE which we admitted must do.
        in_call = bool(call or (request.method == "CANCEL" and core.transactions.cancelled_by(request)))
        try:
            account = self._admission.admit(request, source, in_call)
        except Refusal as refusal:
            self._admission.refuse(request, source, refusal)
        else:
            self._serve(core.transactions.serve(request, source), call, account)

    def _serve(self, transaction: ServerTransaction, call: Call | None, account: str | None) -> None:
        try:
            self._dispatch(transaction, call, account)
        except Refusal as error:
            _refuse(transaction, error.status, error, error.headers)
        except UnsupportedScheme as error:
            _refuse(transaction, 416, error)
        except ParseError as error:
            _refuse(transaction, 400, error)
        except UnsupportedMediaType as error:
            _refuse(transaction, 415, error, ACCEPT)
        except NotAcceptable as error:
            _refuse(transaction, 488, error)
        except Exception:  # an unanswered transaction would stay for ever
            log.exception("sip_request_failed", call_id=transaction.request.call_id)
            transaction.respond(500)

    def _dispatch(self, transaction: ServerTransaction, call: Call | None, account: str | None) -> None:
        request = transaction.request
        if request.method not in ALLOWED_METHODS:
            raise Refusal(405 if request.method in OTHER_METHODS else 501, "method not supported", [ALLOW])
        if request.method == "CANCEL":
            self._on_cancel(transaction)
            return
        if Uri.parse(request.uri).scheme == "sips" and transaction.source.transport != "tls":
            raise Refusal(416, "sips: needs TLS")
        if self._core.transactions.is_merged(transaction):
            raise Refusal(482, "the request has already come by another path")
        if unknown := ", ".join(tag for tag in request.headers.values("Require") if tag.lower() not in EXTENSIONS):
            raise Refusal(420, f"{unknown} required", [("Unsupported", unknown)])
        if call:
            call.on_request(transaction)
        elif request.method == "NOTIFY" and not request.to.tag and request.event in UNSOLICITED_EVENTS:
            transaction.respond(200)
        elif request.to.tag or request.method not in ("INVITE", "OPTIONS"):
            raise Refusal(481, "no such dialog")
        elif self.closing:
            transaction.respond(503)
        elif request.method == "OPTIONS":
            transaction.respond(200 if self._available() else 503, (ALLOW, SUPPORTED, *ACCEPT))
        else:
            self._on_new_call(transaction, account)

    def _on_cancel(self, cancel: ServerTransaction) -> None:
        """§9.2. A CANCEL that has crossed the final response is confirmed, and changes nothing."""
        request = cancel.request
        if not (invite := self._core.transactions.cancelled_by(request)):
            raise Refusal(481, "no such transaction")
        cancel.tag = invite.tag
        cancel.respond(200)
        if invitation := self.calls.invitations.get(DialogId(request.call_id, invite.tag, request.from_.tag)):
            invitation.withdraw(487)

    def _on_new_call(self, transaction: ServerTransaction, account: str | None) -> None:
        if self._on_invite is None:
            raise Refusal(480, "this agent takes no calls")
        invitation = self.calls.receive(transaction, account, {each.contact_user for each in self.registrations})
        try:
            self._on_invite(invitation)
        except NotAcceptable as error:
            _refuse(transaction, 488, error)
            invitation.reject(488)
        except Exception:  # the application's fault ends this call and no other
            log.exception("sip_on_invite_failed", call_id=invitation.call_id)
            invitation.withdraw(500)
        if transaction.state is State.TRYING:
            transaction.respond(100)


def _refuse(transaction: ServerTransaction, status: int, error: Exception, headers: Fields = ()) -> None:
    request = transaction.request
    log.info("sip_refused", call_id=request.call_id, method=request.method, status=status, cause=mask(str(error))[:200])
    transaction.respond(status, headers)
