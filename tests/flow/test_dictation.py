"""The phrases are model-written, or are what Whisper and Parakeet made of such phrases in a Piper voice."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway.dialog.dictation import Dictated, dates, emails, names, phones

TODAY = date(2027, 1, 4)
COUNTRIES = {"en": "GB", "de": "DE", "zh": "CN"}


def cases(table):
    """Lines of `language | what was said | the value`, with - for none."""
    rows = [[cell.strip() for cell in line.split("|")] for line in table.strip().splitlines()]
    return pytest.mark.parametrize(("language", "said", "value"), rows)


def value_of(found):
    return (
        "-" if found is None else f"{found.beginning}…" if found.beginning else " or ".join(found.values) or "invalid"
    )


@cases("""
    en | The second of July 1962 | 1962-07-02
    en | fourteenth of March nineteen eighty-five | 1985-03-14
    en | fourteen three eighty-five | 1985-03-14
    en | March 14th, '85. | 1985-03-14
    en | It's 14/03/1985 | 1985-03-14
    en | 1985-03-14 | 1985-03-14
    en | 14 Mar 85 | 1985-03-14
    en | one four oh three eight five | 1985-03-14
    en | 14031985 | 1985-03-14
    en | oh two oh seven sixty-two | 1962-07-02
    en | two seven nineteen sixty two | 1962-07-02
    en | the second of the seventh, sixty-two | 1962-07-02
    en | I was born on May the first, twenty oh five | 2005-05-01
    en | first of May two thousand and one | 2001-05-01
    en | March twenty two thousand and one | 2001-03-20
    en | the nineteenth of March eighty-five | 1985-03-19
    en | 1985, March 14th | 1985-03-14
    en | 3/14/85 | 1985-03-14
    en | 5th of January 27 | 1927-01-05
    en | 3rd of January 27 | 2027-01-03
    en | the 3rd of May, sorry, the 4th of May 1980 | 1980-05-04
    en | O2O762 | 1962-07-02
    en | Pretty of April 1971. | pretty of april 1971.…
    en | 30th of February 1985 | invalid
    en | 31/4/85 | invalid
    en | May I ask why? | -
    en | I don't see why you need it | -
    de | fünfter elfter neunundsiebzig | 1979-11-05
    de | am fünften November neunzehnhundertneunundsiebzig | 1979-11-05
    de | 05.11.1979 | 1979-11-05
    de | zwoter Juno zwotausendzwo | 2002-06-02
    de | Ich bin am 1. März 2001 geboren. | 2001-03-01
    zh | 一九八五年三月十四号 | 1985-03-14
    zh | 八五年十二月二十一日 | 1985-12-21
    zh | 2001年5月1日 | 2001-05-01
""")
def test_dates(language, said, value):
    assert value_of(dates.read(said, language, COUNTRIES[language], TODAY)) == value


@pytest.mark.parametrize(
    ("country", "value"), [("GB", "1985-04-03"), ("US", "1985-03-04"), (None, "1985-04-03 or 1985-03-04")]
)
def test_the_country_decides_whether_the_day_comes_first(country, value):
    assert value_of(dates.read("3/4/85", "en", country, TODAY)) == value


@pytest.mark.parametrize(
    ("first", "rest"), [("the 14th of March", "1985"), ("March nineteen eighty-five", "the 14th"), ("14 3", "85")]
)
def test_a_date_in_two_parts(first, rest):
    beginning = dates.read(first, "en", "GB", TODAY).beginning
    assert dates.read(rest, "en", "GB", TODAY, beginning=beginning) == Dictated(("1985-03-14",))


@given(st.dates(date(1928, 1, 1), TODAY), st.sampled_from(["%d%m%y", "%d%m%Y", "%d/%m/%y", "%d %B %Y", "%B %d, %y"]))
def test_every_date_of_birth_is_read_as_it_is_written(day, form):
    assert dates.read(day.strftime(form), "en", "GB", TODAY) == Dictated((day.isoformat(),))


@cases("""
    en | Price | Price
    en | It's Miller. | Miller
    en | Yes, my name is Mrs Nguyen | Nguyen
    en | My name is John Smith, and I'd like to book | John Smith
    en | S M Y T H E | Smythe
    en | S-M-Y-T-H-E. | Smythe
    en | SMYTHE | Smythe
    en | Smith, that's S. M. Y. T. H. E. | Smythe
    en | John Smith, S-M-Y-T-H | John Smyth
    en | Win, spelled N G U Y E N | Nguyen
    en | M I double L E R | Miller
    en | F for Freddie, O, X for X-ray | Fox
    en | S as in Sam, M as in Mary, I, T, H | Smith
    en | Sierra Mike India Tango Hotel | Smith
    en | ess em eye tee aitch | Smith
    en | O'Brien, O B R I E N | O'Brien
    en | O apostrophe B R I E N | O'Brien
    en | Smith-Jones | Smith-Jones
    en | mcdonald | McDonald
    en | Clarke with an E | Clarke
    en | Mike Oscar | Mike Oscar
    en | Li, L I | Li
    en | Smith, no sorry, Jones | Jones
    en | Hughes spelled h-u-g-h-v-s. | Hughes
    en | Miller, M-I-W-L-E-R | Miller
    en | Clark with an ECL a R K E | Clarke
    en | F for Freddie, O for Oscar, X for X ray. | Fox
    en | D as in David, U as in Uncle, and as in Nancy, and as in Nancy. | Dunn
    en | K is in King, E as in Edward, R is in Robert, R is in Robert. | Kerr
    en | Saying that's S, I, and G, H | Singh
    en | Why do you need that? | -
    en | Hold on | -
    en | Yes | -
    en | No | -
    en | Look, this is an emergency, I'm bleeding | -
    de | Ich heiße Anna von der Heide | Anna von der Heide
    de | Meier mit E I | Meier
    de | M wie Martha, Ü, Doppel-L, E, R | Müller
    de | Martha Emil Ida Emil Richard | Meier
    de | Schmidt, Schule Martha Ida Dora Theodor | Schmidt
    de | W E I scharfes S | Weiß
    de | Das weiß ich nicht | -
    zh | 我叫张伟。 | 张伟
    zh | 等一下 | -
