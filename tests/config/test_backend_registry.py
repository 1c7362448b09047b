from typing import get_args

from gateway.backends.registry import FACTORIES
from gateway.config.schema import Backend


def test_every_backend_that_can_be_configured_has_a_factory():
    union = get_args(Backend)[0]
    assert set(get_args(union)) == set(FACTORIES)
