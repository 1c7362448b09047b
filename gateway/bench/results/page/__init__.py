"""The report as one HTML file that needs nothing else."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from gateway.bench.results import wording
from gateway.bench.results.files import write_report
from gateway.bench.results.page.charts import Histogram, Timeline
from gateway.bench.results.page.extras import Extras
from gateway.bench.results.page.recording import load_recordings
from gateway.bench.results.record import Result
from gateway.bench.results.summary import summarize
from gateway.bench.results.verdict import Verdict


def write_html(path: Path, results: Sequence[Result], verdict: Verdict) -> None:
    ordered = sorted(results, key=lambda each: (not each.error, not each.faults))
    recordings = load_recordings([each.audio_path for each in ordered])
    summary = summarize(results)
    # Some tools count from the start of the call, which gives no date.
    began = min((at for each in results if (at := each.user_speech_started_at) and at > 1e9), default=None)
    templates = Environment(
        loader=PackageLoader(__name__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = templates.get_template("page.html").render(
        w=wording,
        verdict=verdict,
        summary=summary,
        date=began and f"{datetime.fromtimestamp(began, UTC):%Y-%m-%d %H:%M} UTC",
        histograms={name: Histogram(latency) for name, latency in summary.latencies.items() if latency.values},
        calls=[
            (each, sound, Timeline(each, sound), Extras(each)) for each, sound in zip(ordered, recordings, strict=True)
        ],
        faulty=sum(bool(each.faults) for each in results),
    )
    write_report(path, page.encode(errors="replace"))
