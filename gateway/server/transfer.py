"""Where a transfer goes."""

import re

from gateway.config.network import Trunk
from gateway.server.outbound import resolve
from gateway.sip import Uri

_NUMBER = re.compile(r"\+?[0-9*#]+")
_PUBLIC_NUMBER = re.compile(r"\+[0-9]+|[0-9]{7,}")


def refer_target(to: str, peer: Uri, trunk: Trunk | None) -> Uri:
    """A carrier's Contact is one of its private addresses, at which it knows no number. Raises a GatewayError."""
    form = trunk.refer_to if trunk else "peer"
    if form == "tel" and _NUMBER.fullmatch(to):
        return Uri.parse(f"tel:{to.replace('#', '%23')}")
    at_server = form == "server" or (form == "auto" and _PUBLIC_NUMBER.fullmatch(to))
    home = Uri.parse(trunk.server) if trunk and at_server else peer
    return resolve(to, Uri(home.scheme, "", home.host, home.port))
