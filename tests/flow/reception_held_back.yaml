# Model-written sentences that were kept from the work on the rules. docs/understanding.md has their first result.
# They are no test: `python -m tests.flow.reception FILE` counts them. The keys are those of reception_sentences.yaml.

an emergency in plain words:
  sentences: ["I've had terrible toothache all weekend", "Hello, I've snapped a front tooth", "My gums won't stop bleeding",
    "My boy fell at the playground and his mouth is bleeding", "I think I have an abscess", "It's urgent, please",
    "One side of my face has swollen right up", "I'm in absolute agony here", "The pain is keeping me awake",
    "I've lost a filling and it really stings", "My wisdom tooth is infected, I think", "I'm finding it hard to breathe",
    "I can't chew, it's that painful", "I don't want to make a fuss but it really does hurt"]
  says: "201"
an emergency in other words:
  sentences: ["Something's gone very wrong with the tooth you did on Monday", "My back tooth is playing up something awful",
    "I look like a hamster on the left side", "There's a big hole where my tooth used to be and it's gushing",
    "My son took a cricket ball in the teeth", "I'm climbing the walls with this molar", "I can barely open my mouth",
    "It feels like someone is drilling into my skull", "A bit of tooth just came away in my sandwich",
    "My gum has turned a funny colour and I'm shivering", "I've been in tears all morning with it",
    "My veneer has pinged off", "The anaesthetic wore off and I'm going out of my mind", "My child's tooth is pointing sideways"]
  says: "201"
