import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway.speech.clause import sentences
from gateway.speech.spelling import spell


def said(text, language, lexicon=None):
    words = [word.spoken for sentence in sentences(text) for word in spell(sentence, language, lexicon)]
    return " ".join(" ".join(words).split()).replace(" .", ".").replace(" ,", ",")


@pytest.mark.parametrize(
    ("language", "text", "spoken"),
    [
        ("en", "1,000 or 3.5", "one thousand or three point five"),
        ("en", "$20.50, $1 or 7%.", "twenty dollars fifty, one dollar or seven percent."),
        ("en", "at 9:05 on the 3rd", "at nine oh five on the third"),
        ("en", "in 1999, -4", "in nineteen ninety-nine, minus four"),
        ("en", "dial 030 94107", "dial zero three zero, nine four one zero seven"),
        ("en", "555-1234", "five five five - one two three four"),
        ("en", "50000 seats", "fifty thousand seats"),
        ("en", "**Dr. Lee** 😀", "Dr Lee"),
        ("de", "am 3. Mai um 14:30 Uhr.", "am dritten Mai um vierzehn Uhr dreißig."),
        ("de", "1.000 oder 3,5", "eintausend oder drei Komma fünf"),
        ("de", "12,50€", "zwölf Euro fünfzig"),
        ("de", "Das kostet 12,50 €.", "Das kostet zwölf Euro fünfzig."),
        ("de", "am 03.05.2026", "am dritten Mai zweitausendsechsundzwanzig"),
        ("zh", "2026年105元，15%", "二零二六 年 一百零五 元， 百分之十五"),
        ("zh", "2:05", "两点零五分"),
    ],
)
def test_numbers_are_spelled_out(language, text, spoken):
    assert said(text, language) == spoken


EXPRESSIONS = """
    en | on 2027-01-08. | on January eighth, twenty twenty-seven.
    en | 2027-01-08T09:30:00Z | January eighth, twenty twenty-seven at nine thirty
    en | Jan. 8 at 9:00 AM | January eighth at nine AM
    en | on 8 January 2027 | on the eighth of January twenty twenty-seven
    en | in May 2027 | in May twenty twenty-seven
    en | 08/01/2027 | eight, one, twenty twenty-seven
    en | Mon-Fri 9am-5pm | Monday to Friday nine AM to five PM
    en | $1.5 million a year | one point five million dollars a year
    en | $5k or £2bn | five thousand dollars or two billion pounds
    en | £0.50, USD 20 or $5-$10 | fifty pence, twenty dollars or five dollars to ten dollars
    en | 1 000 000 people | one million people
    en | Call 212 555 1234. | Call two one two, five five five, one two three four.
    en | (212) 555-1234 | two one two, five five five, one two three four
    en | +44 (0)20 7946 0958 | plus four four, two zero, seven nine four six, zero nine five eight
    en | +447700900123 | plus four four, seven seven zero zero, nine zero zero, one two three
    en | call 911 | call nine one one
    en | 100 200 300 | one hundred two hundred three hundred
    en | See [our prices, and more](https://example.com/a_(b)?x=1). | See our prices, and more.
    en | https://www.example.co.uk/prices?id=3 | W W W dot example dot co dot U K slash prices
    en | jo_li@example.org. | jo underscore li at example dot org.
    en | Henry VIII and Elizabeth I. | Henry the eighth and Elizabeth the first.
    en | World War I ended, Chapter IV, Rocky III | World War one ended, Chapter four, Rocky three
    en | Tell Henry I like the part I got | Tell Henry I like the part I got
    en | an IV drip, size XXL | an I, V drip, size XXL
    en | P-A-T-E-L, a T-shirt | P, eigh, T, E, L, a T-shirt
    de | am 2027-01-08 | am achten Januar zweitausendsiebenundzwanzig
    de | geboren am 05.11.1979 | geboren am fünften November neunzehnhundertneunundsiebzig
    de | 1,5 Mio. € im Jahr | eins Komma fünf Millionen Euro im Jahr
    de | 45,- €, 12,50 Euro oder 0,50 € | fünfundvierzig Euro, zwölf Euro fünfzig oder fünfzig Cent
    de | 030 / 123 456 | null drei null, eins zwei drei, vier fünf sechs
    de | von 8:00-17:30 Uhr | von acht Uhr bis siebzehn Uhr dreißig
    de | Ludwig XIV. war König | Ludwig der vierzehnte war König
    de | www.praxis.de/termine | W W W Punkt praxis Punkt D E Schrägstrich termine
    zh | 2027-01-08 | 二 零 二 七 年 一 月 八 日
    zh | 13800138000 | 幺 三 八, 零 零 幺 三, 八 零 零 零
    zh | ¥3万 | 三 万 元
    zh | 请看[价格](https://example.com) | 请 看 价 格
"""


@pytest.mark.parametrize(
    ("language", "text", "spoken"), [row.strip().split(" | ") for row in EXPRESSIONS.strip().splitlines()]
)
def test_expressions_are_read_as_a_person_would(language, text, spoken):
    assert said(text, language) == spoken


@pytest.mark.parametrize(
    ("text", "spoken"),
    [
        ("**Nguyen**'s Nguyens", "Win 's Nguyens"),
        ("the US and us", "the U S and us"),
        ("Ms Siobhan Ng, or SIOBHAN", "Ms Shivawn Ing, or Shiv"),
        ("C++ at example.com", "C plus plus at our site"),
        ("Mu\u0308ller", "Mooler"),
        ("去重庆", "去 崇庆"),
    ],
)
def test_a_lexicon_replaces_whole_words(text, spoken):
    lexicon = {"Nguyen": "Win", "US": "U S", "siobhan": "Shiv", "Siobhan Ng": "Shivawn Ing", "C++": "C plus plus"}
    assert said(text, "en", lexicon | {"example.com": "our site", "重庆": "崇庆", "Müller": "Mooler"}) == spoken


PIECES = (
    "2027-01-08 212 555 1234 +44 (0) $1.5 million € Mio. May 8 Henry IV I - / [a](http://b.de) www.a.de 年 Uhr 9:00"
)


@given(st.lists(st.sampled_from([*PIECES.split(), " ", " "]), min_size=1), st.sampled_from(["en", "de", "zh"]))
def test_expressions_leave_every_written_word_its_place(pieces, language):
    text = "".join(pieces) + " a"
    words = spell(text, language, {"May 8": "then"})
    assert "".join(word.written for word in words) == text.replace(" ", "")
    assert words[-1].spoken == "a"


def test_each_chinese_character_is_a_word():
    assert [word.written for word in spell("“你好”，3位。", "zh")] == ["“你", "好”，", "3", "位。"]


@given(st.text("0123456789.,:-$€%th 年a²٣", max_size=40), st.sampled_from(["en", "de", "zh"]))
def test_any_text_keeps_its_writing_and_loses_its_digits(text, language):
    words = spell(f"{text} a", language)
    assert "".join(word.written for word in words) == f"{text}a".replace(" ", "")
    assert not any(char.isdecimal() for word in words for char in word.spoken)
