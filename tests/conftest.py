import signal
import sqlite3

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and so would the commands that the tests interrupt.
if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def sqlite_connections(monkeypatch):
    """Each one that is opened from now on, in order, for faults that SQLite keeps by connection."""
    opened, connect = [], sqlite3.connect

    def noting(*arguments, **options):
        opened.append(connection := connect(*arguments, **options | {"check_same_thread": False}))
        return connection

    monkeypatch.setattr(sqlite3, "connect", noting)
    return opened
