"""Which tests depend on the wall clock, and may therefore get a second try from `.ci/retry`."""

import os
from pathlib import Path

import pytest

# The tests that hold calls in real time, by how their ids begin. A test may also carry the marker itself.
WALL_CLOCK = (
    "interop/test_asterisk",
    "interop/test_images.py",
    "interop/test_kamailio.py",
    "interop/test_llama.py",
    "interop/test_pipecat.py",
    "interop/test_sipp.py",
    "interop/test_softphones.py",
    "tests/bench/test_bench_booking.py",
    "tests/bench/test_bench_calls.py",
    "tests/bench/test_bench_load.py",
    "tests/campaign/test_dialer.py",
    "tests/conformance/",
    "tests/console/test_console_api.py",
    "tests/console/test_console_history.py",
    "tests/console/test_console_page.py",
    "tests/hosted/test_hosted_calls.py",
    "tests/isolation/",
    "tests/live/",
    "tests/operation/",
    "tests/realtime/test_realtime_faults.py::test_one_vendor_takes_over",
    "tests/realtime/test_realtime_tools.py::test_book_friday_wait_saturday_over_sip",
    "tests/server/",
    "tests/sip/test_sip_access.py",
    "tests/sip/test_sip_agent.py",
    "tests/sip/test_sip_in_call.py",
    "tests/sip/test_sip_transports.py",
    "tests/speech/test_speech_overload.py",
)


@pytest.hookimpl(tryfirst=True)  # before `-m` selects
def pytest_collection_modifyitems(items):
    for item in items:
        if item.nodeid.startswith(WALL_CLOCK):
            item.add_marker(pytest.mark.wall_clock)


def pytest_configure(config):
    if (path := os.environ.get("RETRY_LIST")) and not hasattr(config, "workerinput"):
        config.pluginmanager.register(RetryList(Path(path)))


class RetryList:
    """Writes down the failed tests, but only if all are `wall_clock` tests and nothing else went wrong."""

    def __init__(self, path):
        self.path, self.failed, self.fatal = path, set(), False
        path.unlink(missing_ok=True)

    def pytest_collectreport(self, report):
        self.fatal |= report.failed

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, error):
        self.fatal |= error is not None

    def pytest_runtest_logreport(self, report):
        if report.failed:
            self.failed.add(report.nodeid)
            self.fatal |= "wall_clock" not in report.keywords

    def pytest_sessionfinish(self, exitstatus):
        if exitstatus == pytest.ExitCode.TESTS_FAILED and not self.fatal:
            self.path.write_text("".join(f"{test}\n" for test in sorted(self.failed)))
