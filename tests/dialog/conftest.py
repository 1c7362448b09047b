import pytest

from gateway.example.service import BookingService
from gateway.net import Address
from tests.dialog.scripted_model import ScriptedModel


@pytest.fixture
async def model():
    async with ScriptedModel() as model:
        yield model


@pytest.fixture
async def service():
    async with BookingService(":memory:", Address("127.0.0.1", 0)) as service:
        yield service
