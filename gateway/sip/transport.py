"""The transport layer (RFC 3261 §18): listeners and connections behind one `send`."""

import asyncio
import socket
import ssl
import time
from collections import Counter
from collections.abc import Callable, Coroutine, Sequence
from dataclasses import replace
from functools import partial
from ipaddress import ip_address, ip_network
from typing import Any, Literal, Protocol

import structlog

from gateway.audio.sound import FRAME_S
from gateway.net import Address
from gateway.sip.connection import Connection
from gateway.sip.errors import TransportError, describe
from gateway.sip.hop import Hop, default_port
from gateway.sip.options import Listener, Options
from gateway.sip.sockets import WILDCARDS, bind, family, local_host_towards, own_address, tls_context
from gateway.sip.trace import Traced, mask
from gateway.throttle import Budget, DatagramQueue, PacedHandshakes, ThrottledConnection, TimeShare

log = structlog.get_logger()

ACCEPT_PAUSE_S = 0.1
PIECE_BYTES = 2048  # of a stream: an INVITE, or hundreds of the shortest messages

OnReached = Callable[[Hop | TransportError], None]


class TransportUser(Protocol):
    def on_message(self, data: bytes, source: Hop, refusal: int | None) -> None: ...
    def on_connection_lost(self, hop: Hop) -> None: ...
    def standing(self, host: str) -> Literal["admitted", "may_authenticate", "refused"]: ...
    def uses(self, hop: Hop) -> bool: ...


