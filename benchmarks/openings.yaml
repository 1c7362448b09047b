# What is heard when a call is answered, for answering_machines.py. Model-written and model-labelled. A bar is a pause.

# The rules were made to fit these.
tuning:
  people:
    a few words:
      - Hello?
      - Yes?
      - Hi.
      - Yeah, hello?
      - Hello, who's this?
      - Miller.
      - Good morning.
      - This is Sam.
      - Hello? | Hello?
      - Yes, Anna speaking.
      - Hello? | Is anybody there?
      - Hi, this is Priya.
    a business:
      - Good morning, Harper and Sons, Julia speaking, how can I help you?
      - Thank you for calling Lakeside Motors, this is Tom. | What can I do for you?
      - You've reached the front desk, this is Maria.
      - Green Street Pharmacy, good afternoon.
      - Doctor Patel's office. | He's not available right now, can I take a message?
      - Northfield Primary School, main office, Mrs Okafor here, good morning to you.
    talkative:
      - Hello, sorry, I'm driving at the moment, so it's a bit loud in here, go ahead.
      - Hang on a second. | Kids, turn that down, I'm on the phone. | Sorry, hello?
      - Hi, I saw that I had a missed call from this number earlier today.
      - Hello, my husband isn't home, if it's him you want.
      - Yes, hello, I was just about to ring you, it's about the appointment on Friday, isn't it?
    silent:
      - ""
  mailboxes:
    personal:
      - Hi, this is Anna. | I can't come to the phone right now. | Leave a message and I'll call you back.
      - Hey, it's Mike. | You know what to do.
      - You've reached the Johnsons. | We're not home at the moment. | Please leave your name and number.
      - Hello? | Just kidding, I'm not here. | Say something after the beep.
      - Sorry I missed you. | Tell me what it's about, and I'll be in touch.
      - This is Karen Lee. | I'm travelling until the ninth of May. | For anything urgent, send me an email.
    a carrier's:
      - The person you are calling is not available. | At the tone, please record your message.
      - Your call has been forwarded to an automated voice messaging system. | Five five five, zero one four two, is not available. | At the tone, please record your message.
      - Welcome to the voicemail service. | Please speak after the tone.
      - The mailbox is full and cannot accept any messages at this time. | Goodbye.
    a business's:
      - Thank you for calling Harper and Sons. | Our office is now closed. | We open again at nine on Monday.
      - Hello, and welcome to Lakeside Motors. | All of our team are busy with other customers. | Tell us how to reach you, and we will get back to you.
    only a beep:
      - ""

