from itertools import product

import pytest

from gateway.records.callers import read_caller

GERMAN = ["+4930123456", "004930123456", "4930123456", "030123456", "+49 (0)30 12 34-56", "030 / 123456"]
GERMAN += ["011 49 30 123456", "tel:+49-30-123456", '"Ada" <sip:%2B4930123456@pbx;user=phone>']
GERMAN += ["\u202a+49\u00a030\u2011123456\u202c", "＋４９３０１２３４５６"]
AMERICAN = ["+12125550100", "12125550100", "2125550100", "(212) 555-0100", "1-212-555-0100", "212.555.0100"]
ITALIAN = ["+390612345678", "06 1234 5678", "00390612345678"]
CHINESE = ["+8613800138000", "138 0013 8000", "008613800138000"]
PEOPLE = [GERMAN, AMERICAN, ITALIAN, CHINESE, ["201", "sip:201@pbx"], ["Ada", "SIP:ada@example.org"], ["0201"]]


def same(one, other):
    return read_caller(one).is_same(read_caller(other))


def test_spellings_match_within_a_person_and_not_across():
    for ours, theirs in product(PEOPLE, repeat=2):
        assert [pair for pair in product(ours, theirs) if same(*pair) != (ours is theirs)] == []


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("+4930123456", "+3330123456"),
        ("+4930123456", "+49301234567"),
        ("+4930123456", "123456"),
        ("+4930123456", "0123456"),
        ("2125550100", "2135550100"),
        ("2125550100", "5550100"),
        ("+12125550100", "5550100"),
    ],
)
def test_a_near_number_is_somebody_else(one, other):
    assert not same(one, other)
    assert not same(other, one)