class TransportLayer:
    _user: TransportUser
    _strangers_tls: PacedHandshakes  # if there is a TLS listener

    def __init__(self, options: Options) -> None:
        self.listeners: list[Listener] = []  # as bound
        self._options, self._limits = options, options.limits
        self._local_networks = [ip_network(network, strict=False) for network in options.local_networks]
        self._advertised: str | None = None
        self._client_context: ssl.SSLContext | None = None
        self._sockets: list[socket.socket] = []
        self._udp: dict[Address, _Datagrams] = {}
        self._connections: dict[Hop, Connection] = {}
        self._connecting: dict[Hop, list[OnReached]] = {}
        self._accepted: Counter[bool] = Counter()  # by whether the source is admitted; handshakes count too
        self._tasks: set[asyncio.Task[None]] = set()
        self._advertised_media: str | None = None
        self._share = TimeShare()
        # By whether the source is admitted, so that a stranger's flood does not push out the trunk's messages.
        self._datagrams = {admitted: DatagramQueue(self._share, self.spawn) for admitted in (True, False)}
        self._queue_of: dict[str, DatagramQueue] = {}  # by host
        self._queues_expire_at = 0.0
        self._closed = False

    async def start(self, listeners: Sequence[Listener], user: TransportUser) -> None:
        self._user, options, context = user, self._options, None
        if options.advertise:
            self._advertised = await own_address(options.advertise, options.resolver)
        if options.advertise_media:
            self._advertised_media = await own_address(options.advertise_media, options.resolver)
        if options.tls.ca_file or options.tls.certificate:  # a bad file is better found now than by a call
            self._client_context = await asyncio.to_thread(tls_context, options.tls, server=False)
        if any(listener.transport == "tls" for listener in listeners):
            context = await asyncio.to_thread(tls_context, options.tls, server=True)
            self._strangers_tls = PacedHandshakes(await asyncio.to_thread(tls_context, options.tls, server=True))
        for wanted in listeners:
            sock = await bind(wanted, options.resolver)
            self.listeners.append(listener := replace(wanted, address=Address(*sock.getsockname()[:2])))
            if listener.transport == "udp":
                factory = partial(_Datagrams, self, listener.address)
                _, protocol = await asyncio.get_running_loop().create_datagram_endpoint(factory, sock=sock)
                self._udp[listener.address] = protocol
            else:
                self._sockets.append(sock)
                self.spawn(self._listen(sock, listener, context if listener.transport == "tls" else None))

    async def close(self) -> None:
        self._closed = True
        ends: list[Connection | _Datagrams] = [*self._connections.values(), *self._udp.values()]
        for end in ends:
            end.abort()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, *(end.gone.wait() for end in ends), return_exceptions=True)
        for sock in self._sockets:
            sock.close()

    def spawn(self, work: Coroutine[None, None, None]) -> None:
        """Run something that ends when the layer closes."""
        if self._closed:
            work.close()
            return
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)

    def host_towards(self, peer: Hop) -> str:
        """Our real address on the way to `peer`."""
        if connection := self._connection(peer):
            return connection.local.host
        listener = self._listener(peer)
        if listener and listener.address.host not in WILDCARDS:
            return listener.address.host
        return local_host_towards(peer.address.host)

    def local_towards(self, peer: Hop) -> Hop:
        """Our end as `peer` should use it."""
        host, listener = self.host_towards(peer), self._listener(peer)
        if listener:
            port = listener.address.port
        else:  # without a listener, the peer can reach us only over the connection that we opened
            port = connection.local.port if (connection := self._connection(peer)) else default_port(peer.transport)
        if self._advertised and self._is_outside(peer) and family(self._advertised) == family(host):
            host, port = self._advertised, (listener and listener.advertised_port) or port
        return Hop(peer.transport, Address(host, port))

    def media_host_towards(self, peer: Hop, local: Hop) -> str:
        """For the SDP that goes with the signalling from `local`."""
        host = self._advertised_media
        fits = host and self._is_outside(peer) and family(host) == family(local.address.host)
        return host if host and fits else local.address.host

    def _is_outside(self, peer: Hop) -> bool:
        return not any(ip_address(peer.address.host) in network for network in self._local_networks)

    def is_connected(self, hop: Hop) -> bool:
        return self._connection(hop) is not None

    def reach(self, hop: Hop, then: OnReached) -> None:
        """Call `then` with the hop to send to, or the failure: at once, unless a connection has to be opened."""
        if connection := self._connection(hop):
            then(connection.hop)
        elif hop in self._connecting:
            self._connecting[hop].append(then)
        elif hop.reliable:
            self._connecting[hop] = [then]
            self.spawn(self._connect(Hop(hop.transport, hop.address, hop.name)))
        elif self._listener(hop):
            then(hop)
        else:
            version = ip_address(hop.address.host).version
            then(TransportError(f"cannot reach {hop.address}: there is no IPv{version} listener for UDP"))

    def send(self, data: bytes, destination: Hop) -> None:
        def write(hop: Hop | TransportError) -> None:
            if isinstance(hop, TransportError):
                log.info("sip_send_failed", cause=str(hop))
            elif connection := self._connection(hop):
                self._trace("sent", data, hop)
                connection.send(data)
            elif not hop.reliable and (listener := self._listener(hop)):
                self._trace("sent", data, hop)
                self._udp[listener.address].send(data, hop.address)

        self.reach(destination, write)

    # For the sockets.

    def receive(self, data: bytes, source: Hop, refusal: int | None = None) -> None:
        try:
            self._trace("received", data, source)
            self._user.on_message(data, source, refusal)
        except Exception:  # one message must not cost every call its socket
            log.exception("sip_receive_failed", source=str(source))

    def receive_datagram(self, data: bytes, sender: tuple[Any, ...], listener: Address) -> None:
        """Most of a flood is dropped here, outside any budget, so a host's standing is looked up once a tick."""
        if (now := time.monotonic()) > self._queues_expire_at:
            self._queue_of, self._queues_expire_at = {}, now + FRAME_S
        if (queue := self._queue_of.get(host := sender[0])) is None:
            queue = self._queue_of[host] = self._datagrams[self._user.standing(host) == "admitted"]
        queue.put(lambda: self.receive(data, Hop("udp", Address(*sender[:2]), listener=listener)), len(data))

    def opened(self, connection: Connection) -> None:
        self._connections[connection.hop] = connection
        if self._closed:
            connection.abort()

    def closed(self, connection: Connection) -> None:
        if self._connections.get(connection.hop) is connection:
            del self._connections[connection.hop]
            if not self._closed:
                self._user.on_connection_lost(connection.hop)

    def in_use(self, hop: Hop) -> bool:
        return self._user.uses(hop)

    def _trace(self, direction: Literal["sent", "received"], data: bytes, hop: Hop) -> None:
        if self._options.trace and data.strip():
            text = mask(data[: self._limits.message_bytes].decode(errors="replace"))
            self._options.trace(Traced(direction, hop.transport, hop.address, text))

    def _connection(self, hop: Hop) -> Connection | None:
        found = (self._connections.get(key) for key in (hop.flow, hop) if key and key.reliable)
        return next((connection for connection in found if connection and connection.is_open), None)

    def _listener(self, peer: Hop, any_transport: bool = False) -> Listener | None:
        fitting = [
            listener
            for listener in self.listeners
            if (any_transport or listener.transport == peer.transport)
            and family(listener.address.host) == family(peer.address.host)
        ]
        if len(fitting) < 2:
            return next(iter(fitting), None)
        if chosen := next((listener for listener in fitting if listener.address == peer.listener), None):
            return chosen
        try:
            routed = (local_host_towards(peer.address.host), *WILDCARDS)
        except TransportError:
            return fitting[0]
        return next((listener for listener in fitting if listener.address.host in routed), fitting[0])

    async def _connect(self, hop: Hop) -> None:
        # A peer that admits us by address must see the one that we listen on.
        listener = self._listener(hop) or self._listener(hop, any_transport=True)
        result: Hop | TransportError = hop
        try:
            if hop.transport == "tls" and not self._client_context:
                self._client_context = await asyncio.to_thread(tls_context, self._options.tls, server=False)
            async with asyncio.timeout(self._limits.connect_s):
                await asyncio.get_running_loop().create_connection(
                    lambda: ThrottledConnection(
                        Connection(self, hop, self._limits), self._share, PIECE_BYTES, Budget()
                    ),
                    *hop.address,
                    ssl=self._client_context if hop.transport == "tls" else None,
                    server_hostname=(hop.name or hop.address.host) if hop.transport == "tls" else None,
                    local_addr=(listener.address.host, 0) if listener else None,
                )
        except (OSError, ValueError, TransportError) as error:
            result = TransportError(f"cannot connect to {hop}: {describe(error)}")
        for then in self._connecting.pop(hop):
            then(result)

    async def _listen(self, sock: socket.socket, listener: Listener, context: ssl.SSLContext | None) -> None:
        while True:
            await self._share.wait()  # accepting does not yield while connections are waiting
            try:
                accepted, address = await asyncio.get_running_loop().sock_accept(sock)
            except OSError as error:  # out of descriptors, most likely
                log.warning("sip_socket_error", cause=describe(error))
                await asyncio.sleep(ACCEPT_PAUSE_S)
                continue
            hop = Hop(listener.transport, Address(*address[:2]), listener=listener.address)
            standing, limit = self._user.standing(hop.address.host), self._limits.connections
            admitted = standing == "admitted"
            if self._accepted.total() >= limit or (not admitted and self._accepted[False] >= (limit + 1) // 2):
                log.info("sip_connection_refused", peer=str(hop), cause="too many connections")
                accepted.close()
            elif context and standing == "refused":  # a 403 is not worth a handshake
                log.info("sip_connection_refused", peer=str(hop), cause="the source is not admitted")
                accepted.close()
            else:
                self._accepted[admitted] += 1
                self.spawn(self._serve(accepted, hop, context, admitted))

    async def _serve(self, sock: socket.socket, hop: Hop, context: ssl.SSLContext | None, admitted: bool) -> None:
        connection = Connection(self, hop, self._limits)
        try:
            if context and not admitted:
                try:
                    context = await self._strangers_tls.turn()
                except asyncio.CancelledError:
                    sock.close()
                    raise
            await asyncio.get_running_loop().connect_accepted_socket(
                lambda: ThrottledConnection(connection, self._share, PIECE_BYTES, Budget() if admitted else None),
                sock,
                ssl=context,
                ssl_handshake_timeout=self._limits.slow_sender_s if context else None,
            )
            await connection.gone.wait()
        except OSError as error:
            log.info("sip_handshake_failed", peer=str(hop), cause=describe(error))
        finally:
            self._accepted[admitted] -= 1


class _Datagrams(asyncio.DatagramProtocol):
    _transport: asyncio.DatagramTransport

    def __init__(self, layer: TransportLayer, address: Address) -> None:
        self.gone = asyncio.Event()
        self._layer, self._address = layer, address

    def send(self, datagram: bytes, destination: Address) -> None:
        if not self._transport.is_closing():
            self._transport.sendto(datagram, tuple(destination))

    def abort(self) -> None:
        self._transport.close()

    def connection_made(self, transport: Any) -> None:
        self._transport = transport

    def connection_lost(self, exc: Exception | None) -> None:
        self.gone.set()

    def datagram_received(self, data: bytes, addr: tuple[Any, ...]) -> None:
        if data.strip(b"\r\n\0 "):  # or it is a keep-alive
            self._layer.receive_datagram(data, addr, self._address)

    def error_received(self, exc: Exception) -> None:
        log.warning("sip_socket_error", cause=str(exc))
