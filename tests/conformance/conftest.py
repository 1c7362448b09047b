import gc

import pytest

from tests.conformance.scenarios import OBJECTION, QUESTION
from tests.support.sounds import caller_says


@pytest.fixture
def no_stalls():
    """Keeps two long stalls out of the calls: rendering the caller, and collecting among the vendors' types."""
    for text in (QUESTION, OBJECTION, "Yeah."):
        caller_says(text)
    gc.freeze()
    yield
    gc.unfreeze()
