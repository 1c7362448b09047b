"""Calling out: from a destination as a user writes it to a URI, and from a request to an INVITE."""

import re
from dataclasses import replace

from pydantic import Field

from gateway.config.network import Trunk
from gateway.config.numbers import Number
from gateway.config.section import Section
from gateway.errors import GatewayError
from gateway.sip import Session, Uri, UserAgent
from gateway.sip.uri import escape_user

OUR_NAME = "gateway"


class OutboundRequest(Section):
    """The body of `POST /calls`."""

    to: str = Field(min_length=1, max_length=200)
    bot: str | None = None
    caller: Number | None = None
    timeout_s: float = Field(30, gt=0, le=300)
    parameters: dict[str, str] = Field({}, max_length=100)


def resolve(target: str, home: Uri | None) -> Uri:
    """A bare number is at `home`. Raises a GatewayError."""
    if re.match(r"(?i)(sips?|tel):", target):
        return Uri.parse(target)
    if "@" in target:
        return Uri.parse(f"sip:{target}")
    if home is None:
        raise GatewayError(f"there is no `trunk.server` to dial {target} at")
    return replace(home, userinfo=escape_user(target))


async def ring(
    agent: UserAgent, trunk: Trunk | None, request: OutboundRequest, target: Uri, rtp_port: int, call_id: str
) -> Session:
    """Raises CallFailed."""
    account = trunk.username if trunk else None
    # A registrar knows us by the account in From, so there the number to show travels only in the identity header.
    user = (account if trunk and trunk.registers else request.caller or account) or OUR_NAME
    domain = Uri.parse(trunk.server).host if trunk and account else None
    identity = Uri("sip", escape_user(request.caller or ""), domain or target.host)
    header = trunk.identity_header if trunk else "P-Asserted-Identity"
    headers = [(header, f"<{identity}>")] if request.caller and identity.host else []
    return await agent.dial(
        target, rtp_port, user=user, domain=domain, headers=headers, timeout_s=request.timeout_s, call_id=call_id
    )
