"""Which words count as finished. The sentences are model-written, and spelt as recognisers write them."""

import pytest

from gateway.bargein.completion import Completion, completion_of, expectation_after
from gateway.dialog import Expect

ANSWER, SENTENCE, MAY_GO_ON = Completion.ANSWER, Completion.SENTENCE, Completion.MAY_GO_ON
UNFINISHED, FILLER, TOO_FEW = Completion.UNFINISHED, Completion.FILLER, Completion.TOO_FEW_DIGITS
OPEN, YES_NO, SIX = Expect(), Expect.yes_no(), Expect.digits(6)
PLANS = Expect.choice("cable", "fibre", "fibre plus")

CASES = [
    ("en", OPEN, UNFINISHED, "I lost my.|The heating in the kitchen is|I'd like to|Could you|It leaks and"),
    ("en", OPEN, UNFINISHED, "I would like|What is the price of?|I live at...|I spoke to Mr.|It's broken because I"),
    ("en", OPEN, FILLER, "It was, um.|Uhh|Friday, let me think.|Hmm."),
    (
        "en",
        OPEN,
        MAY_GO_ON,
        "Hello.|Well,|It stopped working on|The boiler makes a noise|It's 715.|Okay.|I can come on.",
    ),
    ("en", OPEN, Completion.INTRODUCTION, "Hi, my name is Ada Byron.|Good morning. This is Ada from the bakery."),
    ("en", OPEN, SENTENCE, "The tap drips.|What is it for?|Who am I speaking with?|That's all I need.|I think so."),
    (
        "en",
        OPEN,
        SENTENCE,
        "I can't log in.|At 10 a.m.|At 10:30.|It was $20.|Checking|the tap drips|No.|This is wrong.",
    ),
    ("en", OPEN, SENTENCE, "Hi, I'm Ada. I need a plumber.|The other one.|Yes it is.|Option A.|No, I don't."),
    ("en", Expect.text(), SENTENCE, "My name is Ada Byron.|Hello?"),
    ("en", YES_NO, ANSWER, "Yes.|Yeah|Yes, that's right.|No, thank you.|Yes, I do.|Okay, go ahead."),
    ("en", YES_NO, UNFINISHED, "Yes, but|No, the|Yes..."),
    ("en", YES_NO, SENTENCE, "Yesterday.|No, Saturday.|Nobody."),
    ("en", PLANS, ANSWER, "Cable.|The cable, please.|Fibre plus."),
    ("en", PLANS, SENTENCE, "Fibre.|Please.|Not cable."),
    ("en", SIX, ANSWER, "123456|It's 12 34 56.|Oh seven, double one, twenty-five.|one two three four five six"),
    ("en", SIX, TOO_FEW, "123.|It's one, two|Double oh seven."),
    ("en", SIX, SENTENCE, "I don't have it with me.|123, and I forget the rest."),
    ("en", Expect.digits(at_least=4, at_most=6), MAY_GO_ON, "1234.|1234567."),
    ("en", Expect.number(), SENTENCE, "Three.|25."),
    ("en", Expect.number(), MAY_GO_ON, "Twenty.|200."),
    ("de", OPEN, UNFINISHED, "Ich habe meine.|Ich hätte gern|Es geht um die|Mein Name ist|Es tropft, weil|Am"),
    ("de", OPEN, FILLER, "Das war, ähm.|Äh"),
    ("de", OPEN, MAY_GO_ON, "Guten Tag.|Also.|Die Heizung in der Küche ist.|Um halb."),
    ("de", OPEN, Completion.INTRODUCTION, "Guten Tag, mein Name ist Ada Weiß.|Hallo, hier spricht Ada."),
    ("de", OPEN, SENTENCE, "Die Heizung tropft.|Ich rufe später an.|Das nehme ich.|Ich nehme das.|Bis dann."),
    ("de", YES_NO, ANSWER, "Ja.|Ja, bitte.|Nein, danke.|Ja, das stimmt."),
    ("de", SIX, ANSWER, "Eins zwo drei vier fünf sechs.|Zwölf, vierunddreißig, sechsundfünfzig."),
    ("de", SIX, TOO_FEW, "Null sieben sieben."),
    ("zh", OPEN, UNFINISHED, "我想|我的地址是。|周五可以，但是|请帮我|改成|因為"),
    ("zh", OPEN, FILLER, "我想约，呃|周五，嗯"),
    ("zh", OPEN, MAY_GO_ON, "你好。|我想约那个|周五下午，"),
    ("zh", OPEN, Completion.INTRODUCTION, "你好，我叫王芳。"),
    ("zh", OPEN, SENTENCE, "周五下午。|暖气漏水了|可以改时间吗？|不是。|我要申请。|我没收到。|周五。|下周一"),
    ("zh", YES_NO, ANSWER, "是的。|好的，可以。|不用了，谢谢。|對"),
    ("zh", SIX, ANSWER, "幺三八零零六。|138006"),
    ("zh", SIX, TOO_FEW, "幺三八。"),
]


@pytest.mark.parametrize(("language", "expect", "completion", "texts"), CASES)
def test_how_finished_words_are(language, expect, completion, texts):
    found = {text: completion_of(text, language, expect) for text in texts.split("|")}
    assert found == dict.fromkeys(found, completion)


def test_an_ending_that_the_recogniser_guessed_may_go_on():
    assert completion_of("No, I will point it.", "en", OPEN, 0.3) is MAY_GO_ON
    assert completion_of("Bye.", "en", OPEN, 0.3) is SENTENCE


@pytest.mark.parametrize("text", ["...", "?", " ", "hello " * 5000 + "x", "9" * 5000, "what i " * 999, "\ud800"])
@pytest.mark.parametrize("language", ["en", "de", "zh"])
def test_any_text_has_a_completion(text, language):
    assert {completion_of(text, language, expect) for expect in (OPEN, YES_NO, SIX, PLANS)} <= set(Completion)


@pytest.mark.parametrize(
    ("language", "expect", "replies"),
    [
        ("en", YES_NO, "Friday at ten. Shall I book that?|So Friday works for you?|Is 12 your house number, then?"),
        ("en", YES_NO, "Is your name Ada?|Is that the right phone number?"),
        ("en", OPEN, "How can I help?|Tea or coffee?|Anything else?|That is booked.|Can you tell me more?"),
        ("en", Expect.digits(), "What is your phone number?|Please say the zip code.|Can I have your order number?"),
        ("en", Expect.number(), "How many guests?"),
        ("en", Expect.text(), "Who is calling?|May I have your name?"),
        ("de", YES_NO, "Soll ich das buchen?"),
        ("de", OPEN, "Was kann ich für Sie tun?|Vormittags oder nachmittags?"),
        ("de", Expect.digits(), "Wie lautet Ihre Kundennummer?"),
        ("zh", YES_NO, "周五下午，可以吗？"),
        ("zh", OPEN, "上午还是下午？|您哪天方便？"),
        ("zh", Expect.digits(), "请问您的手机号码是多少？"),
    ],
)
def test_the_bots_last_sentence_says_what_to_expect(language, expect, replies):
    found = {reply: expectation_after(reply, language) for reply in replies.split("|")}
    assert found == dict.fromkeys(found, expect)


@pytest.mark.parametrize(
    "make", [Expect.choice, lambda: Expect.choice(["a", "b"]), lambda: Expect.digits(at_least=5, at_most=4)]
)
def test_an_expectation_that_nothing_could_meet_is_refused(make):
    with pytest.raises(ValueError, match="Expect"):
        make()
