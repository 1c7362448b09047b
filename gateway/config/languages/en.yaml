# English, model-written. To add a language, translate a copy of this file and name it in a bot's `phrases`.
version: 1

# These only say "I am listening". Spell them as a recogniser writes them.
# "Fine", "great" and "true" are missing because a telephone turns "nine", "eight" and "two" into them.
acknowledgements: [yes, yeah, yea, ya, yep, yup, right, all right, alright, sure, good, perfect, exactly, i see,
  i know, got it, go on, go ahead, of course, that's right, sounds good, thanks, thank you]

# Any other word interrupts too. These do so even where they could be read as acknowledgements, or as echo.
interruptions: [no, nope, stop, wait, hold on, hang on, sorry, excuse me, cancel, wrong, uh-uh, uh-oh]

# Whole answers to a read-back, and to a flow's yes-no question where the gateway has no rules for the language.
yes_words: [yes, yeah, yep, correct, right, that's right, that's correct, exactly, sure, of course, okay, ok,
  all right, go ahead, yes please]
no_words: [no, nope, wrong, that's wrong, not right, no thanks, no thank you]

# What the gateway, the parrot and the `llm` dialog say.
say:
  apology: Sorry, something went wrong on our side. Please call again later.
  hand_over: Sorry, something went wrong. I will put you through to a colleague.
  takeover: Sorry, we had a technical problem. Let's start again.
  not_understood: Sorry, I didn't catch that. Could you say it again?
  you_said: "You said: {text}"
  you_pressed: "You pressed: {keys}"
  star: star
  still_there: Are you still there?
  one_moment: One moment, please.
  goodbye: Goodbye.
  give_up: Sorry, I can't help you right now. Please call again. Goodbye.
  no_answer: Sorry, I have no answer to that. Could you put it another way?
  done: That is done.
  cancelled: That is cancelled.
  failed: Sorry, that did not go through.
  unknown: I can't tell whether that went through. Someone will check it.
  transferring: One moment, I'll put you through.
  transfer_failed: Sorry, I couldn't reach anyone. How else can I help?
  read_back: "Let me read that back: {values}."
  is_that_correct: Is that correct?
  say_yes_or_no: Please say yes or no.
  offer_call: To take the call, press one. To decline, press two.
  briefing_caller: A call from {caller}.
  briefing_task: It is about {task}.
  briefing_request: The caller asked for a person.
  briefing_not_understood: The bot did not understand the caller.
  briefing_backend_failure: The bot has failed.

# What a flow says unless it has words of its own. Speech starts after the first clause, so that is short.
flow:
  how_can_i_help: How can I help?
  menu: You can ask about {options}. What would you like?
  anything_else: Anything else?
  goodbye: Thank you. Goodbye.
  give_up: I'm sorry, we are not getting any further. Please call again. Goodbye.
  not_understood: I'm sorry, I didn't catch that.
  off_topic: I'm sorry, I can't help with that.
  still_there: Are you still there?
  one_moment: One moment, please.
  take_your_time: Of course. Go ahead.
  nothing_to_cancel: I'm sorry, I can only cancel what we arranged in this call.
  no_transfer: I'm sorry, I can't put you through to a person.
  closed: I'm sorry, we are closed now. We open again on {hours.opens.day} at {hours.opens.time}.
  transferring: One moment, I'll put you through.
  transfer_failed: I'm sorry, I couldn't reach anyone.
  resume: Back to {task}.
  confirm: All right. {values}. Is that correct?
  confirm_change: All right. {values} instead?
  confirm_cancel: "To be sure: shall I cancel {values}?"
  what_to_change: Of course. What should I change?
  which: "Which one: {options}?"
  invalid: I'm sorry, that isn't possible.
  past_day: I'm sorry, that day has passed.
  no_such_day: I'm sorry, there is no such date.
  done: "That is done: {values}."
  changed: That is changed. It is now {values}.
  kept: "No change: it stays {values}."
  cancelled: That is cancelled.
  dropped: All right. Nothing has been saved.
  refused: I'm sorry, {values} is not available.
  offer: I can offer {values}. Would that suit you?
  nothing_free: I'm sorry, I have nothing free then.
  no_record: I'm sorry, I can't find anything in your name.
  which_record: "Which one do you mean: {options}?"
  failed: I'm sorry, that did not go through.
  try_again: Shall I try again?
  cancel_failed: I'm sorry, I could not cancel it.
  unknown: I'm sorry, I can't tell whether that went through. It is marked for a colleague to check.
  pending: I'm sorry, that is still being processed, so I can't confirm it yet.
  lookup_failed: I'm sorry, I can't look that up right now.
  nothing_found: I'm sorry, I found nothing.
  choice: "Which one: {options}?"
  day: Which day suits you?
  part_of_day: "What suits you: {options}?"
  time: At what time?
  number: How many?
  digits: What is the number?
  yes_no: Yes or no?
  text: Please go ahead.
  date: What is your date of birth?
  name: What is your name?
  email: What is your email address?
  phone: What is your phone number?
  rest_of_date: And the rest of the date?
  rest_of_email: And the rest of the address?
  rest_of_phone: And the rest of the number?

# Of which values are put together.
words:
  morning: morning
  afternoon: afternoon
  evening: evening
  yes: yes
  no: no
  or: " or "
  and: " and "
  comma: ", "
  space: " "
  at: at
  dot: dot
  dash: dash
  underscore: underscore
  plus: plus
  apostrophe: apostrophe
  percent: percent
