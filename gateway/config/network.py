"""How the gateway is reached, and whom it may reach: SIP, the trunk, media and HTTP."""

from ipaddress import IPv6Address, ip_address, ip_network
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import ConfigDict, Field, field_validator, model_validator

from gateway.config.section import Section
from gateway.config.transfer import Target, Transfer
from gateway.config.values import (
    File,
    Host,
    HostPort,
    MayBeBlank,
    MayBeOne,
    Networks,
    Password,
    PortRange,
    Printable,
    SipServer,
    Token,
)
from gateway.net import Address

Codec = Literal["G722", "PCMU", "PCMA"]


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class SipTls(Section):
    listen: HostPort | None = Field(None, description="Where to take TLS connections; calling out needs no listener.")
    certificate: File | None = Field(None, description="Our certificate chain, in PEM.")
    key: File | None = Field(None, description="Its key, without a passphrase; unset, it is in the same file.")
    ca: File | None = Field(None, description="Authorities that a server is verified by; unset, the system's.")

    @model_validator(mode="after")
    def _has_certificate(self) -> Self:
        if (self.listen or self.key) and not self.certificate:
            raise ValueError("needs a `certificate`")
        return self


class SipLimits(Section):
    message_bytes: int = Field(16_384, ge=1024, description="A larger message is answered 513.")
    headers: int = Field(128, ge=16, description="A message with more header lines is answered 513.")
    connections: int = Field(256, ge=1, description="Further TCP and TLS connections are closed.")
    idle_s: float = Field(300, gt=0, description="A silent connection that no call uses is closed after this long.")
    slow_sender_s: float = Field(10, gt=0, description="The time allowed for a TLS handshake or one message.")
    connect_s: float = Field(5, gt=0, description="The time allowed to connect, before the next server is tried.")
    half_open_calls: int = Field(500, ge=1, description="Calls not yet acknowledged; further ones are answered 503.")
    calls_per_second: float = Field(100, gt=0, description="From one host; further ones are answered 503.")
    call_burst: int = Field(200, ge=1, description="Calls that one host may make at once before that rate applies.")
    transactions: int = Field(10_000, ge=10, description="Further requests are answered 503.")


class Sip(Section):
    listen: HostPort = Field(Address("127.0.0.1", 5060), description="The UDP address.")
    tcp: HostPort | None = Field(None, description="Where to take TCP connections; calling out needs no listener.")
    tls: SipTls = SipTls()
    advertise: Host | None = Field(None, description="Behind NAT, the host at which peers reach us.")
    local_networks: Networks = Field((), description="Peers here are given our real address, not the advertised one.")
    allow: Networks = Field(
        (ip_network("127.0.0.0/8"), ip_network("::1")), description="Addresses or networks that may call."
    )
    users: Annotated[dict[Printable, Password], MayBeBlank] = Field(
        {}, description="Names and passwords that may call from any other address."
    )
    realm: Printable = Field("voicebot-gateway", description="The realm of our digest challenges.")
    limits: SipLimits = SipLimits()

    @property
    def listeners(self) -> dict[str, Address]:
        """By transport, UDP first."""
        wanted = {"udp": self.listen, "tcp": self.tcp, "tls": self.tls.listen}
        return {transport: address for transport, address in wanted.items() if address}

    @property
    def exposed(self) -> Address | None:
        """A listener that other machines can reach."""
        return next((address for address in self.listeners.values() if not is_loopback(address.host)), None)

    def admits(self, host: str) -> bool:
        address = ip_address(host)
        if isinstance(address, IPv6Address) and address.ipv4_mapped:
            address = address.ipv4_mapped
        return any(address in network for network in self.allow)


class Trunk(Section):
    model_config = ConfigDict(serialize_by_alias=True)

    server: SipServer = Field(description="The PBX or provider, where a bare number is dialled.")
    username: Printable | None = Field(None, description="Our account there.")
    auth_username: Printable | None = Field(None, description="The name in digests; unset, `username`.")
    password: Password | None = Field(None, description="Answers its digest challenges.")
    # Every model class has a method named `register`.
    registers: bool = Field(False, alias="register", description="Register, and admit the server's calls meanwhile.")
    expires_s: int = Field(300, ge=1, le=86_400, description="The lifetime that a registration asks for.")
    proxy: SipServer | None = Field(None, description="An outbound proxy for every INVITE and REGISTER.")
    identity_header: Literal["P-Asserted-Identity", "P-Preferred-Identity"] = Field(
        "P-Asserted-Identity", description="Carries the number to show on a call that we place."
    )
    refer_to: Literal["auto", "peer", "server", "tel"] = Field(
        "auto", description="How a transfer names a bare number: at the call's peer, at `server`, or as a tel: URI."
    )

    @model_validator(mode="after")
    def _has_account(self) -> Self:
        if (self.registers or self.password) and not self.username:
            raise ValueError(f"needs a `username` to {'register' if self.registers else 'go with the password'}")
        if self.auth_username and not self.password:
            raise ValueError("needs a `password` to go with the `auth_username`")
        return self

    @property
    def host(self) -> str:
        """Of the first hop."""
        address = (self.proxy or self.server).partition(":")[2].partition(";")[0]
        return urlsplit(f"//{address}").hostname or ""

    @property
    def transport(self) -> str:
        hop = (self.proxy or self.server).lower()
        return "tls" if hop.startswith("sips:") else hop.partition(";transport=")[2][:3] or "udp"


class Media(Section):
    ports: PortRange | None = Field(None, description="Such as 10000-10999, two a call; unset, the system chooses.")
    codecs: Annotated[tuple[Codec, ...], MayBeOne] = Field(
        ("G722", "PCMU", "PCMA"), description="Offered in this order; a caller's own order wins."
    )
    srtp: Literal["off", "optional", "required"] = Field("off", description="Encrypted audio, with keys by SDES.")
    timeout_s: float | None = Field(60, gt=0, description="A call that is not on hold ends after no RTP for this long.")
    advertise: Host | None = Field(None, description="Behind NAT, the host in our SDP; unset, `sip.advertise`.")

    @field_validator("codecs")
    @classmethod
    def _has_a_codec(cls, codecs: tuple[Codec, ...]) -> tuple[Codec, ...]:
        if not codecs:  # `min_length` would also blame a list whose one entry is misspelt
            raise ValueError("must not be empty")
        return codecs

    @property
    def capacity(self) -> int | None:
        """In calls: each takes an even port and the one above it."""
        return None if self.ports is None else self.ports.stop // 2 - (self.ports.start + 1) // 2


class Http(Section):
    listen: HostPort = Address("127.0.0.1", 8080)
    token: Token | None = Field(None, description="Requests must bear it. Needed beyond loopback.")
    connections: int = Field(512, ge=1, description="Open at once. The longest idle one makes room for a new one.")

    @model_validator(mode="after")
    def _is_closed(self) -> Self:
        if not self.token and not is_loopback(self.listen.host):
            raise ValueError(f"listening on {self.listen}, beyond loopback, needs a `token`")
        return self


class Outbound(Section):
    allow: Annotated[tuple[Target, ...], MayBeOne] = Field(
        (), description="Numbers or SIP URIs that `POST /calls` may dial, as written; X is any digit."
    )

    def allows(self, target: str) -> bool:
        return Transfer(allow=self.allow).allows(target)
