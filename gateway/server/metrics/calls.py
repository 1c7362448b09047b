"""Figures from the calls' timelines. Labels are bots' names and words from our own code, never a peer's."""

from collections.abc import Iterable, Mapping
from typing import Any

from prometheus_client import CollectorRegistry, Counter

from gateway.call.response_time import ResponseTimer
from gateway.call.stop_time import StopTimer
from gateway.server.metrics.exposition import HistogramByBot
from gateway.timeline import Event, Timeline

STOP_BUCKETS = (0.06, 0.1, 0.15, 0.2, 0.3, 0.5, 0.75, 1, 2)
RESPONSE_BUCKETS = (0.5, 0.75, 1, 1.25, 1.5, 2, 3, 5, 10)

VERDICTS = ("interrupted", "false_alarm", "speech_kept", "interruption_discarded")
BACKEND_ERRORS = (
    "backend_failed",
    "backend_replaced",
    "bad_message",
    "queue_full",
    "stale_limit_reached",
    "words_failed",
    "query_failed",
)
PACKET_KINDS = ("sent", "unsent", "received", "lost", "peer_lost")


class CallMetrics:
    def __init__(self, registry: CollectorRegistry) -> None:
        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(f"gateway_{name}", meaning, ["bot", *labels], registry=registry)

        def histogram(name: str, meaning: str, buckets: tuple[float, ...]) -> HistogramByBot:
            return HistogramByBot(f"gateway_{name}", meaning, buckets, registry)

        self.calls = counter("calls", "Answered calls that have ended.", "outcome")
        self.stop = histogram("stop_seconds", "From the caller's onset to the bot's silence.", STOP_BUCKETS)
        self.response = histogram("response_seconds", "From the caller's last speech to the reply.", RESPONSE_BUCKETS)
        self.verdicts = counter("verdicts", "Verdicts on sounds made over the bot.", "verdict", "reason")
        self.stale = counter("stale_audio_dropped_seconds", "Audio of interrupted replies that was not played.")
        self.echo = counter("echo_calls", "Calls in which an echo was found.")
        self.errors = counter("backend_errors", "Faults of backends and of what they depend on.", "kind")
        self.packets = Counter("gateway_rtp_packets", "RTP packets of ended calls.", ["kind"], registry=registry)
        for kind in PACKET_KINDS:
            self.packets.labels(kind)

    def expect(self, bots: Iterable[str]) -> None:
        """Prometheus sees no increase in a series that begins at 1, so those that alerts watch begin at 0."""
        for bot in bots:
            for metric in (self.stop, self.response, self.stale, self.echo):
                metric.labels(bot)
            self.calls.labels(bot, "internal_error")
            for kind in ("backend_failed", "backend_replaced", "stale_limit_reached"):
                self.errors.labels(bot, kind)

    def watch(self, bot: str, timeline: Timeline) -> None:
        reader = _Reader(self, bot)
        for event in timeline:  # from while it rang
            reader.read(event)
        timeline.listeners.append(reader.read)

    def count_packets(self, media: Mapping[str, Any]) -> None:
        for kind in PACKET_KINDS:
            self.packets.labels(kind).inc(max(media.get(kind) or 0, 0))


class _Reader:
    """Of one call."""

    def __init__(self, metrics: CallMetrics, bot: str) -> None:
        self._metrics, self._bot = metrics, bot
        self._stop_timer, self._response_timer = StopTimer(), ResponseTimer()
        self._had_echo = False

    def read(self, event: Event) -> None:
        metrics, bot = self._metrics, self._bot
        if response := self._response_timer.read(event):
            metrics.response.labels(bot).observe(response["total_ms"] / 1000)
        if (stop_s := self._stop_timer.read(event)) is not None:
            metrics.stop.labels(bot).observe(stop_s)
        match event.name, event.details:
            case verdict, {"reason": reason} if verdict in VERDICTS:
                metrics.verdicts.labels(bot, verdict, reason).inc()
            case "stale_audio_dropped", {"dropped_ms": dropped_ms}:
                metrics.stale.labels(bot).inc(dropped_ms / 1000)
            case "echo_found", _ if not self._had_echo:
                self._had_echo = True
                metrics.echo.labels(bot).inc()
            case "ended", {"outcome": outcome}:
                metrics.calls.labels(bot, outcome).inc()
            case kind, _ if kind in BACKEND_ERRORS:
                metrics.errors.labels(bot, kind).inc()
