# What callers might say to config/reception.yaml, on Saturday, 26 December 2026. The sentences are model-written.
# Each of a group's `sentences` is one call: `before`, the sentence, `after`. `says` and `never_says` are patterns for the
# bot's words and transfers. `holds` has the caller's appointments at the end; unset, nothing has changed.

a wish that names the treatment:
  sentences: [I'm due a check-up, "Could I get booked in for a clean?", hi yeah I need to see the hygienist,
    I got a letter saying I should come for an examination, "Morning, I was wondering if I could have a filling done",
    "It's been ages since I came, I think I need a check up", I had a check-up last Monday and now I need a filling,
    "Nothing urgent, just a routine check-up please", "I'm not in any pain, I only want my teeth cleaned",
    "Hi, could I arrange a check-up for myself please", "Hello, I think it's about time I had a check-up",
    I've been told I need a filling, "Yeah, I'd like to get a clean booked in", "Afternoon, can I get a dental exam",
    I came in on Thursday and they said to make an appointment with the hygienist,
    I hate the dentist but I suppose I need a check-up, "I don't want a filling, only a check-up",
    "It's just for a routine check-up, nothing's wrong", "Sorry, I'm driving, I need to book a check-up",
    "I wonder if you could help me, I need a scale and polish"]
  says: "Which day"
  never_says: "201|passed"
a wish that does not:
  sentences: [I need an appointment, Can I see the dentist please, I'm ringing to arrange a visit,
    "Any chance of making a booking?", I'd like to get my teeth looked at,
    hello I want to schedule an appointment for my son, "Have you got any appointments?",
    I'd like to be seen by a dentist, Can I get in to see Dr Patel, "Hi, I want to make an appointment, please",
    Could you squeeze me in somewhere, Do you have any slots available, I need to see someone about my teeth,
    I'd like a new appointment, Appointment please, Can I pop in some time, I'm after an appointment,
    I would like to arrange a consultation, I'd like to come and see you, Could I set up an appointment,
    Are there any appointments going, I need the dentist to have a look at something, "Could you fit me in at all?",
    Can I reserve a slot, I want to register for an appointment, Have you any free slots next week]
  says: "check-up, the hygienist"
everything at once:
  sentences: [Book me a check-up on Tuesday at 10 am, can i have a check up tuesday ten o'clock,
    I can't do Monday but a check-up on Tuesday at ten would be great, "Check-up please, the 29th, ten in the morning",
    I was hoping for a check-up this Tuesday around ten, "I don't suppose you have a check-up on Tuesday at ten?",
    "Hiya, could I have a check-up next Tuesday at ten a.m.",
    "I'd like a check-up, ten o'clock on Tuesday if you have it", "Is Tuesday at ten free for a check-up?",
    "A check-up on December 29th at 10:00 please", Have you got a check-up slot at ten on Tuesday,
    Tuesday morning at ten for a check-up would be ideal, "I'm off work on Tuesday, can I have a check-up at ten",
    I'm on holiday until Monday so a check-up on Tuesday at ten, My name's Taylor and I want a check-up Tuesday 10 am,
    Can I come in for a check-up on the twenty-ninth at ten, Could I come for a check-up at 10 on Tuesday morning,
    hi um check up on tuesday at ten if that's ok, "I'd like a check-up on Tuesday, say ten o'clock?",
    Can you do a check-up on the 29th of December at ten,
    "Good morning, I need a check-up, Tuesday at ten would be perfect",
    I don't work on Tuesday so a check-up at ten then, "Check-up, Tuesday, 10",
    "I'd like a check-up on Monday, no, Tuesday, at ten", Any chance of a check-up at ten this coming Tuesday,
    "Put me down for Tuesday at ten, it's a check-up"]
  after: ["yes"]
  holds: ["2026-12-29 10:00", "2027-01-05 10:00"]
