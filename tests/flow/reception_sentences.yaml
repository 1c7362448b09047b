# What callers might say to config/reception.yaml, on Saturday, 26 December 2026. The sentences are model-written.
# Each of a group's `sentences` is one call: `before`, the sentence, `after`. `says` and `never_says` are patterns for the
# bot's words and transfers. `holds` has the caller's appointments at the end; unset, nothing has changed.

a wish that names the treatment:
  sentences: [I'm due a check-up, "Could I get booked in for a clean?", hi yeah I need to see the hygienist,
    I got a letter saying I should come for an examination, "Morning, I was wondering if I could have a filling done",
    "It's been ages since I came, I think I need a check up", I had a check-up last Monday and now I need a filling,
    "Nothing urgent, just a routine check-up please", "I'm not in any pain, I only want my teeth cleaned"]
  says: "Which day"
  never_says: "201|passed"
a wish that does not:
  sentences: [I need an appointment, Can I see the dentist please, I'm ringing to arrange a visit,
    "Any chance of making a booking?", I'd like to get my teeth looked at,
    hello I want to schedule an appointment for my son]
  says: "check-up, the hygienist"
everything at once:
  sentences: [Book me a check-up on Tuesday at 10 am, can i have a check up tuesday ten o'clock,
    I can't do Monday but a check-up on Tuesday at ten would be great, "Check-up please, the 29th, ten in the morning",
    I was hoping for a check-up this Tuesday around ten, "I don't suppose you have a check-up on Tuesday at ten?"]
  after: ["yes"]
  holds: ["2026-12-29 10:00", "2027-01-05 10:00"]
