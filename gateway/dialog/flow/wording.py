"""What a flow says unless its bot has words of its own. Speech starts after the first clause, so that is short."""

from functools import cache

from gateway.config.flow import Line
from gateway.config.schema import Language

# English, German, Mandarin
_PHRASES = {
    "how_can_i_help": ("How can I help?", "Wie kann ich helfen?", "请问需要什么帮助？"),
    "menu": (
        "You can ask about {options}. What would you like?",
        "Zur Auswahl: {options}. Was möchten Sie?",
        "您可以选择，{options}。请问需要哪一项？",
    ),
    "anything_else": ("Anything else?", "Sonst noch etwas?", "还有别的需要吗？"),
    "goodbye": ("Thank you. Goodbye.", "Vielen Dank. Auf Wiederhören.", "感谢来电，再见。"),
    "give_up": (
        "I'm sorry, we are not getting any further. Please call again. Goodbye.",
        "Tut mir leid, so kommen wir nicht weiter. Bitte rufen Sie noch einmal an. Auf Wiederhören.",
        "很抱歉，暂时无法继续为您办理。请稍后再拨，再见。",
    ),
    "not_understood": (
        "I'm sorry, I didn't catch that.",
        "Verzeihung, das habe ich nicht verstanden.",
        "抱歉，我没有听清。",
    ),
    "off_topic": (
        "I'm sorry, I can't help with that.",
        "Tut mir leid, dabei kann ich nicht helfen.",
        "抱歉，这个我帮不上忙。",
    ),
    "still_there": ("Are you still there?", "Sind Sie noch da?", "您还在吗？"),
    "one_moment": ("One moment, please.", "Einen Moment, bitte.", "请稍等。"),
    "take_your_time": ("Of course. Go ahead.", "Natürlich. Ich höre.", "好的，您请说。"),
    "nothing_to_cancel": (
        "I'm sorry, I can only cancel what we arranged in this call.",
        "Tut mir leid, ich kann nur stornieren, was wir in diesem Gespräch vereinbart haben.",
        "抱歉，我只能取消本次通话中办理的内容。",
    ),
    "no_transfer": (
        "I'm sorry, I can't put you through to a person.",
        "Tut mir leid, ich kann Sie nicht weiterverbinden.",
        "抱歉，我无法为您转接人工。",
    ),
    "closed": (
        "I'm sorry, we are closed now. We open again on {hours.opens.day} at {hours.opens.time}.",
        "Tut mir leid, wir haben gerade geschlossen. Wir öffnen wieder {hours.opens.day} um {hours.opens.time}.",
        "抱歉，现在是非营业时间。我们{hours.opens.day}{hours.opens.time}开始营业。",
    ),
    "transferring": ("One moment, I'll put you through.", "Einen Moment, ich verbinde Sie.", "请稍等，正在为您转接。"),
    "transfer_failed": (
        "I'm sorry, I couldn't reach anyone.",
        "Tut mir leid, ich habe niemanden erreicht.",
        "抱歉，暂时无法接通。",
    ),
    "resume": ("Back to {task}.", "Zurück zum Thema {task}.", "我们继续{task}。"),
    "confirm": ("All right. {values}. Is that correct?", "Gut. {values}. Ist das richtig?", "好的，{values}，对吗？"),
    "confirm_change": ("All right. {values} instead?", "Gut. Stattdessen {values}?", "好的，改成{values}，对吗？"),
    "confirm_cancel": (
        "To be sure: shall I cancel {values}?",
        "Zur Sicherheit: Soll ich {values} stornieren?",
        "确认一下，要取消{values}吗？",
    ),
    "what_to_change": ("Of course. What should I change?", "Natürlich. Was soll ich ändern?", "好的，您想改什么？"),
    "which": ("Which one: {options}?", "Was genau: {options}?", "请问，是{options}？"),
    "invalid": ("I'm sorry, that isn't possible.", "Tut mir leid, das ist nicht möglich.", "抱歉，这个不可以。"),
    "past_day": (
        "I'm sorry, that day has passed.",
        "Tut mir leid, dieser Tag ist schon vorbei.",
        "抱歉，这一天已经过去了。",
    ),
    "no_such_day": (
        "I'm sorry, there is no such date.",
        "Tut mir leid, dieses Datum gibt es nicht.",
        "抱歉，没有这个日期。",
    ),
    "done": ("That is done: {values}.", "Das ist erledigt: {values}.", "已经办好，{values}。"),
    "changed": (
        "That is changed. It is now {values}.",
        "Das ist geändert. Es gilt jetzt {values}.",
        "已经改好，现在是{values}。",
    ),
    "kept": ("No change: it stays {values}.", "Keine Änderung: Es bleibt bei {values}.", "没有改动，仍然是{values}。"),
    "cancelled": ("That is cancelled.", "Das ist storniert.", "已经取消了。"),
    "dropped": (
        "All right. Nothing has been saved.",
        "In Ordnung. Es wurde nichts gespeichert.",
        "好的，没有提交任何内容。",
    ),
    "refused": (
        "I'm sorry, {values} is not available.",
        "Tut mir leid, {values} ist nicht verfügbar.",
        "抱歉，{values}无法办理。",
    ),
    "offer": (
        "I can offer {values}. Would that suit you?",
        "Möglich wäre {values}. Passt Ihnen das?",
        "可以安排{values}，您看行吗？",
    ),
    "nothing_free": (
        "I'm sorry, I have nothing free then.",
        "Tut mir leid, da habe ich nichts frei.",
        "抱歉，那个时间没有空位。",
    ),
    "no_record": (
        "I'm sorry, I can't find anything in your name.",
        "Tut mir leid, ich finde nichts auf Ihren Namen.",
        "抱歉，没有查到您的记录。",
    ),
    "which_record": ("Which one do you mean: {options}?", "Was meinen Sie: {options}?", "请问，您是指{options}？"),
    "failed": (
        "I'm sorry, that did not go through.",
        "Tut mir leid, das hat nicht geklappt.",
        "抱歉，这次没有办理成功。",
    ),
    "try_again": ("Shall I try again?", "Soll ich es noch einmal versuchen?", "要再试一次吗？"),
    "cancel_failed": (
        "I'm sorry, I could not cancel it.",
        "Tut mir leid, ich konnte das nicht stornieren.",
        "抱歉，没能取消。",
    ),
    "unknown": (
        "I'm sorry, I can't tell whether that went through. It is marked for a colleague to check.",
        "Tut mir leid, ich kann nicht feststellen, ob das geklappt hat. Es ist zur Prüfung vorgemerkt.",
        "抱歉，我无法确认是否办理成功，已经转给同事核实。",
    ),
    "pending": (
        "I'm sorry, that is still being processed, so I can't confirm it yet.",
        "Tut mir leid, das wird noch bearbeitet, ich kann es noch nicht bestätigen.",
        "抱歉，系统还在处理，暂时无法确认。",
    ),
    "lookup_failed": (
        "I'm sorry, I can't look that up right now.",
        "Tut mir leid, das kann ich gerade nicht nachsehen.",
        "抱歉，现在无法查询。",
    ),
    "nothing_found": ("I'm sorry, I found nothing.", "Tut mir leid, ich habe nichts gefunden.", "抱歉，没有查到。"),
    # The question for each type of field.
    "choice": ("Which one: {options}?", "Was möchten Sie: {options}?", "请问，是{options}？"),
    "day": ("Which day suits you?", "Welcher Tag passt Ihnen?", "您哪天方便？"),
    "part_of_day": ("What suits you: {options}?", "Was passt Ihnen: {options}?", "请问，{options}？"),
    "time": ("At what time?", "Um wie viel Uhr?", "请问几点？"),
    "number": ("How many?", "Wie viele?", "请问是多少？"),
    "digits": ("What is the number?", "Wie lautet die Nummer?", "请问号码是多少？"),
    "yes_no": ("Yes or no?", "Ja oder nein?", "是还是不是？"),
    "text": ("Please go ahead.", "Bitte sprechen Sie.", "您请说。"),
    "date": ("What is your date of birth?", "Wie lautet Ihr Geburtsdatum?", "请问您的出生日期？"),
    "name": ("What is your name?", "Wie ist Ihr Name?", "请问您叫什么名字？"),
    "email": ("What is your email address?", "Wie lautet Ihre E-Mail-Adresse?", "请问您的邮箱是什么？"),
    "phone": ("What is your phone number?", "Wie lautet Ihre Telefonnummer?", "请问您的电话号码是多少？"),
    # After only a part of the value.
    "rest_of_date": ("And the rest of the date?", "Und der Rest des Datums?", "请说完整的年月日。"),
    "rest_of_email": ("And the rest of the address?", "Und der Rest der Adresse?", "请继续说邮箱地址。"),
    "rest_of_phone": ("And the rest of the number?", "Und der Rest der Nummer?", "请继续说号码。"),
}
_WORDS = {
    "morning": ("morning", "Vormittag", "上午"),
    "afternoon": ("afternoon", "Nachmittag", "下午"),
    "evening": ("evening", "Abend", "晚上"),
    "yes": ("yes", "ja", "是"),
    "no": ("no", "nein", "否"),
    "or": (" or ", " oder ", "还是"),
    "and": (" and ", " und ", "和"),
    "comma": (", ", ", ", "，"),
    "space": (" ", " ", ""),
}
_COLUMN = {"en": 0, "de": 1, "zh": 2}


@cache
def built_in(phrase: str, language: Language) -> tuple[Line, ...]:
    return (Line.model_validate(_PHRASES[phrase][_COLUMN[language]]),) if phrase in _PHRASES else ()


def word(name: str, language: Language) -> str:
    return _WORDS[name][_COLUMN[language]]
