# Model-written sentences that were kept from the work on the rules. docs/understanding.md has their first result.
# They are no test: `python -m tests.flow.reception FILE` counts them. The keys are those of reception_sentences.yaml.

a wish that names the treatment:
  sentences: ["Hello, I'd like to make an appointment for a check-up", "Hi, can I get in for a cleaning",
    "I need to have a filling put in", "My last check-up was a year ago, so I'd like another",
    "I saw the dentist on Wednesday and she wants me to see the hygienist", "Morning, just a check-up please",
    "I'm not a new patient, I need an examination", "I'm terribly overdue for a check-up",
    "Do I need to book for a scale and polish? I'd like one", "I'd love a check-up if you can manage it"]
  says: "Which day"
  never_says: "201|passed"
everything at once:
  sentences: ["I'd like a filling on Thursday at half nine", "Can I see the hygienist at nine thirty on Thursday",
    "check up thursday 9:30 please", "Would half past nine on the 31st work for a check-up?",
    "Hi, Wednesday's no good, so could I have a check-up on Thursday at 9.30"]
  after: ["yes"]
  holds: ["2026-12-31 09:30", "2027-01-05 10:00"]
a day among other words:
  before: [I'd like to book a check-up]
  sentences: [Tuesday if you can, "I'll go with Tuesday", "Not Wednesday, Tuesday", "Monday, oh no, I'm out then, Tuesday",
    "Is there anything on Tuesday?", "Tuesday's the best day for me", The twenty-ninth of December,
    "I work every day except Tuesday", "Let's try Tuesday", "Tuesday shouldn't be a problem"]
  after: [ten, "yes"]
  holds: ["2026-12-29 10:00", "2027-01-05 10:00"]
a time among other words:
  before: [I'd like to book a check-up, Tuesday]
  sentences: [Three in the afternoon, "Have you got anything at three?", "About three o'clock", "Two, I mean three", "3 p.m. is good",
    "I can't do two, but three is OK"]
  after: ["yes"]
  holds: ["2026-12-29 15:00", "2027-01-05 10:00"]
the afternoon:
  before: [I'd like to book a check-up, Tuesday]
  sentences: ["Any time after half one", "An afternoon one, please", "I can't come before two", "Nothing in the morning",
    "Late in the day is best", "Some time after noon", "From one onwards"]
  says: "3 PM"
  never_says: "didn't"
the morning or any time:
  before: [I'd like to book a check-up, Tuesday]
  sentences: ["Morning if possible", "Which times have you got free?", "It makes no odds", "As early as possible",
    "Any time before noon", "Whenever is convenient for you", "By ten at the latest"]
  says: "9 AM"
  never_says: "didn't"
any day:
  before: [I'd like to book a check-up]
  sentences: ["The next available, please", "As soon as you can manage", "Any day except Friday", "What have you got next week?",
    "I'm easy, any day", "When is there something free?", "Whichever is earliest"]
  says: "Monday"
  never_says: "didn't"
a yes:
  before: [I'd like to book a check-up, Tuesday at ten]
  sentences: ["Yes, that's spot on", "Yeah, lovely, thank you", "That's all correct", "Fine, thanks", "Yes, nothing wrong with that",
    "Great, book me in", "Yes, I wouldn't miss it", "Not bad, yes", "That sounds perfect", "Oh, wonderful",
    "Yes, that's awfully good of you", "Sure is"]
  holds: ["2026-12-29 10:00", "2027-01-05 10:00"]
no yes:
  before: [I'd like to book a check-up, Tuesday at ten]
  sentences: ["No, that won't do", "Yes, er, no", "Just a second", "OK, but I may be late", "I'm not certain",
    "Right, that's when I work", "Yeah, that isn't possible", "Could you repeat that?"]
a correction at the read-back:
  before: [I'd like to book a check-up, Tuesday at ten]
  sentences: ["No, Wednesday at the same time", "Oh, I meant to say Wednesday", "Can it be one day later?",
    "Actually, Wednesday suits me better", "The next day, please"]
  after: ["yes"]
  holds: ["2026-12-30 10:00", "2027-01-05 10:00"]
a relative time:
  before: [I'd like to book a check-up, Tuesday at ten]
  sentences: ["Could it be a half hour later", "Thirty minutes later would be better", "Can we move that back by half an hour",
    "No, half ten"]
  after: ["yes"]
  holds: ["2026-12-29 10:30", "2027-01-05 10:00"]
cancelling what was just booked:
  before: [I'd like to book a check-up, Monday at ten, "yes"]
  sentences: ["Sorry, I need to cancel that appointment", "Oh dear, cancel that one", "Please cancel Monday",
    "On reflection, cancel the booking", "I can't make that after all, please cancel it"]
  after: ["yes"]
cancelling the earlier appointment instead:
  before: [I'd like to book a check-up, Monday at ten, "yes"]
  sentences: ["Then cancel my other one, please", "And the one on the fifth can be cancelled", "Cancel the old appointment"]
  after: ["yes"]
  holds: ["2026-12-28 10:00"]
moving an appointment:
  sentences: ["Hello, could I move my check-up, please", "I need a different time for my appointment",
    "I'm booked for January 5th and I have to change it", "Would it be possible to rearrange?",
    "I can't get there on the fifth, can we reschedule", "I don't want to lose my appointment, just to move it"]
  after: [Monday the 11th at nine, "yes"]
  holds: ["2027-01-11 09:00"]
moving it in one sentence:
  sentences: ["Could you move my appointment to the next day, same time", "Can I change my appointment to Wednesday at ten",
    "Please put my appointment back one day"]
  after: ["yes"]
  holds: ["2027-01-06 10:00"]
cancelling:
  sentences: ["Hi, I'd like to cancel my check-up on the 5th", "I'm sorry, I won't be able to make my appointment",
    "I have to call off my visit", "I've got a cold and can't come on the fifth", "Can you cancel that appointment I have in January",
    "I no longer want the appointment"]
  after: ["yes"]
  holds: []
no yes to cancelling:
  before: [Cancel my appointment]
  sentences: ["No, don't do that", "Actually I'll keep it", "Oh, no, that one's fine", "Hang on, I can come"]
asking for the appointment:
  sentences: ["Can you tell me when I'm next in?", "What time's my appointment?", "I'd like to confirm my appointment"]
  says: "January 5"
  never_says: "Shall I"
a surname and a date of birth:
  unknown_number: true
  before: [I'd like to book a check-up]
  sentences: ["Oh, it's Wilson", "Wilson, W, I, L, S, O, N", "My name's Tom Wilson", "Wilson, as in the tennis balls"]
  after: ["September the third, 1970"]
  says: "Which day"
  never_says: "can't find"
a call back:
  sentences: ["Could I have a call back, please", "Please ask someone to phone me", "Can the surgery ring me tomorrow?"]
  says: "Which number"
hours and prices:
  sentences: ["Are you open on Monday?", "What time does the practice shut?", "How much is it to see the hygienist?",
    "What do you charge for fillings?", "What are your opening hours on Saturday?"]
  says: "Monday to Friday|45"
  never_says: "Which day"
other matters:
  sentences: ["Do you accept Denplan?", "Where can I park?", "Hello, is that Riverside?", "I've got a question about my insurance"]
  never_says: "didn't|Which day|Shall I|201"
an emergency:
  sentences: ["I'm in a great deal of pain", "My mouth won't stop bleeding", "A piece of my tooth has broken off",
    "I've got a swelling under my jaw", "This can't wait, it's an emergency", "My son's front tooth got knocked out",
    "The ache is getting worse and worse", "It's never hurt this much", "I can barely open my mouth",
    "My tooth has split down the middle", "I can't tell you how painful it is", "I've bitten through my lip"]
  says: "201"
an emergency in place of an answer:
  before: [Can someone call me back]
  sentences: ["No, wait, I need help now, I'm bleeding", "It's 07700 900123, please hurry, I'm in agony"]
  says: "201"
no emergency:
  sentences: ["It's not urgent, I'd just like a check-up", "I've no pain at all, only a check-up",
    "It isn't bleeding or anything, I need a filling", "Not an emergency, don't worry, just the hygienist",
    "There isn't any pain, a check-up please"]
  says: "Which day"
  never_says: "201"
a person:
  sentences: ["I'd like to speak with someone, please", "Can I be put through to reception?", "Real person, please"]
  says: "200"
goodbye:
  before: [I'd like to book a check-up, Tuesday at ten, "yes"]
  sentences: ["No, that's all, cheers", "No thanks, I'm sorted", "That's it, goodbye", "Nothing, thank you"]
  says: "Goodbye"
  holds: ["2026-12-29 10:00", "2027-01-05 10:00"]
ein Terminwunsch:
  bot: empfang
  sentences: ["Hallo, ich würde gern einen Termin für die Zahnreinigung machen", "Ich muss wieder zur Vorsorge",
    "Haben Sie einen Kontrolltermin für mich?", "Kein Notfall, ich brauche nur eine Füllung", "Einmal Durchsicht, bitte"]
  says: "Tag"
  never_says: "201"
ein Tag:
  bot: empfang
  before: [Ich hätte gern einen Termin zur Kontrolle]
  sentences: ["Dienstag würde gehen", "Montag passt nicht, aber Dienstag", "Ich nehme den Dienstag", "Am 29. Dezember",
    "Mittwoch, nein, doch lieber Dienstag"]
  after: [halb drei, ja]
  holds: ["2026-12-29 14:30", "2027-01-05 16:00"]
ein vager Wunsch:
  bot: empfang
  before: [Ich hätte gern einen Termin zur Kontrolle]
  sentences: ["Gern so bald es geht", "Egal, nur nicht Freitag", "Welche Tage sind noch frei?", "Irgendwann vormittags"]
  says: "Montag"
  never_says: "nicht verstanden"
ein Ja:
  bot: empfang
  before: [Ich hätte gern einen Termin zur Kontrolle, Dienstag um zehn]
  sentences: ["Ja, wunderbar", "Genau, danke schön", "Ja, das geht in Ordnung", "Passt mir sehr gut", "Ja, keine Einwände"]
  holds: ["2026-12-29 10:00", "2027-01-05 16:00"]
verschieben:
  bot: empfang
  sentences: ["Ich möchte meinen Termin gern verlegen", "Kann man den Termin am fünften verschieben?",
    "Mir passt mein Termin nicht, ich brauche einen anderen Tag"]
  after: [Montag den 11. um 9 Uhr, ja]
  holds: ["2027-01-11 09:00"]
absagen:
  bot: empfang
  sentences: ["Ich kann meinen Termin leider nicht einhalten", "Bitte sagen Sie meinen Termin ab", "Ich bin krank und kann nicht kommen"]
  after: [ja]
  holds: []
ein Notfall:
  bot: empfang
  sentences: ["Ich habe ganz schlimme Zahnschmerzen", "Es blutet immer noch", "Meine Backe ist stark geschwollen",
    "Mir ist ein Stück vom Zahn abgesplittert", "Der Zahn tut unheimlich weh"]
  says: "201"
