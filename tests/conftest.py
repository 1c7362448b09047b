import signal
import sqlite3

import pytest
from hypothesis import settings

from gateway.example.service import BookingService
from gateway.net import Address
from tests.dialog.scripted_model import ScriptedModel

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


@pytest.fixture
async def model():
    async with ScriptedModel() as model:
        yield model


@pytest.fixture
async def service():
    async with BookingService(":memory:", Address("127.0.0.1", 0)) as service:
        yield service
