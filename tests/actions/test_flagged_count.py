import sqlite3
from contextlib import closing

from gateway.actions import Ledger
from gateway.actions.database import FILE_NAME
from tests.records.rig import action, ledger, webhook


async def test_what_needs_a_person_is_counted_without_being_read(tmp_path):
    with ledger(tmp_path) as database:
        action(database, "settled")
        webhook(database, "given up", given_up=True)
        webhook(database, "dealt with", given_up=True, dealt_with=True)
        for dealt_with in (False, False, True):
            action(database, "flagged", flagged=True, dealt_with=dealt_with)
    with closing(sqlite3.connect(tmp_path / FILE_NAME, isolation_level=None)) as sql:
        sql.execute("UPDATE actions SET entry = 'damaged'")
    async with Ledger(tmp_path, {}) as running:
        assert await running.count_flagged() == 3