a day among other words:
  before: [I'd like to book a check-up]
  sentences: [Wednesday would be best, "Not Tuesday, I'm working, Wednesday", "How about Wednesday?",
    I'm off on Wednesday so that would work, "Let me look at my diary, Wednesday",
    "I don't think I can do Tuesday, say Wednesday", the thirtieth, "Tuesday is terrible for me, Wednesday is better",
    um Thursday no wait Wednesday, I can't make it on Tuesday but Wednesday's fine, Wednesday if that's possible,
    "Wednesday, I don't mind", Let's go for Wednesday, Wednesday's my day off, I can only do Wednesday,
    "Is Wednesday any good?", "I think Wednesday, yes Wednesday", "Monday's no good, what about Wednesday",
    I've got the kids on Tuesday so Wednesday, "Erm, Wednesday I suppose", This coming Wednesday, Wed the 30th,
    Ideally Wednesday, Wednesday's the only day I can do, I don't work Wednesdays so Wednesday,
    Wednesday wouldn't be bad, "Can't do Monday, can't do Tuesday, Wednesday is okay",
    "Thursday, sorry, I mean Wednesday", "Wednesday I think, hang on, yes Wednesday", I'd prefer Wednesday to Thursday,
    Wednesday is better than Tuesday, December thirtieth, "30/12", In four days, I'm free on Wednesday,
    "Do you have anything on Wednesday?", Wednesday is not a problem, "Tuesday's a nightmare, Wednesday please",
    "I have a meeting on Tuesday, so Wednesday", Why not Wednesday]
  after: [ten, "yes"]
  holds: ["2026-12-30 10:00", "2027-01-05 10:00"]
a yes:
  before: [I'd like to book a check-up, Tuesday at ten]
  sentences: ["Yep, lovely", That'd be great thanks, "Yes, no problem at all", Go on then, "Perfect, see you then",
    "That's not bad at all, yes", Spot on, "Yes please, I don't want to miss it", Sounds brilliant,
    Yeah that works for me, Sure thing, I suppose so, "Yes, Tuesday at ten", That's the one, Yes book it in please,
    Couldn't be better, Okay let's do that, Fine by me, That's correct, Yes that's perfect thank you so much,
    Aye that'll do, Uh-huh, Okey dokey, Sounds good to me, "Yep, no complaints", That's grand, You got it,
    "Yes, that's not a problem", "Great, I'll be there", "Yes, I'll put it in my diary right now",
    "Correct, thanks very much for your help", That suits me fine, It is, "It is, yes",
    "Yes, I don't have anything else on that day", Terrific, Awesome, All good, "Yes, that's terribly kind of you",
    "No problem, that's fine", Works for me, Yes and I'll bring my insurance card, Book it, "Yeah, can't see why not",
    "That'll be fine, I'm not working that day", Marvellous, Very good, Yes I think so, Looks good, I can do that,
    "Excellent, looking forward to it", "Yes, nothing to change", Yes that's it, Yup, That's absolutely fine,
    "Lovely, ta", "Yes, brilliant, thanks ever so much", That's exactly right, "Mm-hm, yes", Sounds about right,
    "Yeah, no worries", That would be wonderful, "Yes, I've got nothing else on", "Yes, not a bad time for me",
    "Can't complain, yes", "Perfect, I'll write that down", Okay great, "Sure, that's no trouble",
    "Yes, I won't be late", "Good, yes, thanks", It certainly is, That's the ticket, Yes I'm happy with that,
    "Yes, don't worry", I'm happy with that, "Ten on Tuesday, perfect", Right you are, "Oh yes, why wouldn't it be",
    "Yes, that's great, cheers", Absolutely, That's fine by me, "Yep, all correct", "Super, thank you",
    "Yes, I don't see a problem", That'll do nicely, "OK, yes, go for it", "Yeah, not a problem at all", It's perfect,
    "Yes, I'm terribly grateful", "Yes, I can't thank you enough", Good stuff, That's it exactly]
  holds: ["2026-12-29 10:00", "2027-01-05 10:00"]
no yes:
  before: [I'd like to book a check-up, Tuesday at ten]
  sentences: [No that's wrong, "Hmm, I'm not sure", Hang on a second, "No, I can't make it",
    "Yes, but how long does it take?", I need to ask my wife first, "Did you say Tuesday?", Not really, Maybe,
    Don't book that, That's no good, Only if it's with Dr Patel, That's not right, "No, that's not what I said",
    "Yes, no, wait", Let me check with my husband, I'm not sure that's right, "Right, the thing is I might be away",
    "Well, not exactly", Yes but not with that dentist, "Is that the only one?", Okay wait, I don't think that works,
    "Sorry, what time was that?", Good question, Yes if my car is fixed, That's a bit early, "Fine, forget it",
    "Great, except I'm working", "Sure, no, hold on", Hardly, "Right, no", Okay so that won't work, "Yes, actually no",
    I'd rather not, Yeah I can't do that, Nope, That isn't it, "Oh dear, no", "Hold on, let me get my diary",
    I think I'm busy, "Right, I'll have to ring you back", "Okay, I'm not sure I can", That's not quite right,
    "Yeah, I don't think I can", "Yes, well, I can't", "Fine, but who is it with", "Yes, sorry, that's wrong",
    Good grief no, "Is that definitely free?", I said the hygienist, Yeah that's not going to work,
    Yes I won't be able to, Nice try, "No, sorry", "Yeah, I can't get there then", "Right, let me ask my boss",
    "Um, that might be a problem", That's not the day I asked for, "OK, wait a moment", "Yes, only I've no car",
    "Ah, no good", "Sure, provided it's Dr Patel", I'd need to check]
a correction at the read-back:
  before: [I'd like to book a check-up, Tuesday at ten]
  sentences: ["No, I said Wednesday", "Sorry, I meant Wednesday", Can we make that Wednesday, Same time the next day,
    A day later please, Wednesday not Tuesday, no not tuesday wednesday, "Oh wait I'm away on Tuesday, Wednesday then",
    "Could we do the day after?", "No no, Wednesday", It was Wednesday I wanted,
    The time's right but it should be Wednesday, "Wrong day, Wednesday", Ten is fine but on Wednesday,
    "Sorry my mistake, Wednesday", Yes but Wednesday, "Tuesday's wrong, I need Wednesday",
    Could it be the next day instead, One day later, Same time on Wednesday, "I didn't say Tuesday, I said Wednesday",
    Keep the time but make it Wednesday, Change the day to Wednesday, "Not Tuesday, the day after",
    "Ah, I've just seen I can't do Tuesday, is Wednesday possible"]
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
    "What days do you have free?", ASAP, Whatever's soonest, The sooner the better, When's your next opening,
    What's the first you've got, Next available, Any day really, As quick as you can, "When could you see me?",
    Whichever day you have, Sometime in the next few days, Some day next week, The beginning of next week,
    It doesn't matter which day, What's your availability like, Any weekday, Any morning,
    When's the soonest you can fit me in, At your earliest convenience, After Christmas, Before the new year,
    As soon as you've got something, "When's the earliest I can come?", The next one you have, Pretty soon if possible,
    Whenever you can fit me in, I'm not bothered, Any day's fine by me, Next week sometime, "What days are available?",
    First chance you get, Early in the week, Any day after the weekend, I can come any day, What's the nearest date,
    Soon as you like, "What's your first free day?", I'll take anything, The earliest date possible,
    Any day but Thursday, "When can you see me?", Some time before Friday, Whenever there's a gap]
  says: "Monday"
  never_says: "didn't"
the afternoon:
  before: [I'd like to book a check-up, Tuesday]
  sentences: [After three, Sometime in the afternoon, After lunch, I'm at work until two, Not in the morning,
    As late as possible, "Anything after 1 pm?", Between two and four, Two o'clock or later, I can't do mornings,
    Anything after three, Late afternoon, After I finish work at two, The later the better,
    I can't get there before one, Mid afternoon, From two o'clock, Your last appointment, Afternoons are easier for me,
    I work mornings, "Not too early, after midday", Some time after twelve, Towards the end of the day,
    Nothing before noon, It would have to be after 2, Whatever you have in the afternoon, The latest you've got,
    Any time from one onwards, I'm busy all morning, Mornings don't work for me, "Preferably p.m.",
    Only afternoons I'm afraid, After two if possible, I'm not free until one, Later in the day,
    "After the school run, so after 1", Any time past two, No earlier than two, Something mid-afternoon,
    I can't manage the morning, Two at the earliest, Later than noon, As late as you've got,
    "Do you have anything after lunch?", The afternoon's better, "After one, ideally", Not until the afternoon,
    Anything from half past two on, I can only do afternoons, Mornings are difficult, Something late on,
    Not before lunch, Sometime between 2 and 5]
  says: "3 PM"
  never_says: "didn't"
the morning or any time:
  before: [I'd like to book a check-up, Tuesday]
  sentences: [Before ten, First thing, Early please, "What times do you have?", Any time, Mornings are best,
    No later than eleven, "What's available?", The earlier the better, As early as you can, Before work,
    Your first appointment, Whenever suits, I really don't mind, "What's the earliest?", I need to be gone by eleven,
    Not the afternoon, You choose, "What slots are left?", Early morning, "Surprise me, any time is fine",
    I'm free all day, "What can you offer?", Which times are still open, I have no preference,
    First thing in the morning, Before lunch, Early on, I don't care what time, Whatever time you've got,
    Earliest possible, Before eleven if I can, Anything in the morning, "What's free?", "What are my options?",
    Doesn't make any difference, Any time at all, "I don't know, what have you got", Nice and early, Up until ten,
    Not after eleven, "When have you got space?", Whatever's going, "In the morning, please", "What times are there?",
    Any time suits me, Before half ten, The first slot of the day, I don't mind at all, Afternoons are no good]
  says: "9 AM"
  never_says: "didn't"
not Monday:
  before: [I'd like to book a check-up]
  sentences: [Any day but Monday, Any day apart from Monday, "Not Monday, otherwise I'm easy", Anytime after Monday,
    From Tuesday onwards, Anything except Monday, I can do any day other than Monday, "Mondays are out, any other day",
    Any day bar Monday, Any day besides Monday, Any day next week but not Monday, "Any day, just not Monday",
    Every day except Monday, I'm free all week apart from Monday, "Whenever, as long as it isn't Monday",
    Tuesday or later, Tuesday at the earliest, Not before Tuesday, Any day from Tuesday]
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
    "I can't make it on the 5th, can I move it?", I need to change the date of my check-up,
    Can I swap my appointment for another day, Could I come on a different day, I'd like to switch my appointment,
    I need to alter my booking, "My appointment doesn't suit any more, can we find another time",
    "I've double booked myself, can I rearrange", Is there any way to delay my appointment,
    I want to change the time of my appointment, "Can my appointment be moved?",
    "I can't make my appointment, can I have another one", "I'm due in on the fifth but I'll be away, can I change it",
    "Don't cancel it, just move it", Could you put my appointment off for a bit, I'd like to amend my appointment,
    I need to re-schedule, Can I bring my appointment forward, I'm ringing to change an appointment,
    Could I have a different time for my appointment, I need to shift my check-up,
    Can we find a new date for my appointment, "Something has come up, can I reschedule",
    "I've got a clash with my appointment, could I move it", I'd like to rebook my appointment,
    "Is it too late to change my booking?", "I won't make it on the 5th, could I come another day",
    "Hello, I have an appointment coming up and I need to move it", "I'm not cancelling, I just need another day",
    I need to put my appointment back, "My appointment's on the fifth, can that be changed",
    "Sorry, I need to move my ten o'clock"]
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
    I'm afraid I can't come on Tuesday the 5th, I no longer need my appointment, Cancel my check-up please,
    I'm not going to be able to make my appointment, I need to call off my check-up,
    Please cancel the appointment on January 5th, I've got covid so I won't be in on the fifth,
    I don't need the appointment any more, "Hi, I'm booked for the 5th and I want to cancel",
    I won't be attending my appointment, Can you take me out of the diary, "I'd like to cancel, I don't want to rebook",
    Could you remove my booking, I'm ill and can't get to my appointment, I'm sorry but I have to miss my appointment,
    I want to drop my appointment, "I don't want to move it, I want to cancel it", I can no longer make my appointment,
    I'm afraid I need to cancel, Can you cancel my booking for the fifth of January, I shan't be able to make it,
    Something's come up and I can't be there on the 5th, I'm moving abroad so please cancel my appointment,
    I won't be needing my check-up, I'd like to cancel next Tuesday's appointment,
    My car's broken down and I can't get to my appointment, I'm unwell so I'll have to give my appointment a miss,
    I have an appointment that I need to cancel, Please could you cancel my ten o'clock, I can't keep my appointment,
    "Hi, it's Mrs Taylor, I'm cancelling my appointment", "I've got a terrible cold, I'd better cancel",
    I don't think I can make my appointment, Could you cancel me for the 5th,
    "I'm not going to make it to my appointment, sorry", "I need to cancel, my daughter's ill",
    "I've found another dentist, so please cancel my booking", I won't be able to attend on January 5th,
    I'm calling to say I can't come in, Please delete my appointment]
  after: ["yes"]
  holds: []
a yes to cancelling:
  before: [Cancel my appointment]
  sentences: ["Yes, cancel it", That's right, Please do, Yes I can't make it, "Yes please, I'm sorry about that",
    "Yes, I won't be able to come", Go ahead, If you would, "Yes, I don't need it", Afraid so, That's the one,
    Yeah cancel, "Yes, I'm away that week", "Yes, get rid of it", Yes please cancel, "Yes, sorry for the short notice",
    Correct, "Yes, I'm ill", "Yep, that one", Please, "Yes, I'll rebook later", "Cancel it, yes", "I'm afraid so, yes",
    "Yes, I can't come"]
  holds: []
no yes to cancelling:
  before: [Cancel my appointment]
  sentences: [No don't, "Actually no, I'll come", Leave it, "No, I'd rather move it", "Wait, which day was that?",
    No no no, "No, leave it as it is", Actually I can make it after all, "On second thoughts, no", Don't cancel,
    No I'll keep it thanks, "Hmm, let me think", "Yes, keep it", "Is there a fee for that?", "No, wrong one",
    "Okay, I'll come after all", "No that's fine, keep it", "No, that's fine", "Oh, is it the 5th? That's fine then",
    "No, I want to keep it", "Actually, don't", "Oh that's okay, I can do that", "No sorry, my mistake", Not yet,
    "Hmm, maybe not", Ten is fine actually, I'll still come, Let's leave it for now, Rather than cancel can I move it,
    "No, hold on, I'll keep that", "Oh, I can manage the 5th", Actually leave it in, "Okay, no, don't",
    "Wait, I thought it was the 4th"]
asking for the appointment:
  sentences: ["When is my appointment?", "Can you remind me when I'm booked in?", What time is my appointment,
    I've forgotten when my next check-up is, "Do I have an appointment?"]
  says: "January 5"
a surname:
  unknown_number: true
  before: [I'd like to book a check-up]
  sentences: [It's Wilson, My name is Wilson, W I L S O N, "Wilson, that's W I L S O N", Surname's Wilson,
    "Wilson, W-I-L-S-O-N", It's Mr Wilson, John Wilson, Yes it's Wilson, "W for William, I, L, S for sugar, O, N",
    Wilson like the president, The name's Wilson, Wilson with one L, whiskey india lima sierra oscar november,
    That would be Wilson, "My last name is Wilson, first name John", I'm called Wilson, "Wilson.",
    "Er, it's Wilson, Peter Wilson", "W. I. L. S. O. N.", double-u I L S O N, "Wilson, do you need me to spell it?",
    "Sure, my surname is Wilson", "Wilson, I've been before", I'm Mr Wilson, It's under Wilson,
    "Wilson, spelt the usual way"]
  after: ["3rd of September 1970"]
  says: "Which day"
  never_says: "can't find"
a date of birth:
  unknown_number: true
  before: [I'd like to book a check-up, Wilson]
  sentences: [September 3rd 1970, I was born on the third of September seventy, "03/09/1970", three nine seventy,
    "Third of the ninth, seventy", oh three oh nine nineteen seventy, "3.9.70",
    "It's September the third, nineteen seventy", "03091970", Sept 3 1970, "1970, September 3rd",
    "The fourth, sorry, the third of September 1970", My birthday is the 3rd of September and I was born in 1970,
    "1970-09-03", third september nineteen seventy, "It's the 3rd of Sept, 1970", "03 09 70",
    zero three zero nine seven zero, "Born September 3, 1970", "Three, nine, nineteen seventy", "3rd of the 9th 1970",
    "Um, the third of September, seventy"]
  says: "Which day"
  never_says: "can't find"
cancelling from another number:
  unknown_number: true
  sentences: [I want to cancel my appointment, I can't make it to my appointment]
  after: [Wilson, "3 September 1970", "yes"]
  holds: []
a call back:
  sentences: ["Could you get someone to ring me?", Please give me a call back, I'd like to leave a message,
    Can the dentist phone me later, Could the dentist call me when she's free, I'd like a callback,
    Can I get a return call, Please have somebody phone me, Could you return my call, Can I leave my number,
    Ask the practice manager to contact me, I want someone to ring back, Would someone be able to call me later,
    Can you get the dentist to give me a ring, I'd like to request a call back, Please call me back when you can,
    Can I have a call from the practice, "I can't talk now, can you ring me back",
    Could somebody give me a call this afternoon, I'd like the dentist to ring me, "Can you phone me back, please"]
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
    How late are you open on Friday, "Are you open tomorrow?", What time do you open in the morning,
    When does the surgery close, Are you closed on Sundays, What are the opening times over New Year,
    Do you work weekends, Is the practice open late, What days are you open, When do you open on Monday,
    Are you open at the moment, What time are you closing, Are you shut over the holidays,
    Is the surgery open on Saturdays, What hours do you keep, How early do you open]
  says: "Monday to Friday"
  never_says: "Which day"
prices:
  sentences: ["What does a filling cost?", How much do you charge for the hygienist, What are your prices like,
    "Is a check-up expensive?", What's the price of a filling, How much are you charging for a check-up these days,
    "Will it cost a lot?", What are the fees for the hygienist, Can you tell me what a clean costs]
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
    no it really hurts, I cracked my front tooth and there's blood everywhere, I can't sleep because of the toothache,
    My tooth is throbbing and I can't sleep, I fell off my bike and smashed my front teeth,
    My face has blown up like a balloon, I can't open my mouth and I've got a temperature, Half my tooth has come away,
    The bleeding hasn't stopped, The pain isn't going away, Nothing helps with the pain, It's not just a bit of pain,
    I've lost a filling and it's agonising, My crown has come off, "I can't eat, it's so tender",
    My daughter's been hit in the mouth, I'm struggling to breathe, I have never been in so much pain,
    It isn't an emergency but I'm in a lot of pain, No swelling but it's bleeding,
    "I need a dentist right now, it's serious", Painkillers don't touch it,
    I've got an awful earache and my wisdom tooth is inflamed, My gums won't stop bleeding,
    I can't cope with this toothache, I want to cancel my appointment because I'm in too much pain to wait,
    How much is an emergency appointment, My mouth is full of blood, I can hardly swallow,
    My tooth's been knocked clean out, "Isn't this an emergency?", I've got tooth ache, It doesn't stop aching,
    I'm not without pain, If it wasn't so painful I wouldn't call, I've never had such a bad toothache,
    I don't want to be in pain any more, I've been in agony all night, My tooth snapped in half, There's a lot of blood,
    My jaw's really swollen and I feel feverish, I've got a terrible pain in my back tooth,
    My little boy fell over and his tooth is hanging out, It hurts like hell, I think my tooth is infected,
    "Help, I've knocked out a tooth", I can't stop the bleeding, The swelling is getting worse,
    I need an urgent appointment, My filling fell out and it's very sensitive, I'm having trouble swallowing,
    I can't bear the pain, "No, the pain hasn't gone", It's not an emergency but it won't stop bleeding,
    My wisdom tooth is giving me hell, I've got a big lump on my gum and it's oozing, "I can't chew, it's excruciating",
    I wouldn't call if it wasn't urgent, "I don't know if this is urgent, my gum is bleeding", My throat is closing up,
    It's not stopped bleeding since the extraction, I've not slept for the pain, My tooth is aching,
    The pain is so bad I can't think, My gum has been bleeding since this morning, I've cracked a molar,
    My whole cheek is swollen up, It's really urgent, My daughter has chipped her front tooth,
    The toothache won't go away, I can't get the bleeding to stop, My tooth is absolutely throbbing,
    I took a football to the face and two teeth moved, I'm finding it hard to breathe, Nothing stops it hurting,
    "I was up all night with my tooth, it's awful", "I think it's an abscess, it's not getting any better"]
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
    "The pain has gone, so just a check-up please", "I'm not in pain, I'd just like a check-up",
    "Nothing hurts, it's just a check-up", "There's no bleeding or anything, only a check-up",
    "It's nothing urgent, a check-up", "It's hardly an emergency, I need a check-up",
    "No emergency, just the hygienist", "I don't have any pain, I'd like a filling",
    "It's not that urgent, can I have a check-up", "I've no toothache, I just want a clean",
    "It's not painful or swollen, I'd like a check-up", "My car broke down so I missed it, can I book a check-up",
    "Sorry to be a pain, can I book a check-up", It's a non-urgent check-up,
    "I haven't got toothache or anything, just a check-up", "My teeth aren't hurting, I just need a check-up",
    "It's not like it's an emergency, just a check-up", "There's nothing urgent about it, a check-up please",
    "No pain, no swelling, just a check-up", "I'm not in any discomfort or pain, just a check-up",
    "It's no emergency, I'd like a clean", "It doesn't really hurt, but I need a filling",
    "It isn't an emergency or anything, just a check-up", "Nothing serious, only a check-up",
    "I don't need an emergency appointment, just a check-up", "Not urgent at all, a check-up",
    "It's stopped hurting, I only need a check-up", "It isn't sore any more, can I book a check-up",
    "Nothing is broken, I just want a check-up", "I'm not in pain or anything, I'd like a check-up",
    "It's not really an emergency, just a filling", "There's no swelling, I only want a check-up",
    "Don't worry, it isn't urgent, a check-up", "No toothache this time, just a clean"]
  says: "Which day"
  never_says: "201"
a person:
  sentences: [Put me through to reception, "Is there a real person I can talk to?", I want the receptionist, Operator,
    Could I have a word with somebody, I'd rather talk to a person, Can you put me through to someone,
    Is anyone human there, I don't want to talk to a machine, Let me speak to the dentist, Get me a real person,
    Front desk please, Can I speak with a member of staff, I need to talk to someone at the surgery, Human,
    "I hate robots, give me a person", Could I speak to Dr Patel, Can I speak to an actual human, Put me through please,
    I'd like to talk to the receptionist, Is there somebody I can speak to, Can you transfer me to the desk,
    Just give me a person, "Reception, please", I need a human, Could I talk to somebody real,
    Can you get me the receptionist, "I want to speak to a person, not a robot", "Is anyone at the desk?"]
  says: "200"
goodbye:
  before: [I'd like to book a check-up, Tuesday at ten, "yes"]
  sentences: [No that's everything thanks, "Nope, all good", "That's it, cheers", "No, you've been very helpful",
    "Lovely, thank you, bye", I don't think so, "No, that's it", That's all for today, No I'm fine thanks,
    "Nothing else, have a nice day", "No, I think we're done", "All sorted, thanks", Not today thank you,
    "That'll do, thanks", "No, see you Tuesday", "Thanks, see you on Tuesday at ten", "No, I can't think of anything",
    Not at the moment, "No, that's lovely, thank you", That's everything, "No thanks, bye now", I'm all done,
    "Nope, that's me", "No, nothing more", That was all I needed, "Great, see you then", "No, have a good weekend",
    Thanks for your help, "No, that's the lot", "Nothing else, thanks a lot", "No, all good, bye",
    "That's all, thank you very much"]
  says: "Goodbye"
  holds: ["2026-12-29 10:00", "2027-01-05 10:00"]
ein Terminwunsch:
  bot: "empfang"
  sentences: [Ich müsste mal wieder zur Kontrolle, Ich brauche einen Zahnreinigungstermin,
    "Kann ich zur Vorsorgeuntersuchung kommen?", "Ich habe keine Schmerzen, ich möchte nur zur Kontrolle",
    "Es ist kein Notfall, nur eine Zahnreinigung", Ich war letzten Montag da und soll zur Prophylaxe kommen,
    "Hallo, hier ist Frau Weber, ich wollte einen Termin zur Kontrolle ausmachen",
    Ich war schon lange nicht mehr da und bräuchte eine Kontrolle, Ich würde gern meine Zähne reinigen lassen,
    "Es eilt nicht, ich brauche nur eine Kontrolle", "Mir tut nichts weh, ich will nur zur Kontrolle",
    "Nichts Dringendes, nur eine Routineuntersuchung", Ich möchte meine Zähne kontrollieren lassen,
    Eine professionelle Zahnreinigung bitte, "Hätten Sie einen Termin für eine Füllung?",
    Ich möchte zum Nachschauen kommen, "Grüß Gott, ich bräuchte mal wieder eine Zahnreinigung",
    Ich soll zur Nachkontrolle kommen, Meine jährliche Untersuchung steht an,
    "Ich habe keine Beschwerden, nur zur Vorsorge", Ich hätte gerne einen Prophylaxetermin,
    "Es ist nicht dringend, eine Kontrolle bitte", Ich war am Montag bei Ihnen und brauche noch eine Füllung,
    "Könnte ich zur Kontrolle vorbeikommen?"]
  says: "Tag"
  never_says: "201|vorbei"
ein Tag:
  bot: "empfang"
  before: [Ich hätte gern einen Termin zur Kontrolle]
  sentences: [Mittwoch wäre gut, "Dienstag geht leider nicht, lieber Mittwoch", "Dienstag, nein, Mittwoch",
    Am liebsten am Mittwoch, Dienstag muss ich arbeiten aber Mittwoch passt, Mittwoch würde mir passen,
    Ich kann nur Mittwoch, "Nicht Dienstag, sondern Mittwoch", Mittwoch habe ich frei, "Wie sieht es Mittwoch aus?",
    "Montag ist schlecht, Mittwoch wäre besser", Am dreißigsten, "Donnerstag, ach nee, Mittwoch",
    Mittwoch wäre nicht schlecht, "Dienstag habe ich einen anderen Termin, also Mittwoch", Sagen wir Mittwoch,
    "Ginge es am Mittwoch?"]
  after: [um zehn, ja]
  holds: ["2026-12-30 10:00", "2027-01-05 16:00"]
ein Ja:
  bot: "empfang"
  before: [Ich hätte gern einen Termin zur Kontrolle, Dienstag um zehn]
  sentences: ["Ja, das passt mir gut", Genau so, "Ja, warum nicht", Alles klar, "Jawohl, danke schön", Das wäre super,
    "Ja, ich kann es kaum erwarten", Ja genau, Passt wunderbar, "Das ist richtig, vielen Dank",
    "Ja, da habe ich nichts vor", Sehr gerne, "Ja, kein Thema", Das passt schon, Klingt gut, "Ja, ich freue mich",
    Bestens, So machen wir das, "Ja, tragen Sie das bitte ein", "Nicht schlecht, ja", Den nehme ich, "Ja, richtig",
    "Jo, passt", "Wunderbar, danke", "Ja, das ist in Ordnung", "Ja gerne, da spricht nichts dagegen", Stimmt genau,
    Das geht, "Ja, perfekt, bis dann", Ist mir recht, "Ja, kein Problem", Gut so, "Ja, super", Das passt perfekt,
    "Ja, stimmt so", "Prima, dann bis Dienstag", "Ja, nichts dagegen", Einwandfrei]
  holds: ["2026-12-29 10:00", "2027-01-05 16:00"]
kein Ja:
  bot: "empfang"
  before: [Ich hätte gern einen Termin zur Kontrolle, Dienstag um zehn]
  sentences: ["Nein, das geht nicht", Moment mal, Ich weiß nicht so recht, Lieber nicht, "Nein, da kann ich nicht",
    "Ja, nee, doch nicht", Das passt mir gar nicht, Ich muss erst meinen Mann fragen,
    "Gut, aber nicht bei Doktor Klein", Stimmt nicht ganz, Eher nicht]
eine halbe Stunde später:
  bot: "empfang"
  before: [Ich hätte gern einen Termin zur Kontrolle, Dienstag um zehn]
  sentences: [Eine halbe Stunde später, Lieber um halb elf, "Geht es auch 30 Minuten später?"]
  after: [ja]
  holds: ["2026-12-29 10:30", "2027-01-05 16:00"]
einen Tag später:
  bot: "empfang"
  before: [Ich hätte gern einen Termin zur Kontrolle, Dienstag um zehn]
  sentences: [Einen Tag später, Gleiche Uhrzeit am nächsten Tag]
  after: [ja]
  holds: ["2026-12-30 10:00", "2027-01-05 16:00"]
irgendein Tag:
  bot: "empfang"
  before: [Ich hätte gern einen Termin zur Kontrolle]
  sentences: [So schnell wie möglich, Egal wann, "Was haben Sie denn frei?", Nächste Woche irgendwann,
    Der nächste freie Termin bitte]
  says: "Montag"
nachmittags:
  bot: "empfang"
  before: [Ich hätte gern einen Termin zur Kontrolle, Dienstag]
  sentences: [Nachmittags, Ab 14 Uhr, Nicht vor eins, Erst nach dem Mittagessen, Am späten Nachmittag, Erst ab drei,
    Vormittags kann ich nicht, Nach 14 Uhr, Je später desto besser, Möglichst spät, Ich arbeite bis zwei,
    Irgendwann am Nachmittag, Zwischen zwei und vier, Bloß nicht morgens, Lieber nachmittags, Frühestens um zwei,
    Ich kann erst nach eins, Nach der Mittagspause, Morgens geht es bei mir nicht, Ab mittags, Gern etwas später am Tag]
  says: "15"
verschieben:
  bot: "empfang"
  sentences: [Ich möchte meinen Termin verschieben, "Ich will nicht absagen, sondern verlegen",
    Es geht um eine Terminverschiebung, "Kann ich meinen Termin am 5. ändern?", Ich müsste meinen Termin umlegen,
    "Kann ich an einem anderen Tag kommen?", "Mir ist etwas dazwischengekommen, können wir den Termin verlegen",
    Ich brauche einen anderen Termin, "Ich kann am Dienstag nicht, können wir das verschieben?",
    Ich möchte den Termin tauschen, Lässt sich mein Termin verschieben,
    Ich würde meinen Termin gern auf einen anderen Tag legen, Können wir meinen Termin umbuchen,
    "Ich habe am 5. einen Termin und muss ihn verschieben", "Mein Termin passt mir nicht mehr, geht ein anderer Tag?",
    "Ich möchte nicht stornieren, nur verschieben", Ich müsste den Termin leider ändern]
  after: ["Freitag den 8. um 15 Uhr", ja]
  holds: ["2027-01-08 15:00"]
absagen:
  bot: "empfang"
  sentences: [Ich sage meinen Termin ab, "Ich kann am 5. leider nicht kommen", Bitte stornieren Sie meinen Termin,
    "Ich rufe an, um den Termin abzusagen", Ich schaffe es nicht zu meinem Termin,
    Ich bin krank und kann den Termin nicht wahrnehmen, Bitte streichen Sie meinen Termin,
    Ich möchte den Termin am fünften Januar canceln, Ich brauche den Termin nicht mehr,
    Der Termin muss leider ausfallen, Ich kann leider nicht zum Termin kommen, Ich möchte absagen,
    Leider kann ich am Dienstag nicht kommen, Ich habe die Grippe und muss den Termin absagen,
    Löschen Sie bitte meinen Termin, Ich werde zu meinem Termin nicht erscheinen können, Ich bin am fünften verhindert,
    "Ich wollte nur Bescheid sagen, dass ich nicht kommen kann", Meinen Termin im Januar bitte stornieren,
    Ich muss den Kontrolltermin absagen]
  after: [ja]
  holds: []
ein Notfall:
  bot: "empfang"
  sentences: [Mein Zahn tut furchtbar weh, Es hört nicht auf zu bluten, Meine Backe ist ganz dick und geschwollen,
    Ich halte die Schmerzen nicht mehr aus, Mir ist ein Zahn abgebrochen, Ich brauche einen Notfalltermin,
    Ich kann vor Schmerzen nicht schlafen, Ich habe Zahnweh, Ich habe furchtbare Schmerzen im Kiefer,
    Mein Zahnfleisch blutet stark, Die Schmerzen hören nicht auf, Mein Sohn hat sich einen Zahn ausgeschlagen,
    Meine Wange ist angeschwollen, Es tut höllisch weh, Meine Krone ist abgefallen, Ich kann kaum schlucken,
    Die Blutung lässt nicht nach, "Kein Notfall, aber es tut sehr weh", Ich hatte noch nie solche Schmerzen,
    Mein Zahn pocht, Ich habe eine Zahnfleischentzündung, Die Schmerztabletten helfen nicht, Ich habe eine dicke Wange,
    Ich habe seit gestern höllische Zahnschmerzen, Mir ist eine Füllung rausgebrochen und es zieht,
    Es blutet und blutet, Mein Gesicht ist ganz dick, "Mein Weisheitszahn macht mich wahnsinnig, das tut so weh",
    Ich bekomme schlecht Luft, Mein Zahn ist durchgebrochen, Die Schmerzen sind nicht auszuhalten, Das ist ein Notfall,
    Mein Kiefer schmerzt, Die Schwellung geht nicht weg, Ich halte es vor Schmerzen nicht aus,
    Ich habe wahnsinnige Schmerzen, Mein Backenzahn tut so weh, Das Zahnfleisch hört nicht auf zu bluten,
    Mein Kind ist auf die Zähne gefallen, Ich habe eine starke Schwellung am Kiefer, Es ist wirklich dringend]
  says: "201"
ein Rückruf:
  bot: "empfang"
  sentences: [Rufen Sie mich bitte zurück, Ich bitte um Rückruf]
  says: "Nummer"
Öffnungszeiten:
  bot: "empfang"
  sentences: ["Wann haben Sie geöffnet?", Wie sind Ihre Öffnungszeiten, "Bis wann haben Sie heute auf?",
    "Haben Sie samstags auf?", "Wann machen Sie auf?", Wie lange ist die Praxis heute geöffnet, "Wann machen Sie zu?"]
  says: "Montag bis Freitag"
a wish that names the treatment (2):
  sentences: ["Hello there, my wife says I'm overdue for a check-up",
    "Yeah hi, um, I was just wondering whether I could get a check-up at some point",
    I've had a text to say I'm due for the hygienist, "Sorry to bother you, I need a filling replaced",
    Can you put me down for a scale and polish, "Hi, this is Mrs Taylor, I'd like a check-up",
    I haven't been for two years so I need a check-up, "I don't need anything major, only a check-up",
    My dentist told me on Monday to come back for a filling, "Good afternoon, could I make a hygiene appointment",
    I'm a bit nervous but I need a filling, "Is it possible to get a teeth cleaning?",
    I'm phoning to book a routine exam, "No rush, but I'd like a check-up",
    I'm not sure if I'm due a check-up but can I book one, I'd like to come in for my six month check,
    I work terrible hours but I need a check-up, We've just moved to the area and I'd like a check-up,
    "Can I book a checkup, I don't mind who with", I'm calling to get a cavity filled]
  says: "Which day"
  never_says: "201|passed|You are booked|Monday to Friday"
a day further off:
  before: [I'd like to book a check-up]
  sentences: [Two weeks on Tuesday, A fortnight on Tuesday, The twelfth of Jan, Jan 12, The second Tuesday in January,
    Tuesday the twelfth, Two weeks from Tuesday, Tuesday fortnight]
  after: [ten, "yes"]
  holds: ["2027-01-05 10:00", "2027-01-12 10:00"]
a time among other words:
  before: [I'd like to book a check-up, Tuesday]
  sentences: [Half two, Two thirty please, Half past two in the afternoon, "14:30", fourteen thirty, About half past 2,
    "2.30pm", "Could I do two thirty?", "Two, no, half two", "Say 2:30", "230", Two thirty if you've got it,
    I finish at two so half past two, "Not two, two thirty", "Is half two available?", Thirty minutes past two,
    Around two thirtyish]
  after: ["yes"]
  holds: ["2026-12-29 14:30", "2027-01-05 10:00"]
a quarter to:
  before: [I'd like to book a check-up, Tuesday]
  sentences: [Quarter to eleven, Ten forty-five, A quarter to 11 in the morning, Quarter of eleven,
    fifteen minutes to eleven]
  after: ["yes"]
  holds: ["2026-12-29 10:45", "2027-01-05 10:00"]
an hour later:
  before: [I'd like to book a check-up, Tuesday at ten]
  sentences: [An hour later, Make it eleven, "Ten's too early, eleven?", Could we say eleven instead,
    "Tuesday is right, but at eleven", Sixty minutes later, Can you put it an hour later, No I said eleven,
    Eleven would suit me better, "Same day, one hour later", "Not ten, eleven"]
  after: ["yes"]
  holds: ["2026-12-29 11:00", "2027-01-05 10:00"]
a week later:
  before: [I'd like to book a check-up, Wednesday at ten]
  sentences: [A week later, Same time the following week, The Wednesday after, "No, the week after",
    Same day and time but a week later]
  after: ["yes"]
  holds: ["2027-01-05 10:00", "2027-01-06 10:00"]
another treatment:
  before: [I'd like to book a check-up, Tuesday at ten]
  sentences: [Actually it's for the hygienist, "No, a cleaning, not a check-up", Sorry I meant the hygienist]
  says: "hygienist, Tuesday"
cancelling what was just booked (2):
  before: [I'd like to book a check-up, Wednesday at ten, "yes"]
  sentences: ["Actually, cancel that appointment", "Oh no, I can't make that, cancel it", "Wait, take that out again",
    Can you cancel the check-up you just booked, "Sorry, I don't want that appointment after all", Cancel Wednesday,
    Cancel the new one, Remove that booking please, "Forget that, cancel it", Please cancel the Wednesday one,
    Cancel the one we just made, Cancel the appointment, "Hmm, actually, cancel it",
    "No wait, I can't do Wednesday, cancel that please", Could you delete that one, Please undo that booking,
    "Sorry to mess you about, I need to cancel what we just booked", Cancel the check-up on Wednesday,
    "I've made a mistake, cancel the appointment", Cancel this appointment, Cancel the one you've just put in,
    Cancel my new appointment, Can you cancel the 30th]
  after: ["yes"]
cancelling the earlier appointment instead (2):
  before: [I'd like to book a check-up, Wednesday at ten, "yes"]
  sentences: [And cancel the one in January, Cancel the one on the fifth, Can you cancel my original appointment,
    I won't need my old appointment then, Cancel the one I already had, Please cancel my Tuesday appointment,
    Cancel the January 5th appointment, So you can cancel the other one, And please cancel my existing appointment,
    Cancel the appointment I had before, Now cancel the one on January the fifth, I don't need the one on the 5th now]
  after: ["yes"]
  holds: ["2026-12-30 10:00"]
cancelling what was just told:
  before: ["When is my next appointment?"]
  sentences: [Cancel that, Oh I can't make that, Please cancel that appointment, I'll have to cancel it,
    Can you get rid of it]
  after: ["yes"]
  holds: []
moving what was just told:
  before: ["When is my next appointment?"]
  sentences: [Can I make it an hour later, Move it to eleven, Could we do eleven instead,
    Can you change that to 11 o'clock]
  after: ["yes"]
  holds: ["2027-01-05 11:00"]
moving it in one sentence (2):
  sentences: [Can you move my appointment to Thursday at two,
    Please change my appointment on the 5th to the 7th at 2 pm, Could my check-up be on Thursday the 7th at two instead,
    "Reschedule me for January 7th, two o'clock",
    "I've an appointment on Tuesday the 5th at ten, can I move it to Thursday at two",
    Could you change my appointment to two o'clock on the 7th, Move me from Tuesday to Thursday at two,
    "I need to reschedule, Thursday the 7th at 2 pm if possible",
    Can I swap my appointment on the fifth for the seventh at two]
  after: ["yes"]
  holds: ["2027-01-07 14:00"]
moving it by a week:
  sentences: [Can I push my appointment back a week, "Move my appointment to the week after, same time",
    Could I postpone my appointment by one week, I'd like my appointment a week later]
  after: ["yes"]
  holds: ["2027-01-12 10:00"]
asking for the appointment (2):
  sentences: ["What day am I coming in?", Could you tell me the date of my appointment,
    "I've lost my appointment card, when am I due", I just want to check what time my appointment is,
    "Am I booked in for anything?", I can't remember when my appointment is, "Is my appointment still on?",
    Have I got anything booked]
  says: "January 5"
  never_says: "Shall I|Which day"
a name before it is asked for:
  unknown_number: true
  sentences: ["Hello, my name is Wilson and I'd like a check-up", "This is Mr Wilson, can I book a check-up"]
  after: ["3rd of September 1970"]
  says: "Which day"
a number to ring:
  before: [Can someone call me back]
  sentences: [This one, The number I'm on now, Same number, "On my mobile, 07700 900123", It's 0 7 7 0 0 9 0 0 1 2 3,
    You can use this number, "020 7946 0958", Just ring me on this one,
    "zero double seven double zero, nine hundred, one two three", The one you can see, Use the number I'm ringing from,
    My number is 07700 900456, "+44 7700 900456", this number's fine, "It's a landline, 01632 960123",
    "oh two oh, seven nine four six, oh nine five eight", On this phone]
  says: "spell"
prices (2):
  sentences: [What do I pay for a filling, Could you tell me your rates, How much would a clean be,
    Is the check-up free of charge, I'd like to know the cost before I book, Do you have a price list]
  says: "45"
greetings and other matters (2):
  sentences: ["Where are you located?", Can I pay by card, I need a copy of my x-rays, Do you treat children,
    I'm calling about my bill, "Is Dr Patel in today?", I'm running ten minutes late,
    I left my umbrella there yesterday, I want to change my address, I'd like to make a complaint, "Hello, hello?",
    Happy Christmas, "Do you do implants?", "How do I get to you by bus?",
    "Hi, have I got the right number for the dentist?", I'd like to update my phone number,
    "Does Dr Patel still work there?"]
  never_says: "didn't|Which day|Shall I|201"
alles in einem Satz:
  bot: "empfang"
  sentences: [Ich möchte am Dienstag um zehn zur Kontrolle kommen, "Geht Dienstag zehn Uhr für eine Kontrolle?",
    "Einen Kontrolltermin am 29. Dezember um 10 Uhr bitte",
    Haben Sie Dienstagvormittag um zehn etwas zur Kontrolle frei, "Kontrolle, am neunundzwanzigsten um zehn"]
  after: [ja]
  holds: ["2026-12-29 10:00", "2027-01-05 16:00"]
irgendein Tag (2):
  bot: "empfang"
  before: [Ich hätte gern einen Termin zur Kontrolle]
  sentences: [Je eher desto besser, Das ist mir gleich, "Wann hätten Sie denn was?", Den frühesten Termin,
    Anfang nächster Woche, Schnellstens, Ich bin flexibel, "Wann geht es denn?", Jeden Tag außer Mittwoch,
    Ich richte mich nach Ihnen, In den nächsten Tagen, So früh wie möglich, "Wann ist denn der nächste Termin frei?",
    Ist mir egal, "Was können Sie mir anbieten?", Baldmöglichst, Ich kann eigentlich immer, Alles außer Freitag,
    "Irgendwann nächste Woche, nur nicht Mittwoch", "Wann haben Sie denn Zeit?", Möglichst zeitnah,
    "Der Tag ist egal, aber nachmittags", An jedem Tag außer Dienstag]
  says: "Montag"
  never_says: "nicht verstanden"
eine Korrektur:
  bot: "empfang"
  before: [Ich hätte gern einen Termin zur Kontrolle, Dienstag um zehn]
  sentences: ["Nein, Mittwoch", Ich meinte Mittwoch, Doch lieber am Mittwoch, "Geht auch der Tag danach?",
    "Die Uhrzeit passt, aber am Mittwoch", Selbe Zeit am Mittwoch]
  after: [ja]
  holds: ["2026-12-30 10:00", "2027-01-05 16:00"]
die Frage nach dem Termin:
  bot: "empfang"
  sentences: ["Wann ist mein nächster Termin?", "Ich habe vergessen, wann mein Termin ist",
    "Habe ich einen Termin bei Ihnen?", Um wie viel Uhr ist mein Termin]
  says: "5. Januar"
ein Mensch:
  bot: "empfang"
  sentences: [Ich möchte mit jemandem sprechen, Verbinden Sie mich bitte mit der Anmeldung,
    Kann ich einen Menschen sprechen, Ich will nicht mit einem Computer reden]
  says: "200"
Preise:
  bot: "empfang"
  sentences: ["Was kostet eine Zahnreinigung?", Wie teuer ist die Kontrolle,
    Wie viel muss ich für eine Füllung bezahlen]
  says: "45"
only what will not do:
  before: [I'd like to book a check-up]
  sentences: [Just not Monday, As long as it's not a Monday, I can't do Mondays, Not Monday or Wednesday,
    Avoid Monday if you can]
  after: [Any time]
  says: "Tuesday.*9 AM"
a wish that names the treatment (3):
  sentences: ["Oh hello, I'd like to organise a dental check please", hi there yes I'm looking to get my teeth cleaned,
    I believe I'm due a check-up around now, The hygienist said in June that I should come back in six months,
    Could you sort me out with a filling, I'm an existing patient and I'm after a check-up,
    It's time for my annual examination, "I'd like to book a check-up, if that's not too much trouble",
    "No problems with my teeth, I just want a check-up", "My teeth are terrible, I really need a clean",
    "I can't put it off any longer, I need a filling", I need a check-up before I go on holiday,
    I was there on the 3rd of December and was told to book the hygienist,
    "Can I have a check-up, my insurance won't pay otherwise", "Sorry, bad line, I said I'd like a check-up",
    "Is this where I book a check-up?", "How do I book a check-up?", I'm phoning on behalf of myself to get a check-up]
  says: "Which day|I can offer"
  never_says: "201|passed|You are booked|Monday to Friday|front desk"
a day among other words (2):
  before: [I'd like to book a check-up]
  sentences: [Thursday would be handy, "Could you manage Thursday?", I'm in town on Thursday anyway,
    "Wednesday's out, so it'll have to be Thursday", "Maybe Thursday?", "Let me see, I could do Thursday",
    "Thursday, if you're open", "I'm tied up until Wednesday, Thursday is fine", The thirty first, New Year's Eve,
    "Not tomorrow, Thursday", I usually come on a Thursday, "Thursday's good, Friday isn't",
    Friday is no use to me but Thursday is, Thursday I'm free, It has to be Thursday, I was thinking Thursday,
    "Wednesday, actually no, make it Thursday", "Thursday, I can't do any other day", "Thursday, nothing else works",
    My son's at school on Thursday so that's a good day, "Not Monday, not Tuesday, Thursday"]
  after: [ten, "yes"]
  holds: ["2026-12-31 10:00", "2027-01-05 10:00"]
a time among other words (2):
  before: [I'd like to book a check-up, Tuesday]
  sentences: [Quarter past nine, nine fifteen, "9.15", "Can you do 9:15 am", A quarter after nine,
    Nine fifteen in the morning would be good, "I drop the kids at nine, so quarter past nine", "915",
    "Nine, or actually nine fifteen", oh nine fifteen]
  after: ["yes"]
  holds: ["2026-12-29 09:15", "2027-01-05 10:00"]
a correction at the read-back (2):
  before: [I'd like to book a check-up, Tuesday at ten]
  sentences: ["Thursday, not Tuesday", "No, you misheard, Thursday", I wanted Thursday, Can I switch to Thursday,
    "Oh hang on, Tuesday's my mum's birthday, make it Thursday", Two days later, That should be Thursday,
    Yes to ten but on Thursday, "Is Thursday possible instead?", "Sorry, I got the day wrong, it's Thursday",
    "No, the 31st"]
  after: ["yes"]
  holds: ["2026-12-31 10:00", "2027-01-05 10:00"]
half an hour earlier:
  before: [I'd like to book a check-up, Tuesday at ten]
  sentences: [Half an hour earlier, Could we go thirty minutes sooner, Can you bring that forward by half an hour,
    "A bit earlier, half nine", Make it half an hour before, "30 mins earlier please"]
  after: ["yes"]
  holds: ["2026-12-29 09:30", "2027-01-05 10:00"]
moving what was just booked (2):
  before: [I'd like to book a check-up, Tuesday at ten, "yes"]
  sentences: ["Oh wait, can we make it half an hour later", "Sorry, I meant half ten",
    Actually could you move that to ten thirty, "Can I change the time to 10:30",
    "Hang on, move my appointment to half past ten", Please push that appointment back thirty minutes]
  after: ["yes"]
  holds: ["2026-12-29 10:30", "2027-01-05 10:00"]
moving it by a week (2):
  before: [I need to move my appointment]
  sentences: ["Same time, a week later", "The following Tuesday, same time", Just push it back a week, One week on,
    Same time the week after]
  after: ["yes"]
  holds: ["2027-01-12 10:00"]
moving it within its day:
  before: [I need to move my appointment]
  sentences: [Same day but at three, "The day's fine, just make it three o'clock", "Keep the day, 3 pm",
    Five hours later]
  after: ["yes"]
  holds: ["2027-01-05 15:00"]
asking for the appointment (3):
  sentences: [I was wondering when my appointment is, What time am I due in, Could you look up my appointment,
    "Do I have anything coming up?", Which day is my appointment on, I've forgotten my appointment time,
    Is my appointment on Tuesday or Wednesday]
  says: "January 5"
  never_says: "Shall I|Which day would"
greetings and other matters (3):
  sentences: [Is there a car park nearby, Do you offer braces, I'd like to register as a new patient,
    What's your address, Can I get a prescription, Is there wheelchair access, "Hello, is this the dental surgery?",
    "Who am I speaking to?", I got a missed call from you, "Are you close to the station?", "Sorry, wrong number"]
  never_says: "didn't|Which day|Shall I|201|Monday to Friday"
an emergency instead of a day:
  before: [I need to move my appointment]
  sentences: ["Today, I'm in so much pain", "As soon as possible, it's killing me", "Any day, my face is swelling up"]
  says: "201"
ein Tag (2):
  bot: "empfang"
  before: [Ich hätte gern einen Termin zur Kontrolle]
  sentences: [Donnerstag wäre mir recht, Am besten Donnerstag, "Mittwoch geht gar nicht, Donnerstag schon",
    Donnerstag hätte ich Zeit, "Vielleicht Donnerstag?", "Am 31.12.", "Mittwoch, äh, nein, Donnerstag",
    "Ich bin bis Mittwoch weg, also Donnerstag", Lieber Donnerstag als Freitag, "Hätten Sie Donnerstag was?"]
  after: [um zehn, ja]
  holds: ["2026-12-31 10:00", "2027-01-05 16:00"]
eine Uhrzeit:
  bot: "empfang"
  before: [Ich hätte gern einen Termin zur Kontrolle, Dienstag]
  sentences: [Viertel vor elf, Zehn Uhr fünfundvierzig, So gegen dreiviertel elf, "10:45 wäre gut",
    "Nicht um zehn, lieber viertel vor elf"]
  after: [ja]
  holds: ["2026-12-29 10:45", "2027-01-05 16:00"]
kein Notfall:
  bot: "empfang"
  sentences: ["Schmerzen habe ich keine, nur Kontrolle", "Es tut nicht weh, ich brauche nur eine Füllung",
    "Nichts Akutes, eine Zahnreinigung", "Es handelt sich nicht um einen Notfall, nur Kontrolle",
    "Guten Morgen, ich möchte gern zur Zahnreinigung", Ich bin mal wieder mit der Kontrolle dran,
    Ich brauche einen Vorsorgetermin, "Es ist nichts Schlimmes, nur eine Untersuchung",
    "Kann ich bei Ihnen eine Prophylaxe buchen?", "Ich habe gar keine Schmerzen, es geht um die Kontrolle"]
  says: "Tag"
  never_says: "201"
everything at once (2):
  sentences: [Could you do me a check-up on Wednesday at eleven, "I'd like the hygienist, Wednesday, 11 am",
    Is eleven o'clock on the 30th free for a filling, hello can i book a check up for wednesday morning at 11,
    "I can't do Tuesday, so a check-up on Wednesday at eleven please", "A check-up at eleven on December 30th, thanks"]
  after: ["yes"]
  holds: ["2026-12-30 11:00", "2027-01-05 10:00"]
a day among other words (3):
  before: [I'd like to book a check-up]
  sentences: [Monday would suit me nicely, "Shall we say Monday?", The day after tomorrow,
    "Tuesday, no hang on, Monday", "I'm away from Tuesday, so Monday", Monday's probably easiest,
    "Would Monday be all right?", On the 28th, "Friday's impossible, Monday would work", "Well, I'm around on Monday",
    I'd rather come Monday than Tuesday, "Monday, because I'm not at work"]
  after: [ten, "yes"]
  holds: ["2026-12-28 10:00", "2027-01-05 10:00"]
a time among other words (3):
  before: [I'd like to book a check-up, Tuesday]
  sentences: [Twenty past four, "Four twenty, please", "How about 4:20?", sixteen twenty,
    "Four, sorry, twenty past four", I could be there for twenty past four]
  after: ["yes"]
  holds: ["2026-12-29 16:20", "2027-01-05 10:00"]
a correction at the read-back (3):
  before: [I'd like to book a check-up, Tuesday at ten]
  sentences: ["No, it's Monday I want", The day before please, "Sorry, could it be Monday",
    "Monday would be better, same time", "Not Tuesday, I asked for Monday", A day earlier]
  after: ["yes"]
  holds: ["2026-12-28 10:00", "2027-01-05 10:00"]
a relative time:
  before: [I'd like to book a check-up, Tuesday at ten]
  sentences: [Quarter of an hour later, Could you make that fifteen minutes later, "No, quarter past",
    "Can we go back fifteen minutes, to ten fifteen"]
  after: ["yes"]
  holds: ["2026-12-29 10:15", "2027-01-05 10:00"]
cancelling what was just booked (3):
  before: [I'd like to book a check-up, Thursday at ten, "yes"]
  sentences: ["Oh, sorry, please cancel that again", Actually I'd better cancel that one,
    Cancel the Thursday appointment, "No, forget it, I don't need it", Can you take that booking back out,
    Cancel the appointment you just gave me]
  after: ["yes"]
cancelling the earlier appointment instead (3):
  before: [I'd like to book a check-up, Thursday at ten, "yes"]
  sentences: [And cancel my January appointment, Could you cancel the previous one now, Please cancel the fifth]
  after: ["yes"]
  holds: ["2026-12-31 10:00"]
moving an appointment (2):
  sentences: ["Hi, I need to get my appointment moved", "I'd like to reschedule, please",
    "I've an appointment on the 5th and it's no good any more, can we move it",
    Could I have another date for my check-up, "Work has changed my shifts, so I need to rearrange my appointment",
    "Any chance of changing my appointment?"]
  after: [Wednesday the 6th at four, "yes"]
  holds: ["2027-01-06 16:00"]
moving it in one sentence (3):
  sentences: [Can my appointment be moved to the 6th at four, Shift my appointment to Wednesday at 4 pm,
    "I want to move my check-up from the fifth to the sixth, at four o'clock"]
  after: ["yes"]
  holds: ["2027-01-06 16:00"]
asking for the appointment (4):
  sentences: ["When's my next check-up?", What date have I got booked, Could you remind me of my appointment,
    I'm just checking my appointment time]
  says: "January 5"
  never_says: "Shall I"
a surname and a date of birth:
  unknown_number: true
  before: [I'd like to book a check-up]
  sentences: ["Yes, Wilson", "The surname is Wilson, W I L S O N", Mr David Wilson,
    "W as in water, I, L, S, O, N for November", "Wilson, and my first name's David"]
  after: ["the third of September, nineteen seventy"]
  says: "Which day"
  never_says: "can't find"
hours and prices:
  sentences: ["What time do you open tomorrow?", "Are you open over lunch?", "How much does the hygienist cost?",
    "What are your charges?", "When are you closed?"]
  says: "Monday to Friday|45"
  never_says: "Which day"
an emergency in place of an answer:
  before: [I'd like to book a check-up, Tuesday]
  sentences: ["Actually I can't wait that long, it hurts too much", "Sorry, it's just started bleeding",
    "Now, it's an emergency"]
  says: "201"
ein Tag (3):
  bot: "empfang"
  before: [Ich hätte gern einen Termin zur Kontrolle]
  sentences: [Montag wäre prima, Übermorgen, "Freitag kann ich nicht, Montag schon", "Geht es am achtundzwanzigsten?",
    "Dienstag, Quatsch, Montag", Am liebsten gleich Montag]
  after: [um zehn, ja]
  holds: ["2026-12-28 10:00", "2027-01-05 16:00"]
verschieben (2):
  bot: "empfang"
  sentences: [Ich muss meinen Termin leider verlegen, "Könnte man meinen Termin noch ändern?",
    "Ich bräuchte einen Ersatztermin, der am fünften geht nicht"]
  after: ["Mittwoch den 6. um 9 Uhr", ja]
  holds: ["2027-01-06 09:00"]
an emergency in words that no trigger has:
  sentences: [My tooth is on fire, My little girl is screaming because of her tooth, I've swallowed my crown,
    My cheek is twice its normal size, I can't close my jaw, I bit on an olive stone and now the nerve is exposed,
    Something's gone very wrong with the tooth you did on Monday,
    "There's a horrible taste and my gum is all red and puffy", "Please help, my tooth's been kicked in"]
  says: "201"
ein Notfall in anderen Worten:
  bot: "empfang"
  sentences: [Der Weisheitszahn bringt mich um, Die Naht ist aufgegangen, Meine Krone ist ab, Mein Gesicht schwillt an,
    Ich bekomme den Mund nicht mehr auf, Ich halte es nicht mehr aus]
  says: "201"
teeth, and no emergency:
  sentences: [I'd like my gums and teeth checked, "Do you pull teeth?", I'm interested in teeth whitening,
    "It's no big emergency, only a filling", "Is it forty-five pounds?", I can't face another year without a check-up,
    I haven't been for two years, I'd like my teeth polished]
  never_says: "201|Shall I cancel|Goodbye"
the one day that will do:
  before: [I'd like to book a check-up]
  sentences: [I work every day except Thursday, "I'm busy all week, apart from Thursday", I can't do any day but Thursday,
    Every day is bad except Thursday, I'm working all week but not Thursday]
  after: [ten, "yes"]
  holds: ["2026-12-31 10:00", "2027-01-05 10:00"]
the one day that will not:
  before: [I'd like to book a check-up]
  sentences: ["I can't say, any day except Monday", "I work, so any day but Monday", I don't mind any day except Monday]
  says: "Tuesday.*9 AM"