a day among other words:
  before: [I'd like to book a check-up]
  sentences: [Wednesday would be best, "Not Tuesday, I'm working, Wednesday", "How about Wednesday?",
    I'm off on Wednesday so that would work, "Let me look at my diary, Wednesday",
    "I don't think I can do Tuesday, say Wednesday", the thirtieth, "Tuesday is terrible for me, Wednesday is better",
    um Thursday no wait Wednesday, I can't make it on Tuesday but Wednesday's fine, Wednesday if that's possible,
    "Wednesday, I don't mind"]
  after: [ten, "yes"]
  holds: ["2026-12-30 10:00", "2027-01-05 10:00"]
a yes:
  before: [I'd like to book a check-up, Tuesday at ten]
  sentences: ["Yep, lovely", That'd be great thanks, "Yes, no problem at all", Go on then, "Perfect, see you then",
    "That's not bad at all, yes", Spot on, Sounds brilliant,
    Yeah that works for me, Sure thing, I suppose so, "Yes, Tuesday at ten", That's the one, Yes book it in please,
    Couldn't be better, Okay let's do that, Fine by me]
  holds: ["2026-12-29 10:00", "2027-01-05 10:00"]
no yes:
  before: [I'd like to book a check-up, Tuesday at ten]
  sentences: [No that's wrong, "Hmm, I'm not sure", Hang on a second, "No, I can't make it",
    "Yes, but how long does it take?", I need to ask my wife first, "Did you say Tuesday?", Not really, Maybe,
    Don't book that, That's no good, Only if it's with Dr Patel]
a correction at the read-back:
  before: [I'd like to book a check-up, Tuesday at ten]
  sentences: ["No, I said Wednesday", "Sorry, I meant Wednesday", Can we make that Wednesday, Same time the next day,
    A day later please, Wednesday not Tuesday, no not tuesday wednesday, "Oh wait I'm away on Tuesday, Wednesday then",
    "Could we do the day after?"]
  after: ["yes"]
  holds: ["2026-12-30 10:00", "2027-01-05 10:00"]
half an hour later:
  before: [I'd like to book a check-up, Tuesday at ten]
  sentences: [Half an hour later, "Could you make it thirty minutes later?", "No, half past",
    Can we push it back half an hour, Ten thirty would be better, Make it half past ten]
  after: ["yes"]
  holds: ["2026-12-29 10:30", "2027-01-05 10:00"]
an hour earlier:
  before: [I'd like to book a check-up, Tuesday at ten]
  sentences: [An hour earlier please, "Can we bring it forward an hour?", "No, nine"]
  after: ["yes"]
  holds: ["2026-12-29 09:00", "2027-01-05 10:00"]
moving what was just booked:
  before: [I'd like to book a check-up, Tuesday at ten, "yes"]
  sentences: ["Oh no, I've just remembered I'm busy, can I move it to Wednesday?", Could you change that to Wednesday,
    "Sorry, can I reschedule that appointment for Wednesday", Actually Wednesday is better]
  after: ["yes"]
  holds: ["2026-12-30 10:00", "2027-01-05 10:00"]
cancelling what was just booked:
  before: [I'd like to book a check-up, Tuesday at ten, "yes"]
  sentences: ["Sorry, cancel that", Please cancel the appointment I just made, On second thoughts cancel it,
    Scrap that booking, "I've changed my mind, I don't want it"]
  after: ["yes"]
cancelling the earlier appointment instead:
  before: [I'd like to book a check-up, Tuesday at ten, "yes"]
  sentences: [And cancel my appointment on the 5th, Now please cancel my other appointment, Can you cancel the old one]
  after: ["yes"]
  holds: ["2026-12-29 10:00"]
any day:
  before: [I'd like to book a check-up]
  sentences: [The earliest you have, "Whenever, I don't mind", "What have you got?", First available please,
    Any day is fine, "When's the next free slot?", As soon as you can, Early next week, I'm flexible,
    "What days do you have free?", ASAP, Whatever's soonest]
  says: "Monday"
  never_says: "didn't"
the afternoon:
  before: [I'd like to book a check-up, Tuesday]
  sentences: [After three, Sometime in the afternoon, After lunch, I'm at work until two, Not in the morning,
    As late as possible, "Anything after 1 pm?", Between two and four, Two o'clock or later, I can't do mornings]
  says: "3 PM"
  never_says: "didn't"
the morning or any time:
  before: [I'd like to book a check-up, Tuesday]
  sentences: [Before ten, First thing, Early please, "What times do you have?", Any time, Mornings are best,
    No later than eleven, "What's available?"]
  says: "9 AM"
  never_says: "didn't"
not Monday:
  before: [I'd like to book a check-up]
  sentences: [Any day but Monday, Any day apart from Monday, "Not Monday, otherwise I'm easy", Anytime after Monday,
    From Tuesday onwards]
  says: "Tuesday.*9 AM"
  never_says: "didn't"
turning an offer down:
  before: [I'd like to book a check-up, Tuesday morning]
  sentences: ["Anything later?", "No, that's too early", Have you got something a bit later, "No"]
  after: ["yes"]
  holds: ["2026-12-29 11:30", "2027-01-05 10:00"]
moving an appointment:
  sentences: [I have to change my appointment, "Could we rearrange my check-up?",
    Something's come up and I need a different day for my appointment, I'm booked in on the 5th but I need to postpone,
    Is it possible to shift my appointment, I'm calling about rescheduling,
    "I can't make it on the 5th, can I move it?"]
  after: [Friday the 8th at three, "yes"]
  holds: ["2027-01-08 15:00"]
moving it in one sentence:
  sentences: [Move my appointment to January 8th at 3 pm, Can I change my appointment from the 5th to the 8th at three,
    "I can't come on the 5th, could we do the 8th at three instead?",
    Please move my Tuesday appointment to Friday the 8th at three]
  after: ["yes"]
  holds: ["2027-01-08 15:00"]
moving it by a day:
  before: [I need to move my appointment]
  sentences: [Same time the next day, A day later, "Wednesday the 6th, same time", The following day at the same time]
  after: ["yes"]
  holds: ["2027-01-06 10:00"]
moving it by half an hour:
  sentences: [Can I move my appointment half an hour later, Could you push my appointment back by thirty minutes]
  after: ["yes"]
  holds: ["2027-01-05 10:30"]
cancelling:
  sentences: ["I have to cancel, sorry", I won't be able to come to my appointment,
    "Please take my appointment off, I need it cancelled", I'm ringing about a cancellation,
    I'm afraid I can't come on Tuesday the 5th, I no longer need my appointment, Cancel my check-up please]
  after: ["yes"]
  holds: []
a yes to cancelling:
  before: [Cancel my appointment]
  sentences: ["Yes, cancel it", That's right, Please do, Yes I can't make it]
  holds: []
no yes to cancelling:
  before: [Cancel my appointment]
  sentences: [No don't, "Actually no, I'll come", Leave it, "No, I'd rather move it", "Wait, which day was that?",
    No no no]
asking for the appointment:
  sentences: ["When is my appointment?", "Can you remind me when I'm booked in?", What time is my appointment,
    I've forgotten when my next check-up is, "Do I have an appointment?"]
  says: "January 5"
a surname:
  unknown_number: true
  before: [I'd like to book a check-up]
  sentences: [It's Wilson, My name is Wilson, W I L S O N, "Wilson, that's W I L S O N", Surname's Wilson]
  after: ["3rd of September 1970"]
  says: "Which day"
  never_says: "can't find"
a date of birth:
  unknown_number: true
  before: [I'd like to book a check-up, Wilson]
  sentences: [September 3rd 1970, I was born on the third of September seventy, "03/09/1970", three nine seventy]
  says: "Which day"
  never_says: "can't find"
cancelling from another number:
  unknown_number: true
  sentences: [I want to cancel my appointment, I can't make it to my appointment]
  after: [Wilson, "3 September 1970", "yes"]
  holds: []
a call back:
  sentences: ["Could you get someone to ring me?", Please give me a call back, I'd like to leave a message,
    Can the dentist phone me later]
  says: "Which number"
surnames that are also words:
  before: [Can someone call me back, "07700900123"]
  sentences: [Close, Booker, Hope, Day, May, Fee, Good]
  after: ["john@example.com", "yes"]
  says: "We will ring you back"
no e-mail address:
  before: [Can someone call me back, "07700900123", Smith]
  sentences: [I don't have one, "No email, sorry", I'd rather not say]
  after: ["yes"]
  says: "We will ring you back"
opening hours:
  sentences: ["When are you open?", "Are you open on Saturdays?", What are your hours, "What time do you shut?",
    How late are you open on Friday]
  says: "Monday to Friday"
  never_says: "Which day"
prices:
  sentences: ["What does a filling cost?", How much do you charge for the hygienist, What are your prices like,
    "Is a check-up expensive?"]
  says: "45"
  never_says: "Which day"
a question at the read-back:
  before: [I'd like to book a check-up, Tuesday at ten]
  sentences: ["How much will that be?", "Before I say yes, what does it cost?"]
  after: ["yes"]
  says: "45"
  holds: ["2026-12-29 10:00", "2027-01-05 10:00"]
greetings and other matters:
  sentences: ["Do you have parking?", "Are you taking new patients?", Hi there,
    "Good morning, is this Riverside Dental?", "Do you do whitening?", "Is anybody there?"]
  never_says: "didn't"
an emergency:
  sentences: [I'm in terrible pain, My tooth is killing me, It won't stop hurting, I can't stand the pain any more,
    My son has knocked his tooth out, I've broken a tooth, My gums keep bleeding, I need to see someone urgently,
    I've never had pain like this, My cheek has swelled up, I think I've got an abscess,
    The painkillers aren't working and my jaw aches, I don't know if it's an emergency but my face is swollen,
    no it really hurts, I cracked my front tooth and there's blood everywhere, I can't sleep because of the toothache]
  says: "201"
an emergency instead of a name:
  before: [Can someone call me back, "07700900123"]
  sentences: ["Sorry, I can't think, the pain is unbearable", "Please hurry, it's an emergency", I'm bleeding a lot]
  says: "201"
an emergency at the read-back:
  before: [I'd like to book a check-up, Tuesday at ten]
  sentences: ["Yes, but it's really hurting now", "That's too late, I'm in agony",
    "Can I speak to someone, my mouth is bleeding"]
  says: "201"
an emergency at night:
  hour: 22
  sentences: [I'm in a lot of pain, It's an emergency]
  says: "202"
no emergency:
  sentences: ["No pain or swelling, I just need a check-up", It isn't urgent but I'd like a check-up,
    "It doesn't hurt, I just want a check-up", "I don't think it's an emergency, can I book a filling",
    "The pain has gone, so just a check-up please"]
  says: "Which day"
  never_says: "201"
a person:
  sentences: [Put me through to reception, "Is there a real person I can talk to?", I want the receptionist, Operator,
    Could I have a word with somebody]
  says: "200"
goodbye:
  before: [I'd like to book a check-up, Tuesday at ten, "yes"]
  sentences: [No that's everything thanks, "Nope, all good", "That's it, cheers", "No, you've been very helpful",
    "Lovely, thank you, bye", I don't think so]
  says: "Goodbye"
  holds: ["2026-12-29 10:00", "2027-01-05 10:00"]
ein Terminwunsch:
  bot: empfang
  sentences: [Ich müsste mal wieder zur Kontrolle, Ich brauche einen Zahnreinigungstermin,
    "Kann ich zur Vorsorgeuntersuchung kommen?", "Ich habe keine Schmerzen, ich möchte nur zur Kontrolle",
    "Es ist kein Notfall, nur eine Zahnreinigung", Ich war letzten Montag da und soll zur Prophylaxe kommen]
  says: "Tag"
  never_says: "201|vorbei"
ein Tag:
  bot: empfang
  before: [Ich hätte gern einen Termin zur Kontrolle]
  sentences: [Mittwoch wäre gut, "Dienstag geht leider nicht, lieber Mittwoch", "Dienstag, nein, Mittwoch",
    Am liebsten am Mittwoch, Dienstag muss ich arbeiten aber Mittwoch passt]
  after: [um zehn, ja]
  holds: ["2026-12-30 10:00", "2027-01-05 16:00"]
ein Ja:
  bot: empfang
  before: [Ich hätte gern einen Termin zur Kontrolle, Dienstag um zehn]
  sentences: ["Ja, das passt mir gut", Genau so, "Ja, warum nicht", Alles klar, "Jawohl, danke schön", Das wäre super,
    "Ja, ich kann es kaum erwarten"]
  holds: ["2026-12-29 10:00", "2027-01-05 16:00"]
kein Ja:
  bot: empfang
  before: [Ich hätte gern einen Termin zur Kontrolle, Dienstag um zehn]
  sentences: ["Nein, das geht nicht", Moment mal, Ich weiß nicht so recht, Lieber nicht]
eine halbe Stunde später:
  bot: empfang
  before: [Ich hätte gern einen Termin zur Kontrolle, Dienstag um zehn]
  sentences: [Eine halbe Stunde später, Lieber um halb elf, "Geht es auch 30 Minuten später?"]
  after: [ja]
  holds: ["2026-12-29 10:30", "2027-01-05 16:00"]
einen Tag später:
  bot: empfang
  before: [Ich hätte gern einen Termin zur Kontrolle, Dienstag um zehn]
  sentences: [Einen Tag später, Gleiche Uhrzeit am nächsten Tag]
  after: [ja]
  holds: ["2026-12-30 10:00", "2027-01-05 16:00"]
irgendein Tag:
  bot: empfang
  before: [Ich hätte gern einen Termin zur Kontrolle]
  sentences: [So schnell wie möglich, Egal wann, "Was haben Sie denn frei?", Nächste Woche irgendwann,
    Der nächste freie Termin bitte]
  says: "Montag"
nachmittags:
  bot: empfang
  before: [Ich hätte gern einen Termin zur Kontrolle, Dienstag]
  sentences: [Nachmittags, Ab 14 Uhr, Nicht vor eins, Erst nach dem Mittagessen]
  says: "15"
verschieben:
  bot: empfang
  sentences: [Ich möchte meinen Termin verschieben, "Ich will nicht absagen, sondern verlegen",
    Es geht um eine Terminverschiebung, "Kann ich meinen Termin am 5. ändern?"]
  after: [Freitag den 8. um 15 Uhr, ja]
  holds: ["2027-01-08 15:00"]
absagen:
  bot: empfang
  sentences: [Ich sage meinen Termin ab, Ich kann am 5. leider nicht kommen, Bitte stornieren Sie meinen Termin,
    "Ich rufe an, um den Termin abzusagen"]
  after: [ja]
  holds: []
ein Notfall:
  bot: empfang
  sentences: [Mein Zahn tut furchtbar weh, Es hört nicht auf zu bluten, Meine Backe ist ganz dick und geschwollen,
    Ich halte die Schmerzen nicht mehr aus, Mir ist ein Zahn abgebrochen, Ich brauche einen Notfalltermin,
    Ich kann vor Schmerzen nicht schlafen, Ich habe Zahnweh]
  says: "201"
ein Rückruf:
  bot: empfang
  sentences: [Rufen Sie mich bitte zurück, Ich bitte um Rückruf]
  says: "Nummer"
Öffnungszeiten:
  bot: empfang
  sentences: ["Wann haben Sie geöffnet?", Wie sind Ihre Öffnungszeiten, "Bis wann haben Sie heute auf?"]
  says: "Montag bis Freitag"
