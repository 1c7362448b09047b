"""The layers that every call and registration of one user agent sends through. It knows none of them."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from gateway.sip.digest import Credentials
from gateway.sip.errors import TransportError
from gateway.sip.hop import Hop
from gateway.sip.locate import locate, transport_of
from gateway.sip.options import Options
from gateway.sip.session_timer import SessionTimer
from gateway.sip.transaction import TransactionLayer
from gateway.sip.transport import TransportLayer
from gateway.sip.uri import Uri


@dataclass(frozen=True, slots=True)
class Core:
    options: Options
    transport: TransportLayer
    transactions: TransactionLayer
    registrar_credentials: Callable[[str], Credentials | None]  # by the registrar's IP address

    def credentials_for(self, host: str) -> Credentials | None:
        return self.registrar_credentials(host) or self.options.credentials

    def session_timer(self) -> SessionTimer:
        options = self.options
        return SessionTimer(self.transactions.timers, options.session_expires_s, options.min_session_expires_s)

    async def first_hops(self, target: Uri, proxy: Uri | None) -> list[Hop]:
        """Where a request outside a dialog goes. Raises TransportError."""
        transport = transport_of(proxy or target)
        if target.scheme == "sips":
            if transport not in (None, "tls"):
                raise TransportError(f"sips: needs TLS, and the proxy takes {transport}")
            transport = "tls"
        return await locate(proxy or target, self.options.resolver, transport)


def route_through(proxy: Uri | None) -> list[tuple[str, str]]:
    """The route that an outbound proxy preloads (RFC 3261 §8.1.2)."""
    if proxy and proxy.parameter("lr") is None:
        proxy = replace(proxy, parameters=(*proxy.parameters, "lr"))
    return [("Route", f"<{proxy}>")] if proxy else []