""")
def test_names(language, said, value):
    assert value_of(names.read(said, language)) == value


@pytest.mark.parametrize(
    ("said", "part", "value"),
    [
        ("John Miller", "surname", "Miller"),
        ("Jan van der Berg", "surname", "van der Berg"),
        ("Jo Li", "first_name", "Jo"),
    ],
)
def test_a_part_of_a_name(said, part, value):
    assert value_of(names.read(said, "en", part)) == value


@cases("""
    en | john@example.com | john@example.com
    en | It's John.Smith@Example.com. | john.smith@example.com
    en | john dot smith at gmail dot com | john.smith@gmail.com
    en | My email is john smith, all one word, at hot mail dot co dot UK | johnsmith@hotmail.co.uk
    en | J-O-H-N underscore eighty-five at G mail.com | john_85@gmail.com
    en | j for juliet, o, at example dot org please | jo@example.org
    en | smith, S M Y T H, at example dot com | smyth@example.com
    en | mary-jane at my-firm.com | mary-jane@my-firm.com
    en | a dash b at example dot com | a-b@example.com
    en | you can reach me at pat at example dot com | pat@example.com
    en | j s m i t h as example dot org | jsmith@example.org
    en | Tom85@hopmail.com | tom85@hotmail.com
    en | It's Mary underscore Jones at Yahoo dot company dot UK. | mary_jones@yahoo.co.uk
    en | Bill 42@yahoo.com | bill42@yahoo.com
    en | Rose.bellatgmail.com, all lowercase. | rose.bell@gmail.com
    en | john dot smith | john.smith…
    en | john at gmail | john@gmail…
    en | I don't have one | -
    de | a@b.de | a@b.de
    de | hans Punkt müller ät web Punkt de | hans.mueller@web.de
    de | anna Unterstrich neunundsiebzig at t minus online Punkt d e | anna_79@t-online.de
    de | max at firma Punkt at | max@firma.at
    zh | 我的邮箱是abc艾特qq点com | abc@qq.com
""")
def test_addresses(language, said, value):
    assert value_of(emails.read(said, language)) == value


@cases("""
    en | oh seven seven double oh nine double oh one two three | +447700900123
    en | It's 07700 900123. | +447700900123
    en | O7700, 900, 123 | +447700900123
    en | oh seven seven hundred nine hundred one two three | +447700900123
    en | plus four four seven seven zero zero nine zero zero one two three | +447700900123
    en | +44 (0)20 7946 0958 | +442079460958
    en | 0049 30 123456 | +4930123456
    en | nought two oh, seven nine four six, oh treble one | +442079460111
    en | 07700 900124, sorry, 07700 900123 | +447700900123
    en | The one I'm calling from | +447700900001
    en | This number is fine | +447700900001
    en | Just use this one | +447700900001
    en | Not this number | -
    en | 07700 900 | 07700900…
    en | 07700 900 123 456 | invalid
    de | null eins sieben eins, zwo drei vier, fünfundsechzig achtundsiebzig | +491712346578
    de | 030 / 12 34 56 | +4930123456
    de | Die Nummer, von der ich anrufe | +447700900001
    zh | 幺三八零零幺三八零零零 | +8613800138000
""")
def test_phone_numbers(language, said, value):
    assert value_of(phones.read(said, language, COUNTRIES[language], "+447700900001")) == value


def test_a_withheld_number_cannot_be_used():
    assert phones.read("the one I'm calling from", "en", "GB", "anonymous") == Dictated()


@given(st.text("0123456789 ,.-+@'aAdo十年月²٣ß", max_size=30) | st.text(max_size=30), st.sampled_from(list(COUNTRIES)))
def test_any_text_gives_a_valid_value_or_none(text, language):
    nothing = Dictated()
    assert all(map(date.fromisoformat, (dates.read(text, language, None, TODAY) or nothing).values))
    assert all(map(emails.is_valid, (emails.read(text, language) or nothing).values))
    assert all(map(phones.is_valid, (phones.read(text, language, "GB", "") or nothing).values))
    assert all(map(names.is_valid, (names.read(text, language) or nothing).values))