# No rule may be changed for these. Whoever does so moves them up, and writes new ones.
held_out:
  people:
    a few words:
      - Hiya.
      - Yep?
      - Morning.
      - Good evening?
      - Hello there.
      - Uh, hello?
      - Kowalski.
      - Dave here.
      - Yes, what is it?
      - Hey, what's up?
      - This is she.
      - Go ahead.
      - Talk to me.
      - Nguyen residence.
      - Hello, Margaret Doyle.
      - Four six two, nine one eight.
      - Oh, hi.
      - Mum, is that you?
      - Yeah? | Who's there?
      - Hello? | I can't hear anything.
      - Hi. | Hello? | Hello?
      - Good afternoon. | Yes?
      - Sorry, one moment. | Yes, hello.
      - It's Omar.
      - Alright?
      - Hello, Ben's phone.
      - Yes, this is Mister Adeyemi.
      - Hey you.
      - Hello, can you hear me?
      - Evening, who am I talking to?
    a business:
      - Bellini's Pizza, pick up or delivery?
      - Accounts, Fiona here.
      - Oakwood Veterinary Surgery, good morning, you're through to Claire.
      - Thanks for calling Summit Insurance, my name is Raj, may I have your policy number?
      - Reception. | How may I direct your call?
      - Good evening, the Station Hotel, Lucas at the front desk.
      - Parts department.
      - Miller and Cole Solicitors, could you hold for one moment please?
      - Hello, Sunrise Care Home, this is the nurses' station.
      - You've reached Tony's Garage, Tony speaking.
      - Ms Carter's office, she's in a meeting. | Is there something I can do?
      - Thank you for calling the city library. | This is Helen.
      - Good morning and welcome to Brightway Travel, you're talking to Sophie, where would you like to go today?
      - Taxi. | Where from?
      - Ward seven, staff nurse Brennan.
      - Hello, IT help desk, what seems to be the problem?
      - Corner Bakery. | We're just closing, so be quick.
      - Riverbank Dental, this is Amy, are you an existing patient?
      - Thanks for calling Hill Farm, the boss is out of the office, but I'm his son.
      - Warehouse, Pete. | You'll have to speak up.
    talkative:
      - Hello, if this is about the car insurance again, I've already told you no.
      - Hi, sorry, I'm on the train, so I might lose you in a minute.
      - Yes, hello, sorry it took me so long, I was out in the garden.
      - Hello? | Wait, let me put you on speaker. | Right, there we go.
      - Hi, I can't really talk right now, can I call you back?
      - Hello, this is Daniel's mother, he's left his phone at home again.
      - Oh good, I've been waiting all morning for somebody to ring about the boiler.
      - No, put it on the table, love. | Sorry. | Hello?
      - Hello, I don't recognise this number, who are you trying to reach?
      - Hi, you just rang and I didn't get there in time.
      - Good morning, this is Edith Palmer, you'll have to talk slowly, dear, my hearing isn't what it was.
      - Yeah, hi, I'm at work, is it urgent?
      - Hello, she's not here at the moment, she's gone to the shops.
      - Hey, I'm nearly there, I'm just looking for somewhere to park.
      - Hello, is that the surgery? | I left a message for you yesterday.
      - Hi, just a sec, the dog's going mad. | Quiet! | Okay, go on.
      - Hello, look, I've had five of these calls today and I'm getting really tired of it, so whatever you're selling, please take me off your list and don't ring here again.
      - Hi, this is Jo, I'm not at home, I'm on the mobile.
      - Yes, hello, Mister Singh is asleep, I'm his carer.
      - Hello. | Sorry, I had my mouth full. | Who did you want?
    call screening:
      - Hi, the person you're calling is using a screening service. | Go ahead and say your name, and why you're calling.
      - Please say who you are and what it's about, and I'll try to connect you.
    silent: ["", "", ""]
  mailboxes:
    personal:
      - Hi, you've got Chris. | Do your thing at the beep.
      - This is Laura, sorry I can't pick up. | Drop me a text instead.
      - Hello, you're through to Martin and Sue. | There's nobody in just now, so leave us a message.
      - Yo, it's Jay. | I'm busy. | Hit me back later.
      - Hi, it's Nina, I'm either on another call or away from my phone, so tell me who you are and I'll ring you back.
      - Sorry, we can't get to the phone. | Speak after the long tone.
      - Peter Walsh.
      - Hi, this is Grace. | Leave a message. | Bye!
      - Hello. | You have reached five five five, zero one nine nine. | No one is available to take your call.
      - Hey, I never listen to these, so just send me a text. | Thanks.
      - Hello? | Hello? | I can't hear you. | Ha, got you, it's my voicemail.
      - This is the phone of Ahmed Karim. | Kindly state your name and number, and I shall return your call.
      - Hi there, sorry to have missed you. | I'll call as soon as I can. | Have a lovely day.
      - We're out walking the dog. | You know the drill.
      - Hi, Mummy and Daddy are busy right now, please say your name.
      - It's Tess. | Not here. | Try me later.
      - Hello, this is Doctor Evans. | I'm on leave until the third of March, and won't be checking messages.
      - Hi, thanks for ringing. | I'm probably driving. | Let me know what you need.
      - You've called Rob. | I'm unable to answer at present. | Please leave a short message after the beep.
      - Good day, this is the Fraser household. | We are not able to take your call. | Please try again this evening.
      - Hey, this is Kim, leave it at the beep.
      - Hi, I've got a new number. | It's oh seven seven double oh, nine hundred, four one two.
      - Sorry, I'm screening my calls. | Say who it is and I might pick up.
      - Hello, Alan speaking. | I'm afraid I'm not in. | Please leave a message.
      - Hi, it's Bea, I'm at school until four, so leave your name and I'll get back to you.
      - Greetings, you have found my answering machine. | It is far more patient than I am.
      - Hi. | Can't talk. | Message, please.
      - This is Victor. | If it's about the flat, it's already gone. | Otherwise, go ahead.
      - Hello, you've reached Mei, I'm sorry I missed your call, please leave a detailed message and have a great day.
      - Hey guys, my phone's broken, so email me.
    a carrier's:
      - The number you have dialled is switched off. | Please try again later.
      - Sorry, the person you called is on the phone. | Please leave a message after the tone.
      - Welcome to the messaging service. | I'm sorry, but the person you've called can't take your call.
      - The wireless customer you are calling is not available. | Please try your call again later.
      - Susan Park | is not available. | Record your message at the tone. | When you are finished, hang up, or press pound for more options.
      - You have reached the voice mailbox of | five five five, zero one seven three.
      - The person at extension | two zero four | is unavailable. | Please leave your message after the tone.
      - This mailbox has not been set up yet. | Goodbye.
      - Please leave your message for | Greg Olsen.
      - Your call cannot be taken at the moment. | So please leave your message after the tone.
      - It has not been possible to connect your call. | Please try again later.
      - We're sorry, the number you have reached is not in service. | Please check the number and dial again.
      - The subscriber is out of the coverage area.
      - Nobody is available to take your call. | To leave a callback number, press five.
      - The user is busy. | Start recording after the signal, and press hash to finish.
      - This is the voicemail service for | oh seven seven double oh, nine hundred, one two three.
      - Hello, no one is available to take your call. | Please leave a message after the tone.
      - I'm sorry, there is no room for new messages. | Please call again another time.
      - Your call has been forwarded to voicemail. | The person you're trying to reach is not available.
      - The party you are trying to reach does not accept calls at this time.
      - Memory full. | Enter the remote access code.
      - Please record your message. | When you have finished, you may hang up.
    a business's:
      - Thank you for calling Oakwood Veterinary Surgery. | We're open Monday to Friday, from eight until six. | In an emergency, please ring our night line.
      - You've reached the desk of Paula Reyes in accounts. | I'm away from my desk or on the other line.
      - Hello, this is Tony's Garage. | We've all got our hands in an engine, so leave your number.
      - Welcome to Summit Insurance. | For claims, press one. | For renewals, press two. | For anything else, stay on the line.
      - The practice is closed for staff training, and will reopen at two o'clock.
      - Hi, you've reached Baker Plumbing, we're out on a job, but your call matters to us, so tell us where you are and what's leaking.
      - Thanks for calling Bellini's. | We're closed on Mondays. | You can book a table on our website.
      - This is the absence line of Northgate School. | Please give your child's name, their class, and the reason for the absence.
      - All of our agents are currently helping other callers. | Please leave your details, and someone will be in touch.
      - Hello, this is Sam Ito at Delta Design. | Today is Tuesday, and I'm in meetings all day. | I'll return calls tomorrow.
      - Happy holidays from all of us at Hill Farm. | We're back on the fourth of January.
      - You have reached us outside our normal working hours. | Please call back between nine and five.
      - Good morning, Miller and Cole. | Unfortunately all our lines are engaged. | Do leave a message.
      - If this is a medical emergency, hang up and dial nine one one. | Otherwise, please tell us your name and date of birth.
      - Thank you for calling the city library. | If you know your party's extension, you may dial it at any time.
      - Hi, this is Jen at the salon. | I'm with a client. | Text me for an appointment.
      - Sunrise Lettings has moved. | Our new number is on our website.
      - This is the night desk of the Station Hotel. | The porter is on his rounds, and will ring your room shortly.
      - Welcome to Brightway Travel. | Calls may be recorded. | Sorry, there's nobody free right now, so please leave a message and tell us how we can help.
      - You've reached technical support after hours. | Describe the fault, and the engineer on call will be paged.
    only a beep: ["", "", ""]
