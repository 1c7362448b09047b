"""Who has answered a call that the gateway placed, and what they get to hear."""

import pytest

from gateway.audio.sound import Audio
from gateway.call.outbound.conversation import introduction_s
from gateway.call.outbound.wording import sounds_recorded
from tests.support.outbound import PlacedCall
from tests.support.sounds import RATE, bot_says, caller_says, tone, tone_seconds

GREETING = "Hello. This is the Riverside Clinic. Can you still come tomorrow?"
ANNOUNCEMENT = "I can't come to the phone, so leave a message."
MESSAGE_HZ = 700
BEEP = tone(1000, 0.4)


def placed(words=None, message=True, **settings):
    recognize = None if words is None else lambda _: words
    return PlacedCall(bot_says(GREETING), tone(MESSAGE_HZ, 1) if message else None, recognize, **settings)


def greetings_heard(call):
    return [event.details["text"] for event in call.events("reply_ended") if event.details["reply"] == "greeting"]


@pytest.mark.parametrize(("words", "mode"), [("Hello?", "adaptive"), (None, "classic")])
def test_a_person_who_says_hello_hears_who_calls_and_why(words, mode):
    call = placed(words, barge_in={"mode": mode})
    _, said = call.plays(0.8, caller_says("Hello?"))
    call.run(7)
    [began] = call.started("greeting")
    assert said < began < said + 0.8
    assert greetings_heard(call) == [GREETING]
    assert call.verdicts == ["human"]
    assert not call.backend.turns


def test_a_silent_person_is_greeted_although_no_packet_comes():
    call = placed(loss=1)
    call.run(2)
    assert call.started("greeting") == [pytest.approx(1.5, abs=0.03)]


@pytest.mark.parametrize(("words", "mode"), [("Hello, who is this?", "adaptive"), (None, "classic")])
def test_a_greeting_that_is_cut_before_it_says_who_calls_begins_again(words, mode):
    call = placed(words, barge_in={"mode": mode})
    call.voice.play(tone(500, 0.5), "next")
    _, said = call.plays(2, caller_says("Hello, who is this?"))
    call.run(10)
    assert call.started("greeting")[1] > said
    assert greetings_heard(call) == [GREETING] and call.started("next")
    assert not call.backend.turns and not call.backend.interruptions


def test_a_later_interruption_goes_to_the_backend():
    call = placed("Sorry, wrong number.")
    call.plays(1.6 + introduction_s(bot_says(GREETING)), caller_says("Sorry, wrong number."))
    call.run(7)
    assert len(call.started("greeting")) == len(call.backend.interruptions) == len(call.backend.turns) == 1


def test_the_greeting_is_not_repeated_for_ever():
    call = placed("Hello, who is this?")
    for _ in range(3):
        started = len(call.started("greeting"))
        while len(call.started("greeting")) == started:
            call.run(0.1)
        call.say(caller_says("Hello, who is this?"))
    call.run(3)
    assert len(call.started("greeting")) == 3 and len(call.backend.turns) == 1


def test_a_mailbox_gets_the_message_after_its_beep():
    call = placed(ANNOUNCEMENT)
    *_, beeped = call.plays(0.3, caller_says(ANNOUNCEMENT), 1.5, BEEP)
    call.run(12)
    [began] = call.started("voicemail")
    assert beeped < began < beeped + 0.6
    assert tone_seconds(call.heard, MESSAGE_HZ) == pytest.approx(1, abs=0.05)
    assert (call.verdicts, call.outcome, call.started("greeting")) == (["machine"], "voicemail_left", [])
    assert not call.backend.audio


def test_without_a_message_it_hangs_up():
    call = placed(ANNOUNCEMENT, message=False)
    call.plays(0.3, caller_says(ANNOUNCEMENT))
    call.run(5)
    assert call.outcome == "voicemail_reached" and not call.heard.any()


def test_a_message_that_began_before_the_beep_begins_again():
    call = placed(ANNOUNCEMENT)
    *_, beeped = call.plays(caller_says(ANNOUNCEMENT), 4.1, BEEP)
    call.run(12)
    first, second = call.started("voicemail")
    assert first < beeped < second and call.outcome == "voicemail_left"


def test_a_beep_corrects_the_verdict():
    call = placed()
    *_, beeped = call.plays(0.3, caller_says("Hello?"), 1.5, BEEP)
    call.run(7)
    assert call.verdicts == ["human", "machine"]
    assert call.started("voicemail")[0] > beeped and not greetings_heard(call)


def test_who_has_answered_the_greeting_stays_a_person():
    call = placed("Yes, and leave me a message if anything changes.")
    call.plays(1.8 + bot_says(GREETING).seconds, caller_says("Hello, who is this?"), 1.5, BEEP)
    call.run(11)
    assert call.verdicts == ["human"] and len(call.events("transcript")) == 1


def test_a_long_announcement_needs_neither_words_nor_beep():
    call = placed(message=False)
    call.plays(*[caller_says(ANNOUNCEMENT)] * 4)
    call.run(9)
    assert call.reasons("answered_by") == ["length"]


@pytest.mark.parametrize(
    "sound",
    [tone(425, 1), tone(1400, 0.3), Audio(tone(770, 0.3).samples + tone(1336, 0.3).samples, RATE)],
    ids=["ring tone", "a recorder's warning", "a key"],
)
def test_other_tones_do_not_make_a_person_a_machine(sound):
    call = placed()
    call.plays(0.2, sound, 0.3, caller_says("Hello?"))
    call.run(4)
    assert call.verdicts == ["human"]


def test_detection_can_be_turned_off():
    call = placed(ANNOUNCEMENT, message=False, voicemail={"detect": False})
    call.plays(caller_says(ANNOUNCEMENT), BEEP)
    call.run(6)
    assert call.verdicts == ["unknown"] and call.started("greeting") and not call.outcome


@pytest.mark.parametrize(
    ("text", "recorded"),
    [
        ("The person you’re calling is unavailable.", True),
        ("You've reached Anna. I'm not here.", True),
        ("Bitte sprechen Sie nach dem Signalton.", True),
        ("您拨打的电话暂时无法接通", True),
        ("You've reached the front desk.", False),
        ("He's not available. Would you like to leave a message?", False),
        ("Hi, I got your voicemail.", False),
        ("Sorry, I missed your call earlier, who is this?", False),
        ("If you record your name and reason for calling, I'll see if this person is available.", False),
    ],
)
def test_the_words_of_mailboxes(text, recorded):
    assert sounds_recorded(text) is recorded
