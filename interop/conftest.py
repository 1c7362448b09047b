import pytest

from interop.asterisk import VERSIONS, asterisk
from interop.support import stream_bots


@pytest.fixture
async def bots(tmp_path):
    async with stream_bots(tmp_path, outbound={"allow": ["2XX"]}) as running:
        yield running


@pytest.fixture(params=VERSIONS)
async def pbx(bots, tmp_path, request):
    """Each Asterisk, with the static trunk to `bots`."""
    async with asterisk(tmp_path, version=request.param) as running:
        await running.sees_gateway()
        yield running
