import os

import pytest

from tests.support.servers import stream_gateway


@pytest.mark.parametrize(("before", "mode"), [(None, 0o700), ("calls", 0o700), ("somebody else's", 0o755)])
async def test_data_dir_is_for_its_owner_only_unless_it_has_other_uses(tmp_path, before, mode):
    folder, usual = tmp_path / "data", os.umask(0o022)
    try:
        if before:
            (folder / before).mkdir(0o700, parents=True)
        async with stream_gateway(tmp_path, "ws://127.0.0.1:1/", top={"data_dir": folder}):
            assert [path.name for path in folder.rglob("*") if path.stat().st_mode & 0o077] == []
    finally:
        os.umask(usual)
    assert folder.stat().st_mode & 0o777 == mode
