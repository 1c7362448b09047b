"""English words: regular expressions between commas, for text as `normalise` leaves it."""

from gateway.dialog.understand.tokens import Act, Marker

_IT = "(?: (?:it|that|this|anything))?"
_DONT = "(?:dont|do not)"
_FREE = "(?:free|available|open)"
_SLOT = "(?:slots?|times?|days?|dates?|spaces?|openings?|thing)"
_RECORD = "(?:appointment|booking|reservation|slot|visit|thing)"
_OBJECT = r"(?:it|that|me|(?:my|the|that|this) \w+)(?: back)?"
UNABLE = (
    "(?:cant|cannot|can not|can no longer|couldnt|unable to|(?:wont|will not|shant) be able to"
    "|(?:not|no longer)(?: going to be| gonna be)? able to|not (?:going to|gonna)|wont|will not"
    "|(?:dont|do not) think (?:i|we)(?: can|ll(?: be able to)?| will be able to))"
)
_ATTEND = (
    r"(?:make (?:it|that)|(?:make|keep|get to|manage)(?= (?:my|our|the) )|(?:be )?(?:attend(?:ing)?|com(?:e|ing))"
    "|be (?:in|there))"
)
IRREGULAR = [
    forms.split()
    for forms in [
        *("bite bitten", "bleed bled", "blow blew blown", "break broke broken", "bring brought", "buy bought"),
        *("catch caught", "come came", "fall fell fallen", "forget forgot forgotten", "freeze froze frozen"),
        *("give gave given", "lose lost", "pay paid", "send sent", "steal stole stolen", "swell swollen"),
        *("take took taken", "tear tore torn", "tooth teeth"),
    ]
]

