"""What our gateway's record of a call adds to what the caller heard. Times are Unix seconds."""

from collections.abc import Iterator

from gateway.bench.state import Row, dig, plain
from gateway.bench.suite import Service

DETECTIONS = ("speech_suspected", "interrupted")  # classic mode has only the second
SAME_CLOCK_S = 0.05


class GatewayRecord:
    def __init__(self, record: Row, answered_at: float) -> None:
        """If the gateway's clock differs from ours, its times are counted from the answer as the caller saw it."""
        self._record = record
        self.transcript: list[Row] = record["transcript"]
        self.has_ledger = "actions" in record  # a stream bot keeps its own books
        self.timeline: list[Row] = record["timeline"]
        self._offset = record["started_at"] if abs(record["started_at"] - answered_at) < SAME_CLOCK_S else answered_at

    def first(self, names: tuple[str, ...], since: float, until: float) -> float | None:
        times = (self._offset + event["at"] for event in self._events(*names))
        return next((at for at in times if since <= at <= until), None)

    def said(self, since: float) -> list[str]:
        """What the caller heard of each reply that was not over by then."""
        lines = (line for line in self.transcript if line["speaker"] == "bot" and self._offset + line["at"] > since)
        return [line["text"] for line in lines]

    def disagreements(self, service: Service, rows: list[Row]) -> Iterator[str]:
        """Between what the dialog takes to be committed and what the service holds."""
        committed = [action for action in self._record["actions"] if action["committed"]]
        believed = {str(action["record_id"]): action["committed"] for action in committed}
        held = {str(dig(row, service.id)): row for row in rows}
        for number in sorted(believed.keys() ^ held.keys()):
            yield f"only the {'service' if number in held else 'dialog'} has record {number}"
        for number in sorted(believed.keys() & held.keys()):
            for key, value in believed[number].items():
                if plain(str(stored := held[number].get(key, value))) != plain(str(value)):
                    yield f"the dialog has {key} {value}, and the service {stored}"

    def _events(self, *names: str) -> Iterator[Row]:
        return (event for event in self.timeline if event["event"] in names)
