import pytest

from gateway.bench.cut_in import CutIn


@pytest.mark.parametrize(
    ("heard", "ending"),
    [
        (CutIn(1, 3, True, 1.2, 3.8), "It spoke again 800 ms after the caller finished."),
        (CutIn(1, 20, True, 1.2, 2.4), "It spoke again 17600 ms before the caller finished."),
        (CutIn(1, 3, False, None, 2), "when the caller began. It spoke 1000 ms before the caller finished."),
        (CutIn(1, 3, True, None, None), "The bot did not stop. It said nothing more."),
    ],
)
def test_the_summary_says_on_which_side_of_the_callers_end_the_bot_spoke(heard, ending):
    assert heard.summary().endswith(ending)