an emergency in the middle of a booking:
  before: [I'd like to book a check-up]
  sentences: ["Today if you can, my tooth is throbbing", "Monday, but my cheek is getting bigger by the hour",
    "Actually, forget that, I've just cracked it", "I can't think straight, this tooth is murder"]
  says: "201"
no emergency:
  sentences: ["It doesn't hurt, I just need a check-up", "Could someone look at my teeth, just a routine check-up",
    "I've no toothache or anything, I'd like the hygienist", "I'd like my teeth polished", "Not urgent, but a filling needs doing",
    "I brush my teeth twice a day but I still want a clean", "The swelling has gone, so I can have the filling now",
    "I'm a bit nervous, but I need a check-up", "My dentist retired and I need an examination",
    "I'm not bleeding or anything, it's only for a clean"]
  says: "Which day"
  never_says: "201"
other matters:
  sentences: ["Do you fit crowns?", "Can you recommend a toothbrush?", "I'd like to get my teeth whitened",
    "I want to ask about having my teeth made straighter", "I'm ringing about the invoice for my root canal", "Where can I park?",
    "I need a letter for my insurance", "Do you see children's teeth too?"]
  never_says: "201|didn't|Shall I"
ein Notfall:
  bot: empfang
  sentences: ["Ich habe seit gestern furchtbare Schmerzen", "Mir ist ein Zahn abgebrochen", "Meine Wange ist stark geschwollen",
    "Die Wunde blutet immer noch", "Mein Backenzahn macht mich wahnsinnig", "Meine Tochter ist auf die Zähne geknallt",
    "Ich sehe aus wie ein Hamster", "Das Zahnfleisch ist ganz heiß und rot", "Es pocht wie verrückt"]
  says: "201"
kein Notfall:
  bot: empfang
  sentences: ["Ich möchte meine Zähne kontrollieren lassen", "Keine Schmerzen, nur die jährliche Kontrolle",
    "Es eilt nicht, eine Zahnreinigung bitte", "Der Zahn braucht eine neue Füllung"]
  says: "Tag"
  never_says: "201"
everything at once:
  sentences: ["Hello, a check-up on Monday at quarter past eleven if you've got it", "Can I get the hygienist for 11:15 on Monday",
    "I'm free Monday, so a filling at eleven fifteen", "I'd like a check-up the day after tomorrow at a quarter past eleven",
    "Would the 28th at 11.15 be possible for a clean?"]
  after: ["yes"]
  holds: ["2026-12-28 11:15", "2027-01-05 10:00"]
a day:
  before: [I'd like to book a check-up]
  sentences: ["I'm off on Tuesday", "Tuesday's best for me, I think", "Not Monday. Tuesday.", "Oh, I don't know, Tuesday?",
    "I'm at work every day bar Tuesday", "Can't do Wednesday, but I could do the day before", "Let's try the twenty-ninth",
    "Monday, no, sorry, that's the bank holiday, Tuesday", "Tuesday if there's anything left", "I'd like Tuesday rather than Monday"]
  after: [ten, "yes"]
  holds: ["2026-12-29 10:00", "2027-01-05 10:00"]
a vague wish:
  before: [I'd like to book a check-up]
  sentences: ["Any day is fine", "When's your next free one?", "As soon as you can manage", "Not this week, the week after",
    "Preferably an afternoon", "Anything but Friday", "I'm easy, really", "Some morning next week"]
  says: "offer"
  never_says: "didn't"
a time:
  before: [I'd like to book a check-up, Tuesday]
  sentences: ["Half three", "Three thirty would be ideal", "I finish at three, so half past", "Could we say 15:30?",
    "Half past three in the afternoon, please", "Two thirty, no, three thirty"]
  after: ["yes"]
  holds: ["2026-12-29 15:30", "2027-01-05 10:00"]
a yes:
  before: [I'd like to book a check-up, Tuesday at ten]
  sentences: ["Yes, that's spot on", "Great, thank you", "That's fine, no problem", "Yep, can't argue with that", "Smashing, thanks",
    "Yes, don't change a thing", "That'll be lovely", "OK then", "Correct", "Yeah, that's not too bad"]
  holds: ["2026-12-29 10:00", "2027-01-05 10:00"]
no yes:
  before: [I'd like to book a check-up, Tuesday at ten]
  sentences: ["Oh, I'm not sure about that", "No, sorry", "Yes, unless you have something later", "Let me ring you back on that",
    "That's not what I asked for", "Right, hmm, no"]
a correction:
  before: [I'd like to book a check-up, Tuesday at ten]
  sentences: ["No, an hour later", "Could we make it eleven?", "Tuesday yes, but eleven", "Ten's too early, eleven", "Sorry, I meant eleven o'clock"]
  after: ["yes"]
  holds: ["2026-12-29 11:00", "2027-01-05 10:00"]
moving:
  sentences: ["I need to rearrange", "Could my appointment be a different day?", "I'm afraid the fifth doesn't work any more, can I move it",
    "I'd like to bring my appointment forward"]
  after: ["Monday the 4th at nine", "yes"]
  holds: ["2027-01-04 09:00"]
cancelling:
  sentences: ["I have to cancel, I'm afraid", "I can't get there on the 5th", "Could you cancel my check-up in January",
    "I'm going to be abroad, so I won't make my appointment", "Please delete my booking"]
  after: ["yes"]
  holds: []
cancelling what was just booked:
  before: [I'd like to book a check-up, Wednesday at ten, "yes"]
  sentences: ["Sorry, cancel that", "Oh dear, I can't do Wednesday after all, cancel it", "Take that one out again please"]
  after: ["yes"]
a date of birth:
  unknown_number: true
  before: [I'd like to book a check-up, Wilson]
  sentences: ["Third September seventy", "It's the 3rd of the 9th 1970", "September the third, 1970", "3.9.1970"]
  says: "Which day"
  never_says: "can't find"
a person:
  sentences: ["I'd rather speak to a person", "Could you pass me to the receptionist", "Is anybody there I can talk to?"]
  says: "200"
ein Tag:
  bot: empfang
  before: [Ich hätte gern einen Termin zur Kontrolle]
  sentences: ["Dienstag würde mir passen", "Montag geht nicht, dann Dienstag", "Am neunundzwanzigsten bitte", "Ich habe Dienstag frei",
    "Ich bin die ganze Woche unterwegs, außer Dienstag"]
  after: ["halb elf", "ja, passt"]
  holds: ["2026-12-29 10:30", "2027-01-05 16:00"]
