"""Dialogs (RFC 3261 §12): who the two ends are, and how a request gets from one to the other."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple, Self
from urllib.parse import quote

from gateway.net import Address
from gateway.sip.errors import ParseError
from gateway.sip.headers import CSeq, Headers, NameAddr
from gateway.sip.hop import Hop
from gateway.sip.message import PRODUCT, Fields, Message, Request, Response
from gateway.sip.transaction import new_via
from gateway.sip.uri import Uri

MAX_FORWARDS = ("Max-Forwards", "70")


class DialogId(NamedTuple):
    call_id: str
    local_tag: str
    remote_tag: str

    @classmethod
    def of(cls, incoming: Request) -> Self:
        return cls(incoming.call_id, incoming.to.tag, incoming.from_.tag)


@dataclass(slots=True)
class Dialog:
    """Building or refreshing one raises ParseError if a Contact or Record-Route is unusable."""

    id: DialogId
    local: str  # the From and To fields of our requests
    remote: str
    remote_target: Uri
    route_set: list[Uri]
    local_sequence: int
    remote_sequence: int | None
    secure: bool  # our Contact must be a sips: URI

    @classmethod
    def as_callee(cls, invite: Request, tag: str, source: Address) -> Self:
        """§12.1.1. An RFC 2543 caller may give no Contact."""
        target, routes = _contact(invite) or Uri("sip", "", *source), _record_route(invite)
        return cls(
            id=DialogId(invite.call_id, tag, invite.from_.tag),
            local=f"{invite.headers.get('To')};tag={tag}",
            remote=invite.headers.get("From"),
            remote_target=target,
            route_set=routes,
            local_sequence=0,
            remote_sequence=invite.cseq.number,
            secure=invite.uri.lower().startswith("sips:") or (routes[0] if routes else target).scheme == "sips",
        )

    @classmethod
    def as_caller(cls, invite: Request, response: Response) -> Self:
        """§12.1.2."""
        return cls(
            id=DialogId(invite.call_id, invite.from_.tag, response.to.tag),
            local=invite.headers.get("From"),
            remote=response.headers.get("To"),
            remote_target=_contact(response) or Uri.parse(invite.uri),
            route_set=_record_route(response)[::-1],
            local_sequence=invite.cseq.number,
            remote_sequence=None,
            secure=invite.uri.startswith("sips:"),
        )

    @property
    def next_hop(self) -> Uri:
        return self.route_set[0] if self.route_set else self.remote_target

    def advance(self, request: Request) -> bool:
        """Note the request's sequence number. False if it is out of order (§12.2.2)."""
        if self.remote_sequence is not None and request.cseq.number < self.remote_sequence:
            return False
        self.remote_sequence = request.cseq.number
        return True

    @property
    def replacing_uri(self) -> Uri:
        """Whoever calls it takes our place in this dialog (RFC 3891). The tags are named as the peer sees them."""
        replaces = f"{self.id.call_id};to-tag={self.id.remote_tag};from-tag={self.id.local_tag}"
        return replace(self.remote_target, headers=f"Replaces={quote(replaces, safe='')}")

    def refresh_target(self, message: Message) -> None:
        self.remote_target = _contact(message) or self.remote_target

    def refresh_target_if_sound(self, response: Response) -> None:
        """A response cannot be refused."""
        with suppress(ParseError):
            self.refresh_target(response)

    def request(
        self, method: str, sent_by: Hop, headers: Fields = (), body: bytes = b"", number: int | None = None
    ) -> Request:
        """§12.2.1.1. An ACK takes the `number` of its INVITE, by default that of the last request."""
        if method != "ACK":
            self.local_sequence += 1
        uri, routes = self.remote_target, self.route_set
        if routes and routes[0].parameter("lr") is None:  # a strict router wants itself in the Request-URI
            uri, routes = routes[0], [*routes[1:], uri]
        fields = (
            ("Via", str(new_via(sent_by))),
            MAX_FORWARDS,
            *(("Route", f"<{route}>") for route in routes),
            ("From", self.local),
            ("To", self.remote),
            ("Call-ID", self.id.call_id),
            ("CSeq", str(CSeq(number or self.local_sequence, method))),
            ("User-Agent", PRODUCT),
            *headers,
        )
        return Request(method, str(replace(uri, headers="")), headers=Headers(fields), body=body)


def _contact(message: Message) -> Uri | None:
    contacts = message.headers.values("Contact")
    return Uri.parse(NameAddr.parse(contacts[0]).uri) if contacts else None


def _record_route(message: Message) -> list[Uri]:
    return [Uri.parse(NameAddr.parse(value).uri) for value in message.headers.values("Record-Route")]
