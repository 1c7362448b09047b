"""Connections to what the configuration names: one HTTP client, and WebSockets that never make a call wait."""

from gateway.link.client import ThrottlingConnector, WebClient, read_piece
from gateway.link.payload import base64_pieces, has_too_many_values
from gateway.link.retry import LinkError, retried
from gateway.link.socket import Closed, Link, TooManyValues

__all__ = [
    "Closed",
    "Link",
    "LinkError",
    "ThrottlingConnector",
    "TooManyValues",
    "WebClient",
    "base64_pieces",
    "has_too_many_values",
    "read_piece",
    "retried",
]
