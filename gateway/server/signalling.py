"""The SIP user agent, set up as the configuration says."""

from collections.abc import Callable, Iterable

from gateway.config.network import Trunk, is_loopback
from gateway.config.schema import Config
from gateway.net import Address
from gateway.sip import Credentials, Invitation, Limits, Listener, Options, Tls, Traced, Uri, UserAgent


async def open_agent(
    config: Config,
    on_invite: Callable[[Invitation], None],
    admits: Callable[[str], bool],
    available: Callable[[], bool],
    on_shed: Callable[[], None],
    trace: Callable[[Traced], None] | None,
) -> UserAgent:
    sip, trunk = config.sip, config.trunk
    options = Options(
        advertise=sip.advertise,
        advertise_media=config.media.advertise,
        local_networks=[str(network) for network in sip.local_networks],
        proxy=Uri.parse(trunk.proxy) if trunk and trunk.proxy else None,
        tls=Tls(sip.tls.certificate, sip.tls.key, sip.tls.ca),
        credentials=_credentials(trunk),
        inbound_credentials=[Credentials(name, password.get_secret_value()) for name, password in sip.users.items()],
        realm=sip.realm,
        codecs=config.media.codecs,
        srtp=config.media.srtp,
        limits=Limits(**sip.limits.model_dump()),
        on_shed=on_shed,
        trace=trace,
    )
    listeners = [Listener(address, transport) for transport, address in sip.listeners.items()]
    return await UserAgent.open(listeners, on_invite, admits=admits, available=available, options=options)


def media_host(listeners: Iterable[Address], trunk: Trunk | None) -> str:
    """Where RTP is bound, so that every peer of our signalling reaches it too."""
    hosts = {address.host for address in listeners}
    if trunk and trunk.transport != "udp" and not is_loopback(trunk.host):  # our connection leaves by any interface
        hosts.add("::" if ":" in trunk.host else "0.0.0.0")
    if len(hosts) == 1:
        return hosts.pop()
    return "::" if any(":" in host for host in hosts) else "0.0.0.0"


def _credentials(trunk: Trunk | None) -> Credentials | None:
    if trunk and trunk.username and trunk.password:
        return Credentials(trunk.auth_username or trunk.username, trunk.password.get_secret_value())
    return None