WORDS = {
    Act.YES: """yes, yeah, yea, yep, yup, aye, (?<!not )(?<!isnt )correct, (?<!not )exactly, absolutely(?! not),
        definitely(?! not), certainly(?! not), of course, affirmative, (?:im )?afraid so, you bet""",
    Act.NO: """no, nope, nah, negative, uh uh, neither(?=\\W*$), not really(?! \\w), of course not, (?:im )?afraid not,
        ^not (?:today|for now|right now|just now|at the moment)(?=\\W*(?:thanks|thank you))""",
    Act.THANKS: """thanks?(?: you)?, cheers, ta, appreciate it,
        (?:youve been|thats|that was) (?:very |so |really |most )?(?:helpful|kind), cant thank you enough""",
    Act.GREETING: """hello(?!\\W*$)(?: there|\\W+hello)?, (?:happy|merry) (?:christmas|new year|easter),
        sorry to (?:bother|trouble|disturb) you, hi(?: there)?, hiya, hey, good (?:morning|afternoon|evening|day),
        ^(?:morning|afternoon)(?: love| dear| there)?(?=\\W+(?:id|im|just|i was|i need|i want|can i|could i)\\b),
        can you hear me,
        (?:is (?:any|some)(?:one|body)|(?<!time )are you(?: still)?) there, how are you, (?:is (?:this|that)|have i
        reached|am i through to) (?:the )?(?!right|correct|ok|all|poss)[a-z]+(?: [a-z]+)?\\W*$""",
    Act.BYE: """(?:good ?)?bye, (?<!and )(?<!to )see you(?: then| later| tomorrow)?, hang up, good night,
        have a (?:good|nice|great|lovely) (?:day|morning|afternoon|evening|weekend|1)""",
    Act.FINISHED: """that(?:s| is| was| will be|ll be| would be) (?:all(?! right| fine| good| correct)|everything)(?:
        for (?:now|today))?, thats it for (?:now|today), ^not at the moment\\W*$,
        nothing(?: else| more)?(?: for now| today)?(?! before| after| earlier| later| in the| on \\w+day),
        (?:dont|do not) need anything else, im (?:(?:all )?done|all set|good), all (?:set|sorted)""",
    Act.NEVER_MIND: "never ?mind, forget (?:about )?(?:it|that), scratch that",
    Act.DONT_KNOW: f"""(?:im |i am )?not sure, {_DONT} know, dunno, no idea, depends,
        (?:havent|not) (?:decided|convinced|certain)""",
    Act.REPEAT: """(?:say|said) (?:that |it )?again, repeat, come again, pardon, 1 more time, once more, ^again,
        (?:what|which|when)(?: day| time| date)? (?:did you(?: just)? say|was (?:that|it))(?: again)?,
        did you say(?: [\\w:]+)+, ^(?:(?:sorry\\W+)?(?:what|when)|sorry|huh|eh|excuse me|hello)\\W*$,
        (?:didnt|did not|couldnt|cant|dont) (?:quite )?(?:hear|catch|understand|get that)""",
    Act.WRONG_NUMBER: "wrong (?:number|person)",
    Act.CANCEL: f"""cancel(?:l?ed|l?ing|lation)?, delete, undo, call it off, (?:stop|scrap)(?= the| that| my), scrap,
        (?:remove|drop|get rid of|withdraw|scratch|give up)(?= it| that| (?:my|the)(?: \\w+)? {_RECORD}),
        take {_OBJECT} (?:out|off)(?: of)?(?: (?:the|your) (?:diary|list|calendar|books?))?,
        (?:have|going) to miss(?= it| my | the ),
        {_DONT} (?:submit|book|send|save|confirm|do (?:it|that)|go ahead){_IT}(?: yet)?,
        (?:{_DONT}|no longer|wont) (?:want|need) (?:it|to book)(?: any ?more)?,
        (?:{_DONT}|no longer|wont) (?:want|need|be needing)(?= my | (?:an|the|that|this) {_RECORD}),
        give {_OBJECT} a miss""",
    Act.KEEP: f"""(?:keep|leave)(?:(?: it| that)(?: as it (?:is|was))?|(?= the | my |\\W*$))(?! my n), no changes?,
        no need to (?:change|cancel){_IT}""",
    Act.WAIT: f"""wait, stop, hold on, hang on, hold it, a moment, not yet, not so fast, bear with me,
        let me (?:just )?(?:think|check|see|look|have a look), {_DONT} hang up""",
    Act.CHANGE: """make (?:it|that), chang(?:e|ing), mov(?:e|ing), switch, swap, reschedul(?:e|ing), push,
        bring(?= it| that), alter, amend, modify, delay(?= it| my | the | that), correction, different, better,
        (?:how|what) about, changed my mind, (?<!any )(?:an)?other(?= day| date| time), mistake,
        be (?:changed|moved|altered), new(?= day| date| time)""",
    Act.ASK_OPTIONS: f"""(?:what|which)(?: other)?(?: {_SLOT}| else)? (?:have you(?: got)?|do you have|can you
        (?:do|offer)|(?:is|are)(?: still)? (?:there|left|{_FREE}))(?: {_FREE}| left)?, whats (?:{_FREE}|left),
        (?:the|your) (?:1st|next|earliest|soonest)(?: {_FREE})? (?:slot|opening|appointment(?=\\W*$| you)),
        the 1st(?= (?:that )?you), the (?:sooner|quicker) the better, (?:suggest|recommend)(?: something| a {_SLOT})?,
        you (?:choose|pick|decide), ^you tell me,
        (?:have you(?: got)?|do you have|is there) (?:any|some)(?:thing| {_SLOT})(?: {_FREE})?,
        (?:(?:1st|next|earliest) )?(?:free|available) {_SLOT}, (?:1st|next) (?:available|free)(?: 1)?,
        availability,
        when (?:can|could) (?:you|i), when are you free, as (?:soon|quick|quickly|fast) as (?:possible|you can|i can),
        asap, a s a p, soonest, earliest, straight away, right away, soon, something else, (?:my|the) options,
        when (?:have you(?: got)?|do you have|is there) (?:space|room|time|a gap),
        the (?:next|nearest|closest) (?:thing|date), 1st (?:chance|opportunity)""",
    Act.PROCEED: """go ahead, go on, go for it, carry on, continue, proceed, please do, do (?:it|that), try again,
        confirm(?:ed)?, (?:book|submit|send) (?:it|that)""",
    Act.REJECT: f"""(?:doesnt|does not|wont|will not|wouldnt|(?<!i )dont|(?:isnt|not) going to|no longer)
        (?:really )?(?:work|suit|fit|do)s?,
        {UNABLE} {_ATTEND}, no good, bad, impossible, wrong, incorrect, (?:is|are) (?:out|off),
        too(?= early| late| soon), difficult, tricky, awkward, terrible, awful, hopeless, inconvenient, a nightmare,
        a problem, out of the question, clash(?:es)?, {_DONT} agree, no use""",
    Act.APPROVE: f"""ok, okay, alright, all right, right, sure, fine, good, great, perfect, lovely, excellent,
        wonderful, brilliant, fantastic, super, grand, ideal, best, possible, correct, works, suits?, will do, terrific,
        awesome, marvell?ous, splendid, smashing, fabulous, fab, amazing, nice, convenient, okey(?: dokey)?, okie dokie,
        righto, bang on, deal, ^it is\\W*$, ^it (?:would|does)\\W*$, ^if you (?:would|could)\\W*$,
        no (?:complaints|objections?|trouble|bother), nothing (?:to change|wrong), isnt a problem, is not a problem,
        (?:look|looking) forward to it, (?:{_DONT}|wouldnt) want to miss it, (?:cant|cannot) wait(?=\\W*$), agreed,
        indeed, that(?:s| is) (?:much )?better, couldnt be better, uh huh, mhm, mm hmm, no problem, not a problem,
        no worries, (?:(?:{_DONT}|cant) see )?why not, i do(?=\\W*$), i am(?=\\W*$), i have(?=\\W*$),
        ill take (?:it|that), got it, cool, thats (?:it|the thing)(?=\\W*$|\\W+(?:yes|thank|cheers)), spot on,
        (?:think|suppose|guess) so, ^please\\W*$, happy(?= with), {_DONT} worry, cant complain,
        wont (?:be late|forget|miss it), why wouldnt (?:it|i)(?: be)?, (?:thats|just) the (?:ticket|job),
        (?:{_DONT}|cant) see (?:a|any) problem, (?:thatll|will) do (?:nicely|me), good stuff, (?:lovely|good) job,
        not (?:too|that|so|half) bad, cant argue, {_DONT} change a thing""",
    Act.ATTEND: r"(?:i|we)(?: can| will|ll|m)(?: still)?(?: be able to| be)? "
    r"(?:make (?:it|that)|be there|(?:write|put|note) (?:it|that) down|(?<=can )do (?:it|that)"
    r"|com(?:e|ing)(?=\W*$| after all| anyway| then))",
    Marker.BUT: "(?<!anything )(?<!any day )(?<!any time )(?<!anytime )(?<!whenever )but, although, though, however",
    Marker.AND: "and",
    Marker.THEREFORE: "(?<=. )(?<!not )(?<!isnt )(?<!is )(?<!its )(?<!im )(?<!or )so(?= \\w)(?! much| very| sorry)",
    Marker.OR: "or, nor",
    Marker.REPAIR: "actually, i meant?, instead, rather, sorry(?=\\W+(?:the )?(?:\\w+day|\\d))",
    Marker.NOT: """not, never, instead of, rather than, other than, except, apart from, without, neither, but,
        nothing(?= before| after| in the| on \\w+day), bar, besides, excluding, avoid, aside from,
        (?:better|easier) than, than(?= (?:on )?\\w+day| the \\d)""",
    Marker.CANNOT: """cant, cannot, can not, couldnt, dont, do not, didnt, doesnt, wont, wouldnt, havent, shouldnt,
        isnt, is not, arent, are not, (?:have|got) no(?! idea| problem), busy, away, unavailable, unable,
        (?:im|i am|were|we are) (?:not(?! going to| gonna| able to)|working|at work|out), (?:have to|i) work,
        on (?:holiday|vacation)""",
    Marker.HEDGE: "maybe, perhaps, possibly, might, if, unless, as long as, only, next, week, month",
    Marker.QUESTION: """how, why, when, where, who, which, whats, whens, what(?! i ), to know, tell me, find out,
        (?<!i )(?:is|was) (?:it|that|there),
        (?:did|do|are|have) you, do i, does (?:it|the), ^(?:is|are)(?= my| the| you), ^does, have i""",
    Marker.PAST: """(?:was|were) (?:in|at|here|there|seen), came, saw,
        (?<!time i )(?<!havent )(?<!not )had(?= an? | my | it | to ), was up, missed, i (?:had to cancel|cancell?ed)""",
    Marker.HAVE: """ive got, (?<!can )(?<!could )(?<!may )i have(?! to), (?:im|i am|its|it is) (?:booked|down|due in),
        (?:its|it is) (?:on|at)""",
    Marker.THAT: "it, that, this(?! morning| afternoon| evening)",
    Marker.MINE: "my, our",
    Marker.OTHER: "other, old, original, existing, previous, already (?:had|have|got), had (?:before|already)",
    Marker.NEW: "the new, just (?:made|booked|arranged|did|done|now)",
    Marker.ANOTHER: "another, 1 more, a 2nd, additional, as well",
    Marker.ANY: f"""any(?: other)? ?(?:day|time)s?, any(?=\\W*$| of | \\w+day| morning| afternoon| will| is),
        (?<!or )anything(?! else), some ?time, all day, no preference, any weekday, whenever, whatevers?, whichever,
        either, {_DONT} (?:really )?(?:mind|care)(?! who), doesnt matter, flexible, im easy, up to you, every day,
        all week, (?:im )?not (?:bothered|fussy|fussed), (?:doesnt make any|makes no) difference""",
    Marker.FIRST: "(?:the )?1st (?:thing|option), the former, the earlier (?:1|thing)",
    Marker.LAST: "(?:the )?last (?:thing|option), the latter, the later (?:1|thing)",
    Marker.SECOND: "(?:the )?2nd (?:thing|option)",
    Marker.DAY_FIELD: "day, date",
    Marker.TIME_FIELD: "time, time of day, hour",
    Marker.AFTER: "after, past, later than, (?:after|once|when) i (?:finish|get off|leave)(?: work)?",
    Marker.BEFORE: "before, earlier than, until, till",
    Marker.FROM: """no earlier than, starting(?: from)?, from(?= \\d[\\d:.]*(?: ?[ap]m| o ?clock)?\\W*$),
        from(?=(?: [\\w:.]+)+ on\\W*$)""",
    Marker.UNTIL: "no later than, by(?= \\d| \\w+day| the \\d)",
    Marker.BETWEEN: "between",
    Marker.OR_LATER: "or (?:later|after), onwards?, at the earliest",
    Marker.OR_EARLIER: "or (?:earlier|before), at the latest",
    Marker.IDIOM: f"""sorry, if (?:possible|you can|thats (?:possible|ok|okay|alright|all right)|i can), thats what i,
        right now, im afraid, {_DONT} suppose, (?<!i )(?:cant|couldnt) (?:you|we|i)(?= \\w), i {_DONT} work,
        (?:im|i am) not (?:working|busy|doing anything)(?: (?:on )?that day| then)?, ideally, preferably,
        (?:told|asked|advised) me(?: on \\w+day| yesterday| last \\w+)?, said (?:on \\w+day|yesterday),
        (?:{_DONT} have|havent got) anything(?: else)? on(?: that day| then)?, after all, any ?more, wondering if,
        any chance, at all, on 2nd thoughts?, early(?= next| in the week), would it be possible, is it possible,
        (?<=. )(?:isnt|doesnt) it(?=\\W*$), ish, if you {_DONT} mind,
        (?:ill|i will) (?:rebook|book|call|ring|phone)(?: again| back| you)* (?:later|another time|some other time),
        not (?:until|till|before)(?= the (?:afternoon|evening))""",
}
FILLER = """a|able|about|ah|all|also|am|an|any|anything|are|around|at|be|bit|book|by|can|come|completely|could
    |do|does|er|erm|for|free|from|get|go|got|guess|have|hmm|hoping|i|id|ill|im|in|is|its|ive|just|lets|like|little|look|looks|lot
    |madam|me|much|need|now|of|off|oh|on|otherwise|please|prefer|probably|put|quite|really|said|say|seems|should|sir
    |so|something|sound|sounds|still|take|thatd|thatll|thats|the|then|there|thing|think|thinking|to|totally|uh|um|us
    |very|want|wanted|was|we|well|what|will|with|work|would|you"""
# A subject or a conjunction; but not of a clause that depends on the one before, as in "I don't think I can".
OPENING = (
    "(?<!think )(?<!that )(?<!if )(?<!when )(?<!what )(?<!can )(?<!could )(?<!may )(?<!do )(?<!did )(?<!as )"
    "(?<!cant )(?<!have )(?<!am )(?<!shall )(?:i|im|ive|id|ill|we|its|thats|lets)"
    "|(?<!i )(?<!when )(?<!how )(?<!what )(?:can|could|may|shall) (?:i|we|you)|because|how about|what about"
)
GOAL = r"\b(?:to|(?<!booked )(?<!down )(?<!in )for) (?:the )?"
DEFINITE = (
    r"\b(?:my|our|the|that|this|his|her)"
    r"(?: next| last| other| old| existing| upcoming| dental| \w+day"
    r"| \w+(?:uary|ber)| march| april| may| ju[nl][ey]| august)? "
)
