"""What the gateway says when no one has written a prompt."""

from typing import NamedTuple

from gateway.config.schema import Language


class Phrases(NamedTuple):
    apology: str
    hand_over: str
    takeover: str
    not_understood: str
    you_said: str
    you_pressed: str
    star: str
    still_there: str
    one_moment: str
    goodbye: str
    give_up: str
    no_answer: str
    done: str
    cancelled: str
    failed: str
    unknown: str
    transferring: str
    transfer_failed: str
    offer_call: str


PHRASES: dict[Language, Phrases] = {
    "en": Phrases(
        apology="Sorry, something went wrong on our side. Please call again later.",
        hand_over="Sorry, something went wrong. I will put you through to a colleague.",
        takeover="Sorry, we had a technical problem. Let's start again.",
        not_understood="Sorry, I didn't catch that. Could you say it again?",
        you_said="You said: {text}",
        you_pressed="You pressed: {keys}",
        star="star",
        still_there="Are you still there?",
        one_moment="One moment, please.",
        goodbye="Goodbye.",
        give_up="Sorry, I can't help you right now. Please call again. Goodbye.",
        no_answer="Sorry, I have no answer to that. Could you put it another way?",
        done="That is done.",
        cancelled="That is cancelled.",
        failed="Sorry, that did not go through.",
        unknown="I can't tell whether that went through. Someone will check it.",
        transferring="One moment, I'll put you through.",
        transfer_failed="Sorry, I couldn't reach anyone. How else can I help?",
        offer_call="To take the call, press one. To decline, press two.",
    ),
    "de": Phrases(
        apology="Entschuldigung, bei uns ist ein Fehler aufgetreten. Bitte rufen Sie später noch einmal an.",
        hand_over="Entschuldigung, es ist ein Fehler aufgetreten. Ich verbinde Sie weiter.",
        takeover="Entschuldigung, es gab ein technisches Problem. Fangen wir noch einmal an.",
        not_understood="Entschuldigung, das habe ich nicht verstanden. Sagen Sie es bitte noch einmal.",
        you_said="Sie haben gesagt: {text}",
        you_pressed="Sie haben gedrückt: {keys}",
        star="Stern",
        still_there="Sind Sie noch da?",
        one_moment="Einen Moment, bitte.",
        goodbye="Auf Wiederhören.",
        give_up="Leider kann ich Ihnen gerade nicht helfen. Bitte rufen Sie noch einmal an. Auf Wiederhören.",
        no_answer="Darauf habe ich leider keine Antwort. Können Sie es anders sagen?",
        done="Das ist erledigt.",
        cancelled="Das ist storniert.",
        failed="Das hat leider nicht geklappt.",
        unknown="Ich kann nicht sagen, ob das geklappt hat. Jemand wird es prüfen.",
        transferring="Einen Moment, ich verbinde Sie.",
        transfer_failed="Leider habe ich niemanden erreicht. Wie kann ich sonst helfen?",
        offer_call="Zum Annehmen drücken Sie die Eins, zum Ablehnen die Zwei.",
    ),
    "zh": Phrases(
        apology="抱歉，系统出现故障，请稍后再拨。",
        hand_over="抱歉，系统出现故障，正在为您转接人工。",
        takeover="抱歉，刚才系统出了点问题，我们重新开始吧。",
        not_understood="抱歉，我没有听清，请再说一遍。",
        you_said="您说的是：{text}",
        you_pressed="您按的是：{keys}",
        star="星号",
        still_there="请问您还在吗？",
        one_moment="请稍等。",
        goodbye="再见。",
        give_up="抱歉，暂时无法为您服务，请稍后再拨。再见。",
        no_answer="抱歉，这个我答不上来，您能换个说法吗？",
        done="已经办好了。",
        cancelled="已经取消了。",
        failed="抱歉，没有办理成功。",
        unknown="目前无法确认是否办理成功，我们会安排专人核实。",
        transferring="请稍等，正在为您转接。",
        transfer_failed="抱歉，暂时无法接通。还有什么可以帮您？",
        offer_call="接听请按一，拒绝请按二。",
    ),
}
