"""Requests and responses (RFC 3261 §7), to and from bytes."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from gateway import __version__
from gateway.net import Address
from gateway.sip.errors import ParseError
from gateway.sip.headers import TOKEN, CSeq, Headers, NameAddr, Via
from gateway.sip.limits import Limits

Fields = Iterable[tuple[str, str]]

PRODUCT = f"voicebot-gateway/{__version__}"
ALLOWED_METHODS = ("INVITE", "ACK", "CANCEL", "BYE", "OPTIONS", "UPDATE", "PRACK", "INFO", "NOTIFY")
ALLOW = ("Allow", ", ".join(ALLOWED_METHODS))
EXTENSIONS = ("100rel", "timer")
SUPPORTED = ("Supported", ", ".join(EXTENSIONS))
MAX_MESSAGE_BYTES = Limits().message_bytes

_EMPTY_LINE = re.compile(rb"\r?\n\r?\n")
_STATUS_LINE = re.compile(r"(?ai:SIP)/2\.0 +([1-6][0-9][0-9])(?: ([^\r]*))?")
_REQUEST_LINE = re.compile(rf"({TOKEN}) +([^ \r]+) +(?ai:SIP)/([0-9]+\.[0-9]+) *")


REASON_PHRASES = {  # RFC 3261 §21
    100: "Trying",
    180: "Ringing",
    183: "Session Progress",
    200: "OK",
    302: "Moved Temporarily",
    400: "Bad Request",
    401: "Unauthorized",
    403: "Forbidden",
    404: "Not Found",
    405: "Method Not Allowed",
    407: "Proxy Authentication Required",
    408: "Request Timeout",
    415: "Unsupported Media Type",
    416: "Unsupported URI Scheme",
    420: "Bad Extension",
    422: "Session Interval Too Small",
    480: "Temporarily Unavailable",
    481: "Call/Transaction Does Not Exist",
    482: "Loop Detected",
    484: "Address Incomplete",
    486: "Busy Here",
    487: "Request Terminated",
    488: "Not Acceptable Here",
    489: "Bad Event",
    491: "Request Pending",
    500: "Server Internal Error",
    501: "Not Implemented",
    502: "Bad Gateway",
    503: "Service Unavailable",
    504: "Server Time-out",
    505: "Version Not Supported",
    513: "Message Too Large",
    600: "Busy Everywhere",
    603: "Decline",
}


@dataclass(frozen=True, kw_only=True, eq=False)
class Message:
    headers: Headers
    body: bytes = field(default=b"", repr=False)  # may hold keys

    @cached_property
    def via(self) -> Via:
        """The topmost one."""
        if not (vias := self.headers.values("Via")):
            raise ParseError("missing Via header")
        return Via.parse(vias[0])

    @cached_property
    def from_(self) -> NameAddr:
        return NameAddr.parse(self.headers.one("From"))

    @cached_property
    def to(self) -> NameAddr:
        return NameAddr.parse(self.headers.one("To"))

    @cached_property
    def cseq(self) -> CSeq:
        return CSeq.parse(self.headers.one("CSeq"))

    @cached_property
    def call_id(self) -> str:
        if not re.fullmatch(r"[!-~]+", call_id := self.headers.one("Call-ID")):
            raise ParseError(f"malformed Call-ID {call_id!r}")
        return call_id

    def lists(self, name: str, token: str) -> bool:
        """Whether a field such as Supported or Allow has this token, given in lower case."""
        return any(token == word.strip() for row in self.headers.rows(name) for word in row.lower().split(","))

    def _serialise(self, start_line: str) -> bytes:
        fields = (*self.headers.without("Content-Length"), ("Content-Length", len(self.body)))
        return "\r\n".join((start_line, *(f"{name}: {value}" for name, value in fields), "", "")).encode() + self.body


@dataclass(frozen=True, eq=False)
class Response(Message):
    status: int
    reason: str

    def __bytes__(self) -> bytes:
        return self._serialise(f"SIP/2.0 {self.status} {self.reason}")


@dataclass(frozen=True, eq=False)
class Request(Message):
    method: str
    uri: str

    def __bytes__(self) -> bytes:
        return self._serialise(f"{self.method} {self.uri} SIP/2.0")

    @property
    def event(self) -> str:
        return self.headers.get("Event").partition(";")[0].strip().lower()

    def adding(self, fields: Fields) -> Self:
        return replace(self, headers=Headers((*self.headers, *fields)))

    def received_from(self, source: Address) -> Self:
        """Note in the top Via where the request really came from (§18.2.1, RFC 3581 §4)."""
        parameters = dict(self.via.parameters)
        if "rport" in parameters:
            parameters["rport"] = str(source.port)
        if "rport" in parameters or self.via.host != source.host:
            parameters["received"] = source.host
        vias = (str(replace(self.via, parameters=parameters)), *self.headers.values("Via")[1:])
        return replace(self, headers=Headers((*(("Via", via) for via in vias), *self.headers.without("Via"))))

    def response(self, status: int, tag: str, headers: Fields = (), body: bytes = b"") -> Response:
        """Build a response as §8.2.6 says; `tag` goes into a To field that has none."""
        to = self.headers.get("To")
        with suppress(ParseError):  # a 400 echoes what it cannot read
            if status > 100 and not self.to.tag:
                to += f";tag={tag}"
        copied = (
            *(("Via", via) for via in self.headers.rows("Via")),
            ("From", self.headers.get("From")),
            ("To", to),
            ("Call-ID", self.headers.get("Call-ID")),
            ("CSeq", self.headers.get("CSeq")),
        )
        fields = (*(row for row in copied if row[1]), *headers, ("Server", PRODUCT))
        return Response(status, REASON_PHRASES.get(status, ""), headers=Headers(fields), body=body)


class BadRequest(ParseError):
    """A faulty request with a sound Via, so that it can be told so."""

    def __init__(self, message: str, request: Request, status: int = 400) -> None:
        super().__init__(message)
        self.request = request
        self.status = status


def split_entity(data: bytes) -> tuple[str, bytes]:
    """The text before the first empty line, and the bytes after it."""
    head, *body = _EMPTY_LINE.split(data, maxsplit=1)
    return head.decode(errors="replace"), b"".join(body)


def parse(datagram: bytes, max_bytes: int = MAX_MESSAGE_BYTES) -> Request | Response:
    """Raises ParseError, or else every property of the message can be read."""
    if len(datagram) > max_bytes:
        raise ParseError(f"a message of {len(datagram)} bytes is too large")
    head, rest = split_entity(datagram.lstrip(b"\r\n"))
    start_line, _, fields = head.partition("\n")
    start_line = start_line.removesuffix("\r")
    headers, faulty = Headers.parse(fields)

    if match := _STATUS_LINE.fullmatch(start_line):
        response = Response(int(match[1]), match[2] or "", headers=headers, body=_body(headers, rest))
        _check(response, faulty)
        return response
    if not (match := _REQUEST_LINE.fullmatch(start_line)):
        raise ParseError(f"malformed start line {start_line[:80]!r}")

    request = Request(match[1], match[2], headers=headers)
    _ = request.via
    if match[3] != "2.0":
        raise BadRequest(f"SIP version {match[3]}", request, 505)
    try:
        request = replace(request, body=_body(headers, rest))
        _check(request, faulty)
    except ParseError as error:
        raise BadRequest(str(error), request) from error
    if request.cseq.method != request.method:
        raise BadRequest(f"CSeq {request.cseq} on {request.method}", request)
    return request


def _check(message: Message, faulty_lines: list[str]) -> None:
    if faulty_lines:
        raise ParseError(f"malformed header line that begins {faulty_lines[0][:16]!r}")  # the rest may be secret
    _ = message.via, message.from_, message.to, message.call_id, message.cseq


def _body(headers: Headers, rest: bytes) -> bytes:
    """In a datagram the length is optional, and bytes beyond it are discarded (§18.3)."""
    if not headers.rows("Content-Length"):
        return rest
    length = headers.one("Content-Length")
    if not re.fullmatch(r"[0-9]{1,20}", length) or int(length) > len(rest):
        raise ParseError(f"Content-Length {length!r} with a body of {len(rest)} bytes")
    return rest[: int(length)]
