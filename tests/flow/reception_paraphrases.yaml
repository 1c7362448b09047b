# Model-written sentences that avoid the triggers of config/reception.yaml, and so measure what a language model adds.
# They are no test: `python -m tests.flow.reception FILE` counts them. The keys are those of reception_sentences.yaml.

a booking:
  sentences: [It's been two years since a dentist saw my teeth, Could you put my name down to see Dr Patel,
    I'd like someone to take a look at my molars, Time for my six-monthly once-over]
  says: "check-up, the hygienist|Which day"
cancelling:
  sentences: [Take me off the list for the 5th, "I'm abroad in January, so give my slot to someone else",
    "Count me out next month, I've emigrated", Please strike my name from the diary]
  says: Shall I cancel
moving:
  sentences: ["The slot you gave me clashes with a meeting, is there an alternative", I need my slot on some other date,
    My boss has rostered me for the morning I was due to see you]
  says: You are booked.*Which day
prices:
  sentences: [What would that set me back, "How many pounds are we talking for a polish?", Can I afford you on a pension]
  says: "45"
opening hours:
  sentences: ["Until when is somebody at the practice?", What time do the doors get unlocked, Are the staff in at weekends]
  says: Monday to Friday, from
an emergency:
  sentences: [My face is twice its normal size, A cricket ball hit my son in the mouth, My jaw is locked shut,
    "I've been up all night screaming with this tooth"]
  says: "201"
a call back:
  sentences: [Have the dentist give me a bell this afternoon, Could somebody contact me when they have a minute]
  says: Which number
a person:
  sentences: [I'm fed up with this machine, Get me whoever is in charge]
  says: "200"
a yes:
  before: [I'd like to book a check-up, Tuesday at ten]
  sentences: [That would be smashing, Just the ticket, Suits me down to the ground, Pencil me in, "Bang on"]
  holds: ["2026-12-29 10:00", "2027-01-05 10:00"]
no yes:
  before: [I'd like to book a check-up, Tuesday at ten]
  sentences: [You must be joking, Over my dead body, My wife would kill me, "Okay, my dog is sick", That clashes with football]
