"""The kind of answer that a flow's question asks for."""

from gateway.bargein.expectation import Expect
from gateway.dialog.flow.agenda import CONSENT, Prompt

FEWEST_PHONE_DIGITS = 10  # of most numbers; a shorter one is taken after a longer pause


def expectation_of(question: Prompt) -> Expect:
    if not (question.run and question.field):
        return Expect.yes_no() if question.phrase in CONSENT else Expect()
    field = question.run.task.fields[question.field]
    match field.type:
        case "yes_no":
            return Expect.yes_no()
        case "number":
            return Expect.number()
        case "digits" if given := len(question.run.digits):  # the caller may go on, or start again
            return Expect.digits(at_least=int(field.min or 0) - given)
        case "digits":
            return Expect.digits(at_least=int(field.min or 0), at_most=int(field.max or 0) or None)
        case "phone":
            return Expect.digits(at_least=max(0, FEWEST_PHONE_DIGITS - len(question.run.digits)))
        case "date":
            return Expect.digits()  # "nineteen eighty" may go on
        case "choice":
            words = (word for option, own in field.options.items() for word in (option.replace("_", " "), *own))
            return Expect.choice(*words)
    return Expect.text()  # also a day or a time, to which callers often add the other
