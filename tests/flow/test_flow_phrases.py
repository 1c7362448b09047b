"""What phrases mean for each type of field. They were written by a model, not collected from callers."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gateway.config.flow import Task
from gateway.dialog.flow.agenda import Run
from gateway.dialog.flow.commands import Prefer
from gateway.dialog.flow.reading import Reading
from gateway.dialog.flow.stance import agrees, declines
from gateway.dialog.understand import Term, understand
from tests.flow.rig import NOW

TODAY = NOW.date()


def read(text, language, kind, **limits):
    """The value, or else why there is none."""
    run = Run("task", Task.model_validate({"fields": {"it": {"type": kind, **limits}}}), "task")
    terms = [(word, Term("option", name)) for name, words in limits.get("options", {}).items() for word in words]
    clauses = understand(text, language, TODAY, terms, numeric=kind in ("number", "digits"))
    answer = Reading(clauses, run, "it", language, TODAY).answer()
    if any(isinstance(wish, Prefer) and not wish.limit.negated for wish in answer.wishes):
        return "vague"
    return "which" if answer.which else answer.problem[1] if answer.problem else answer.values.get("it")


def table(**languages):
    """A case for each language and result, with its phrases between bars."""
    rows = [(language, value, texts) for language, rows in languages.items() for value, texts in rows.items()]
    return pytest.mark.parametrize(("language", "expected", "texts"), rows, ids=[f"{row[0]}-{row[1]}" for row in rows])


def wrong(texts, expected, interpret):
    return {text: found for text in texts.split("|") if (found := interpret(text)) != expected}


@table(
    en={
        "2027-01-04": "today|This afternoon.|this Monday",
        "2027-01-05": "Tomorrow.|tomorrow morning|Good morning, tomorrow please",
        "2027-01-06": "the day after tomorrow|in two days",
        "2027-01-08": "FRIDAY!|on Fridays|January 8th|the eighth of January|Friday the 8th"
        "|8 January 2027|May I have Friday?"
        "|Friday afternoon, January 8th.|Friday, no problem|why not Friday|eight|2027-01-08",
        "2027-01-09": "Not Friday, Saturday.|not friday saturday|Saturday, not Friday"
        "|saturday not friday|Friday, no, Saturday"
        "|Friday doesn't work, Saturday does|friday doesn’t work saturday does|Saturday instead of Friday"
        "|I can't do Friday but Saturday is fine|Friday, I mean Saturday|Wait, make it Saturday morning.|No, Saturday"
        "|not Thursday or Friday, Saturday",
        "2027-01-11": "Monday|in a week from today",
        "2027-01-15": "next Friday|Friday next week|next week on Friday|Friday afternoon next week|a week from Friday"
        "|Friday the 15th|not this Friday, next Friday",
        "2027-02-02": "the second|February 2nd",
        "which": "Friday or Saturday|Friday, Saturday|Friday and Saturday|Friday, January 9th",
        "past_day": "yesterday|last Friday|January 2nd|December 28|March 3rd, 2020",
        "no_such_day": "February 30th|the 31st of April|January 45",
        "vague": "next week|at the weekend|after Friday|the day after Friday|sometime in March|1/8",
        None: "not Friday|Friday doesn't work|Friday is no good|I'm busy on Friday|any day but Friday|Friday? No."
        "|Friday, that won't work|neither Friday nor Saturday|Friday is impossible|one second|I may"
        "|I'm not free Friday",
    },
    de={
        "2027-01-04": "heute|heute Morgen",
        "2027-01-05": "morgen|Morgen früh.|Guten Morgen, morgen bitte|morgen Vormittag",
        "2027-01-06": "übermorgen|in zwei Tagen",
        "2027-01-08": "Freitag|Freitagnachmittag|Freitag Morgen|am achten Januar|am 8.|8.1.|08.01.2027"
        "|Freitag, den 8. Januar",
        "2027-01-09": "Sonnabend|Nicht Freitag, sondern Samstag.|nicht freitag samstag|Freitag geht nicht, Samstag"
        "|Samstag statt Freitag|Moment, lieber Samstagvormittag|lieber Samstag als Freitag",
        "2027-01-15": "nächsten Freitag|Freitag nächster Woche|nächste Woche Freitag",
        "which": "Freitag oder Samstag|Freitag nicht Samstag",
        "past_day": "gestern|letzten Freitag|am 2. Januar",
        "no_such_day": "am 30. Februar|31.4.",
        "vague": "nächste Woche|am Wochenende|ab Freitag",
        None: "nicht Freitag|Freitag passt mir leider nicht|Am Freitag kann ich nicht"
        "|Freitag habe ich keine Zeit|guten Morgen",
    },
    zh={
        "2027-01-05": "明天|明早",
        "2027-01-06": "后天|後天|两天后",
        "2027-01-08": "周五|星期五下午|禮拜五|週五|一月八号|1月8日|8號|周五三点|这周五|周五没问题",
        "2027-01-09": "不是周五，是周六|不是週五是週六|周五不行，周六吧|等等，改成周六上午"
        "|把周五改成周六|等一下周六|不，周六|不是 周五 是 周六",
        "2027-01-10": "周日|星期天",
        "2027-01-15": "下周五|下个星期五|一月十五号",
        "2027-02-03": "下个月三号",
        "which": "周五或者周六|周五还是周六",
        "past_day": "昨天|上周五",
        "no_such_day": "二月三十号",
        "vague": "下周|周末|周五以后",
        None: "不是周五|周五不行|周五我没空|周五不太方便|除了周五",
    },
)
def test_days(language, expected, texts):
    assert not wrong(texts, expected, lambda text: read(text, language, "day"))


@table(
    en={
        "morning": "Morning.|in the morning|a.m.|before lunch|at 10|not the afternoon, the morning",
        "afternoon": "afternoon|P.M.|at 2.30|Good morning. Afternoon, please.|three in the afternoon",
        "evening": "tomorrow evening|7 p.m.",
        "which": "morning or afternoon",
        None: "good afternoon|not in the morning|I am here",
    },
    de={
        "morning": "vormittags|morgens|am Morgen|Freitagmorgen|morgen früh",
        "afternoon": "Nachmittag|um halb drei|Samstagnachmittag",
        None: "morgen|Guten Abend|Sonnabend|vormittags geht nicht",
    },
    zh={
        "morning": "上午|早上|明早|十点",
        "afternoon": "下午|下午好，下午吧|两点半",
        "evening": "晚上",
        None: "上午不行",
    },
)
def test_parts_of_the_day(language, expected, texts):
    assert not wrong(texts, expected, lambda text: read(text, language, "part_of_day"))


@table(
    en={
        "14:30": "2.30|2:30 p.m.|2.30pm|two thirty|half past two|14:30|At 230.|half two|2 30 PM|not 3, 2.30",
        "14:05": "two oh five|five past two",
        "14:45": "a quarter to three",
        "15:00": "three|3 o'clock|3 p.m.|three in the afternoon",
        "09:00": "nine|9 a.m.|09:00",
        "21:00": "nine in the evening|9pm",
        "12:00": "noon|12 p.m.|twelve",
        "which": "two or three",
        "vague": "25:00|2:75|after 3",
    },
    de={
        "14:30": "halb drei|Um halb 3.|14.30 Uhr|vierzehn Uhr dreißig|14:30|nachmittags um halb drei",
        "14:15": "Viertel nach zwei|viertel drei",
        "14:45": "Viertel vor drei|dreiviertel drei",
        "14:25": "fünf vor halb drei",
        "12:30": "halb eins",
        "13:00": "um ein Uhr|um eins",
        "20:00": "acht Uhr abends",
    },
    zh={
        "14:30": "两点半|下午兩點半|14点30分|2:30|周五两点三十",
        "10:15": "十点一刻|周五十点十五分",
        "14:45": "差一刻三点",
        "14:05": "两点零五分",
        "20:00": "晚上八点",
    },
)
def test_times(language, expected, texts):
    assert not wrong(texts, expected, lambda text: read(text, language, "time"))


@table(
    en={
        3: "three|3.|We are three people|not two, three",
        123: "one hundred and twenty-three|a hundred and twenty three",
        1200: "1,200",
        2.5: "2.5|two point five",
        "which": "two or three|2, 3",
        "invalid": "ten thousand|minus two",
    },
    de={1: "eins|eine Person", 21: "einundzwanzig", 1200: "1.200", 2.5: "2,5|zwei Komma fünf"},
    zh={2: "两个|兩", 21: "二十一", 120: "一百二十", 2.5: "二点五", 1200: "一千两百|1200"},
)
def test_numbers(language, expected, texts):
    assert not wrong(texts, expected, lambda text: read(text, language, "number", min=0, max=5000))


@table(
    en={
        "01755": "zero one seven five five|oh one seven double five|01755.|0-1-7-5-5|It's 017 55|0, 1, 7, 5, 5",
        "2030": "20.30|twenty thirty|two oh three oh",
        "invalid": "one two|1234567",
    },
    de={"01725": "null eins sieben zwo fünf|0172/5|null eins sieben fünfundzwanzig"},
    zh={"01755": "零幺七五五|零一七，五五|017 55"},
)
def test_digits(language, expected, texts):
    assert not wrong(texts, expected, lambda text: read(text, language, "digits", min=4, max=6))


@table(
    en={"fibre": "Fiber, please.|not DSL, fibre", "fast": "one hundred megabits|100 Megabit", "which": "fibre or DSL"},
    de={"fibre": "Glasfaser|kein DSL, sondern Glasfaser", None: "keine Glasfaser"},
    zh={"fibre": "光纖|我要光纤", None: "不要光纤"},
)
def test_choices(language, expected, texts):
    options = {"fibre": ["fibre", "fiber", "Glasfaser", "光纤"], "dsl": ["DSL"], "fast": ["100 megabit"]}
    assert not wrong(texts, expected, lambda text: read(text, language, "choice", options=options))


@table(
    en={
        "yes": "Yes.|yeah|OK|That's right.|No problem.|Sure, why not|Yes, please book it.|Sounds good to me|go ahead"
        "|Yes, that would be great, thank you.|Yes, that's what I want",
        "no": "No.|nope|That's not right|that doesn't work|Yes, no.|that is wrong|not okay|I don't think so",
        "neither": "maybe|Yes, but|I don't know|yes if it is cheap|okay my dog is sick"
        "|Yes, the week after|you|Thank you.|Is that right?|Yes, sadder day|yes wait|I'm not sure",
    },
    de={
        "yes": "Ja.|Ja, genau|passt|kein Problem|Ja, bitte buchen|In Ordnung, danke|Ja, das stimmt",
        "no": "Nein|nee|das stimmt nicht|Das passt mir nicht|auf keinen Fall|falsch",
        "neither": "vielleicht|Ja, aber|ich weiß nicht|Wie bitte?|na ja",
    },
    zh={
        "yes": "是的|對|好的|可以|没问题|沒錯|嗯，行|好的，谢谢",
        "no": "不|不是|不對|不行|不可以|不好|不用了，不对",
        "neither": "可能吧|好的，但是|不知道|你好|可以吗|是不是|对不起",
    },
)
def test_yes_and_no(language, expected, texts):
    def verdict(text):
        clauses = understand(text, language, TODAY)
        if any(clause.mentions for clause in clauses):
            return "neither"
        return "yes" if agrees(clauses) else "no" if declines(clauses) else "neither"

    assert not wrong(texts, expected, verdict)


@settings(max_examples=60)
@given(
    st.lists(
        st.sampled_from([*"0139.:, -/十零万点月号周负²٣\ud800", "99999", "February ", "not ", "am ", "halb "])
    ).map("".join)
    | st.text(max_size=700),
    st.sampled_from(["en", "de", "zh"]),
)
def test_any_text_gives_a_valid_value_or_none(text, language):
    for kind in ("day", "time", "part_of_day", "number", "digits"):
        assert isinstance(read(text, language, kind), str | int | float | None)
