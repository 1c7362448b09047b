"""German words: regular expressions between commas, for text as `normalise` leaves it (ß is ss)."""

from gateway.dialog.understand.tokens import Act, Marker

_SEND = "(?:ab)?(?:schicken|senden|buchen|speichern|eintragen|bestätigen|übermitteln)"
_LITTLE = "(?: (?:das|es|bitte|mir|doch|noch|lieber|leider|gar|so|da|ich|denn))*"

WORDS = {
    Act.YES: """ja, ^doch(?=\\W*$|\\W+das), jawohl, jo, jep, jup, genau, (?<!nicht )korrekt, natürlich(?! nicht),
        selbstverständlich, auf jeden fall""",
    Act.NO: "nein, nee?, nö, auf keinen fall, keinesfalls, weder noch",
    Act.THANKS: "danke(?: ?schön| sehr)?, (?:vielen|besten|herzlichen) dank",
    Act.GREETING: """guten (?:morgen|tag|abend), hallo(?!\\W*$), grüss gott, grüezi, moin, servus, hören sie mich,
        (?:ist (?:da|dort)|bin ich (?:da |hier )?(?:richtig )?(?:bei|in))(?: [a-zäöü]+)+(?=\\W*$)""",
    Act.BYE: """tschüss?, ciao, (?:auf )?wieder(?:hören|sehen), bis (?:dann|bald|morgen),
        schöne[ns] (?:tag|abend|wochenende)""",
    Act.FINISHED: """das (?:wars|wärs|war es|wäre es), das (?:ist|war|wäre) alles,
        (?:sonst |weiter )?nichts(?: mehr| weiter)?""",
    Act.NEVER_MIND: "vergessen sie (?:es|das), vergiss es, (?:schon|hat sich) erledigt, schon gut",
    Act.DONT_KNOW: "weiss(?: ich| es)?(?: noch)? nicht, nicht sicher, keine ahnung, jein, na ?ja",
    Act.REPEAT: """wie bitte, wiederholen?, noch ?(?:ein)?mal, was haben sie gesagt,
        ^(?:was|bitte|hä|hallo|entschuldigung)\\W*$, nicht (?:verstanden|gehört)""",
    Act.WRONG_NUMBER: "falsch verbunden, verwählt, falsche nummer",
    Act.CANCEL: f"""stornier(?:en|e|ung)?, ab(?:zu)?sagen, absage, abbrechen, löschen?, streichen, rückgängig,
        sagen?(?=(?: (?!nicht)[\\w.]+)+ ab\\W*$), (?:noch )?nichts? {_SEND},
        (?:schicken?|senden?|buchen?|speichern)(?: sie)?{_LITTLE} nichts?(?: ab)?, keinen termin""",
    Act.KEEP: """(?:so )?lassen(?: sie| wir)?(?: es| das)?(?: so| dabei)?, bleibt(?: so| dabei)?, (?:bei)?behalten,
        keine änderung, nichts (?:stornieren|absagen|ändern|löschen)""",
    Act.WAIT: """warte(?:n sie)?, warten, moment, augenblick, sekunde, stopp?, ^halt, halt(?=\\W*$), noch nicht,
        nicht so schnell, nicht auflegen, legen sie nicht auf""",
    Act.CHANGE: """besser, ändern?, verschieben?, verlegen?, umbuchen, andere[nrs]?(?= tag| uhrzeit| zeit| datum),
        anders, wie wäre? es mit, wie wärs mit, machen? (?:sie|wir), korrektur""",
    Act.ASK_OPTIONS: f"""(?:was|wann|welche \\w+) (?:haben|hätten) sie{_LITTLE}(?: etwas| was)?(?: frei)?,
        (?:was|wann) (?:ist|wäre){_LITTLE}(?: etwas| was)? frei, (?:haben|hätten) sie{_LITTLE} (?:etwas|was)(?: frei)?,
        (?:nächste|1\\.)[nr]? ?(?:freie|mögliche)[nr]?, (?:nächst|frühest|bald|schnellst)möglich\\w*,
        so (?:bald|schnell|früh) (?:wie möglich|es geht), möglichst (?:bald|schnell), bald, zeitnah""",
    Act.PROCEED: f"""weiter(?:machen)?, machen (?:sie|wir) (?:das|es|so), buchen sie (?:das|es),
        (?:ab)(?:schicken|senden), bitte {_SEND}, bestätigt, (?:noch ?mal|noch einmal) versuchen,
        versuchen sie es (?:noch ?mal|noch einmal)""",
    Act.REJECT: f"""(?:geht|passt|klappt|stimmt){_LITTLE} nicht, schlecht, ungünstig, unmöglich, falsch,
        zu(?= früh| spät)""",
    Act.APPROVE: """ok, okay, gut, richtig, korrekt, stimmt, passt, geht, klappt, gerne?(?=\\W*$|\\W\\W), klar, sicher,
        prima, super, perfekt, wunderbar, möglich, mhm, in ordnung, einverstanden, kein problem, keine ursache,
        warum nicht, meinetwegen, von mir aus""",
    Marker.BUT: "aber, allerdings, jedoch, obwohl, sondern",
    Marker.AND: "und, noch(?= \\w+tag| mittwoch)",
    Marker.OR: "oder",
    Marker.REPAIR: "lieber, stattdessen, (?<=.)doch, ich meinte?, eher",
    Marker.NOT: "(?:an)?statt, anstelle, ausser, ohne, weder, (?<!lieber )als, nicht(?= vor | nach | später| früher)",
    Marker.CANNOT: """nicht, nie, kein(?:e[nr]?)?, keine zeit, verhindert, unterwegs, im urlaub, arbeiten?,
        beschäftigt""",
    Marker.HEDGE: "vielleicht, eventuell, wenn, falls, nächste[nrs]?, woche, monat, nur",
    Marker.QUESTION: "wie, was, wann, wo, warum, wer, welche[nrs]?, gibt es, ^(?:haben|sind|nehmen) sie, ist das",
    Marker.PAST: "war, waren, hatte",
    Marker.HAVE: "ich habe?, habe? ich, (?:der|er) ist",
    Marker.THAT: "ihn, diesen(?= termin), das, es",
    Marker.MINE: "mein(?:e[mnr]?)?, unser(?:e[mnr]?)?",
    Marker.OTHER: "andere[nrs]?, alten?, bisherigen?, ursprünglichen?",
    Marker.ANOTHER: "noch einen?, weitere[nrs]?, zusätzlich(?:e[nrs]?)?, einen 2\\.",
    Marker.ANY: "egal(?: wann| welcher tag)?, irgendwann, jederzeit, jede[nr] tag, immer, flexibel, wann sie wollen",
    Marker.FIRST: "(?:das|die) 1\\., ersteres",
    Marker.LAST: "(?:das|die) letzte, letzteres",
    Marker.SECOND: "(?:das|die) 2\\.",
    Marker.DAY_FIELD: "tag, datum",
    Marker.TIME_FIELD: "uhrzeit, tageszeit, zeit",
    Marker.AFTER: "nach, später als",
    Marker.BEFORE: "vor, früher als",
    Marker.FROM: "ab(?= \\w), frühestens",
    Marker.UNTIL: "bis, spätestens",
    Marker.BETWEEN: "zwischen",
    Marker.OR_LATER: "oder später",
    Marker.OR_EARLIER: "oder früher",
    Marker.IDIOM: "entschuldigung, tut mir leid, wenn (?:möglich|es geht), am (?:liebsten|besten), geht es(?! nicht)",
}
FILLER = """ab|ach|alles|also|am|an|auch|auf|bei|bin|bisschen|bitte|brauche|bräuchte|buchen|da|dann|daraus|dem|den
    |denn|der|die|eine|einen|erst|etwas|für|ganz|gerne?|gesagt|ginge|habe|haben|hm|hätte|ich|im|in|ist|kann|klingt
    |kommen|können|könnte|leider|machen|mal|mich|mir|mit|muss|möchte|nehme|nehmen|noch|oh|schon|sehr|sie|so|um|uns
    |vom|von|will|wir|wäre|würde|zu|zum|zur|äh|ähm"""
OPENING = "ich (?:möchte|will|brauche|bräuchte|habe|hätte|kann|muss|bin|würde|wollte)|weil|können (?:sie|wir)"
GOAL = r"\b(?:auf|für) (?:den )?"
DEFINITE = r"\b(?:mein|unser|dies|de)e?[mnrs]?(?: \w+)? \w*"
