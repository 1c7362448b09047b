"""How each language shows that a speaker has more to say: mostly by its function words, which no topic changes.

The patterns are for one sentence in lower case and without punctuation. In them, a line break only separates.
"""

import re
from dataclasses import dataclass, replace

from gateway.config.language import primary

Pattern = re.Pattern[str]


@dataclass(frozen=True)
class Grammar:
    # How the caller's last sentence ends:
    filler: Pattern
    unfinished: Pattern  # in a word that needs another after it
    doubtful: Pattern  # in one that often has another after it
    closed: Pattern  # in one of those, where it does end a sentence
    closing: Pattern  # in a courtesy that hands the turn over
    # All that the caller has said:
    opening: Pattern  # greetings and introductions, with " . " between sentences
    introduction: Pattern  # an opening that has one
    yes_or_no: Pattern
    politeness: Pattern  # around an option
    numerals: tuple[tuple[str, str], ...]  # replacements that let digits be counted
    # The bot's last sentence:
    asks_openly: Pattern  # any other question is answered by yes or no
    asks_for_name: Pattern
    asks_for_digits: Pattern
    asks_for_number: Pattern


def _any(alternatives: str) -> str:
    return "(?:" + re.sub(r"\s*\n\s*", "|", alternatives.strip()) + ")"


def _has(alternatives: str) -> Pattern:
    return re.compile(rf"(?<![a-zà-ÿ']){_any(alternatives)}(?![a-zà-ÿ'])")


def _ends(alternatives: str) -> Pattern:
    return re.compile(rf"(?<![a-zà-ÿ']){_any(alternatives)}$")


def _only(alternatives: str) -> Pattern:
    """One or more of them. A possessive repeat keeps the time linear."""
    return re.compile(rf"(?:{_any(alternatives)}(?![a-zà-ÿ'])(?: \.)? ?)++")


_EN_SUBJECT = "(?:i|you|he|she|it|we|they|that|there)"
_EN_AUXILIARY = "(?:am|is|are|was|were|do|does|did|have|has|had|can|could|will|would|shall|should|may|might|must)"
_EN_NEGATED = "(?:(?:is|are|was|were|do|does|did|have|has|had|could|would|should)n't|can't|cannot|won't)"
_EN_GAP = "(?:what|which|who|where|how|whatever|anything|something|nothing|everything|all|one)"
_EN_NO_NAME = r"(?:a|an|the|not|my|about|it|all|so|very|what)\b"
_EN_DIGIT = r"(?:\d|zero|oh|one|two|three|four|five|six|seven|eight|nine)"

ENGLISH = Grammar(
    filler=_ends("u+h+m*|u+m+|e+r+m*|h+m+|let me (?:see|think|check|look)|let's see|i mean"),
    unfinished=_ends(f"""
        a|an|the|my|your|our|their|its|every|whose|mr|mrs|ms|dr|very
        and|or|but|because|if|whether|although|unless|than|as|plus
        to|of|for|with|at|from|into|onto|between|until|till|during|without|towards?|per|via|regarding
        i|he|she|we|they|(?:i|you|he|she|it|we|they|that|there|what|name|let)'(?:m|s|re|d|ll|ve)
        (?<!\\bit )(?<!\\bi )(?:is|are|was|were)|gonna|wanna
        (?:i|we)(?:'d| would)?(?: just| also| really)? (?:like|need|want|wanted)
        (?<!how ){_EN_AUXILIARY} (?:i|we)|(?:can|could|would|will|do|did) you
    """),
    doubtful=_ends(f"""
        in|on|by|about|after|before|around|under|since|like|his|any|some|another|next|last|new
        so|well|also|just|actually|maybe|when|while|which|where|that is|this is
        {_EN_AUXILIARY}|{_EN_NEGATED}|be|been|(?:my|your|the) name|get|got|need|want|make
        {_EN_AUXILIARY} (?:that|this|it|there)|(?:and|but|if|when|so) (?:you|it|that|then)
    """),
    closed=_ends(f"""
        {_EN_GAP} (?:\\S+ )*?(?:i|you|we|it|this|that|they) (?:\\S+ )*(?:with|for|from|at|about|in|on|like|need|want)
        (?:^|(?:yes|yeah|no|sure|think|course|guess) ){_EN_SUBJECT} (?:{_EN_AUXILIARY}|{_EN_NEGATED})(?<!^it is)
        (?:think|hope|guess|suppose|believe|or) so|as well|very well
        (?:hold|hang|carry|later|(?:^|please )(?:go|come)) on
        (?:log|logged|sign|signed|check|it|them) (?:in|on)|love to
        \\d ?am|(?:do|did|have|had) (?:that|this|it)|(?:option|plan|letter|type) a|(?:so|neither) (?:do|am) i
    """),
    closing=_ends("""
        please|thanks?(?: you)?(?: (?:very|so) much| a lot)?|(?:good)?bye|you too|(?:good|great|nice) (?:day|one)
        ^no|(?:that's|that (?:is|was)|that(?:'ll| will| would) be) (?:all|it|everything)(?: for (?:now|today))?
    """),
    opening=_only(rf"""
        hello|hi|hey|good (?:morning|afternoon|evening)|there|oh|um|uh|well|so|yes|yeah|okay|ok|all right|alright
        (?:my name is|my name's|(?<=. )this is(?! {_EN_NO_NAME}))(?: [^\s.]+){{1,5}}?(?= \.|$| my name)
    """),
    introduction=_has("name|this is"),
    yes_or_no=_only(f"""
        yes|yeah|yep|yup|sure|correct|exactly|absolutely|of course|okay|ok|all right|alright|right|fine|go ahead
        that(?:'s| is) (?:right|correct|fine|all)|no|nope|please|thanks|thank you
        (?<=[a-z] ){_EN_SUBJECT} (?:{_EN_AUXILIARY}|{_EN_NEGATED})
    """),
    politeness=_has("please|thanks|thank you|the|a|an|um|uh"),
    numerals=(
        (rf"\bdouble ({_EN_DIGIT})\b", r"\1 \1"),
        (rf"\btriple ({_EN_DIGIT})\b", r"\1 \1 \1"),
        (rf"\b(?:oh|o)(?=,? {_EN_DIGIT}\b)", "zero"),
        (rf"({_EN_DIGIT},?) (?:oh|o)\b", r"\1 zero"),
        (r"\b(this|that|which|other|another|new|first|second|last|good|no) one\b", r"\1 thing"),
    ),
    asks_openly=_has("""
        what|what's|which|who|who's|when|where|why|how|or|else|anything|help|tell|give|say|spell|repeat|describe
        i (?:have|get|take)|^(?:and )?your
    """),
    asks_for_name=_has("names?|who|address"),
    asks_for_digits=_has("(?:phone|account|card|order|customer|reference|your) number|digits|pin|(?:zip |post ?)?code"),
    asks_for_number=_has("how (?:many|much|old)"),
)

# A separable verb leaves its particle at the end ("ich rufe an"), and articles double as pronouns ("ich nehme das").
GERMAN = Grammar(
    filler=_ends("ä+h+m*|ö+h+m*|e+h+m+|h+m+|mal (?:sehen|schauen|überlegen)|ich meine"),
    unfinished=_ends("""
        und|oder|aber|sondern|weil|dass|ob|wenn|falls|obwohl|sowie|als|beziehungsweise
        dem|des|einem|eines|(?:mein|dein|unser)(?:e[mnrs]?)?|ihre[mnrs]?|seine[mnrs]?|herrn?|doktor
        für|von|vom|zum|zur|im|ins|am|ans|beim|in|bis|seit|gegen|wegen|zwischen|ohne|pro
        (?:ist|sind|war|wäre)(?: (?:der|die|den|ein|eine|einen))|(?:name|nummer|adresse) ist|lautet
        (?:für|von|mit|an|auf|in|um|über|bei|zu|aus|nach) (?:der|die|den|das|ein|eine|einen|einer)
        ich(?: (?:möchte|hätte|würde|wollte|brauche|habe|bin|heisse)(?: gerne?)?)|^ich|es geht um
    """),
    doubtful=_ends("""
        der|die|den|ein|eine|einen|einer|kein|keinen|um|bei|über|unter|nach|zu|mit|also|dann|vielleicht|eigentlich
        ist|sind|halb|viertel|nächste[nr]?|(?:können|könnten|würden|haben) sie(?: mir)?|(?:kann|könnte) ich
    """),
    closed=_ends("bis dann|na dann|(?:ordnung|richtig|alles|gut|möglich|recht) ist|(?:stimme|sage) (?:\\S+ )*zu"),
    closing=_ends("bitte|danke(?: ?schön| sehr)?|dank|tschüss|wiederhören|schönen tag(?: noch)?|^nein|alles|das war's"),
    opening=_only(r"""
        hallo|guten (?:tag|morgen|abend)|grüss gott|moin|servus|also|äh|ähm|ja|okay|ok
        (?:mein name ist|ich heisse|hier (?:ist|spricht))(?: [^\s.]+){1,4}?(?= \.|$)
    """),
    introduction=_has("name|heisse|hier"),
    yes_or_no=_only("""
        ja|jawohl|genau|richtig|korrekt|(?:das )?(?:stimmt|passt)|natürlich|klar|gerne?|okay|ok|in ordnung
        einverstanden|nein|nee|bitte|danke
    """),
    politeness=_has("bitte|danke|gerne?|der|die|das|den|ein|eine|einen|äh|ähm"),
    numerals=((r"\bzwo\b", "zwei"), (r"\b(ein|eine)\b(?! ?(?:und|hundert|tausend))", r"\1n")),
    asks_openly=_has(r"""
        was|wer|wem|wann|wo|wo(?:r?(?:hin|her|um|mit|bei|für))|warum|wie|welche\w?|oder|sonst|etwas
        helfen|sagen|nennen|wiederholen|^(?:und )?ihre?
    """),
    asks_for_name=_has("namen?|heissen|wem|wer|adresse|anschrift"),
    asks_for_digits=_has(r"\w*nummer|ziffern|pin|postleitzahl|\w*code"),
    asks_for_number=_has("wie (?:viele?|alt)"),
)

# In both scripts, since a recogniser may write either.
MANDARIN = Grammar(
    filler=_ends("呃|(?<=[^嗯])嗯|那[个個]那[个個]|就是[说說]|我想想|我看看|我想一下|我看一下"),
    unfinished=_ends("""
        但是|可是|不[过過]|因[为為]|所以|如果|要是|然[后後]|而且|或者|[还還]是|以及|[还還]有|[虽雖]然|另外
        (?<![暖温溫])和|跟|把|被|[从從]|[关關][于於]|[对對][于於]|[给給]|[帮幫]我?|[请請](?<!申[请請])|[请請][问問]
        我[们們]?(?:想要?|要|需要|打算|叫|住在)|(?<![不也都就总總])(?<=.)是|就是|[改换換][成到为為]
    """),
    doubtful=_ends("^我[们們]?|(?<![现現])在|到|[这這那一][个個]|我[们們]?的|第|下[个個]|大概|可能"),
    closed=_ends("^(?:[对對嗯]|是)*是|不是|是不是|(?:收|知|听|聽|找|看|做|得|不)到|不在|是我的|不(?:想要?|需?要)"),
    closing=_ends("[谢謝][谢謝][你您]?|再[见見]|拜拜|[吗嗎呢吧]|[没沒]有?了|不用了|就[这這][些样樣]"),
    opening=_only("""
        喂|[你您]好|[早晚]上好|[上下]午好|那[个個]|嗯|呃|是[这這][样樣]的?
        我(?:叫|姓|的名字[是叫])[一-鿿]{1,3}(?= \\.|$)
    """),
    introduction=_has("我"),
    yes_or_no=_only("""
        不(?:是|[对對]|用|需?要|行|可以)[的了]?|[没沒](?:有|[错錯]|[问問][题題])了?|是的?|[对對]的?|好的?|可以|行|需?要|有
        [确確][认認定]|[谢謝][谢謝]|嗯|啊|吧
    """),
    politeness=_has("^我(?:要|想要|[选選])|[谢謝][谢謝]|吧$"),
    numerals=(  # only their count matters
        ("(?<=[周週期拜]).", "日"),  # a weekday is no number
        ("[一二两兩三四五六七八九]?十[一二三四五六七八九]?", "10"),
        ("[零〇幺一二两兩三四五六七八九]", "1"),
    ),
    asks_openly=_has("什[么麼]|多少|[贵貴]姓|哪|怎|[几幾]|[还還][是有]|其他|[别別]的|呢|告[诉訴]"),
    asks_for_name=_has("名字|姓名|[贵貴]姓|[称稱]呼|哪位|地址"),
    asks_for_digits=_has("[号號][码碼]|[账帳卡单單编編][号號]|手[机機][号號]|密[码碼]|[验驗][证證][码碼]|[邮郵][编編]"),
    asks_for_number=_has("多少|[几幾][个個位]"),
)

_NEVER = re.compile("(?!)")
# For any other language, only the recogniser's punctuation and digits tell.
PUNCTUATION = Grammar(
    **dict.fromkeys(("filler", "unfinished", "doubtful", "closed", "closing", "opening", "introduction"), _NEVER),
    **dict.fromkeys(("yes_or_no", "politeness", "asks_for_name", "asks_for_digits", "asks_for_number"), _NEVER),
    numerals=(),
    asks_openly=re.compile(""),
)

# These five have only the surest cues.
FRENCH = replace(
    PUNCTUATION,
    filler=_ends("h?eu+h*|h+u*m+|voyons"),
    unfinished=_ends("""
        et|ou|mais|car|(?:parce )?que|qui|de|du|des|à|au|aux|pour|avec|chez|dans|sur|vers|entre|le|la|les
        mon|ma|mes|votre|je|j'ai|c'est|je (?:voudrais|veux|suis|m'appelle)|j'aimerais
    """),
    closed=_ends(r"\w+(?:ez|ons|ites) (?:les?|la)"),
    yes_or_no=_only("oui|ouais|non|d'accord|exactement|tout à fait|c'est (?:bien )?ça|bien sûr|merci"),
    asks_openly=_has(
        "que|qu'\\w+|quoi|qui|quel(?:le)?s?|quand|où|comment|combien|pourquoi|ou|autre|aider|dire|répéter"
    ),
)
SPANISH = replace(
    PUNCTUATION,
    filler=_ends("e+h+|e+m+|m+|a ver|o sea"),
    unfinished=_ends("""
        y|o|pero|porque|que|de|del|a|al|para|por|con|sin|en|desde|hasta|entre|el|la|los|las|un|mi|mis|su|sus
        me llamo|quería|quisiera|necesito|nombre es|número es
    """),
    yes_or_no=_only("sí|no|vale|claro|correcto|exacto|de acuerdo|eso es|gracias|por favor"),
    asks_openly=_has("qué|quién|cuál(?:es)?|cuándo|dónde|cómo|cuánt[oa]s?|o|algo|ayudar\\w*|decir\\w*|repetir\\w*"),
)
ITALIAN = replace(
    PUNCTUATION,
    filler=_ends("e+h+m*|m+|vediamo|cioè"),
    unfinished=_ends("""
        e|o|ma|che|di|del|della|a|al|alla|alle|da|dal|per|con|in|tra|fra|il|lo|la|i|gli|le|un|il mio|la mia
        mi chiamo|vorrei|volevo|nome è|numero è
    """),
    yes_or_no=_only("sì|no|certo|esatto|giusto|va bene|d'accordo|grazie|per favore"),
    asks_openly=_has("che|cosa|cos'\\w+|chi|qual[ei]?|quando|dove|come|quant[oaie]|perché|o|altro|dir\\w+|ripetere"),
)
PORTUGUESE = replace(
    PUNCTUATION,
    filler=_ends("ã+h*|h+u*m+|deixa (?:eu )?ver"),
    unfinished=_ends("""
        e|ou|mas|porque|que|de|dos?|das?|a|ao|à|às|para|pra|por|com|sem|em|no|na|entre|o|os|as|o meu|a minha
        me chamo|queria|gostaria|nome é|número é
    """),
    yes_or_no=_only("sim|não|certo|claro|correto|isso(?: mesmo)?|está bem|pode ser|obrigad[oa]|por favor"),
    asks_openly=_has("qu[eê]|quem|qua(?:l|is)|quando|onde|como|quant[oa]s?|ou|mais|ajudar|dizer|repetir"),
)
DUTCH = replace(
    PUNCTUATION,
    filler=_ends("e+u?h+m*|u+h+m*|h+m+|even (?:kijken|denken)"),
    unfinished=_ends("""
        en|of|maar|want|omdat|als|de|mijn|uw|onze|naar|tussen|vanaf|ik|ik (?:wil|wilde|zou|heb|ben|heet)(?: graag)?
        (?:naam|nummer|adres) is|het gaat (?:om|over)
    """),
    closed=_ends("(?:doe|doet u|ga|laat|zeg)(?: \\w+)? maar"),
    yes_or_no=_only("ja|jazeker|nee|(?:dat )?klopt|precies|prima|akkoord|oké|graag|dank (?:u|je)(?: wel)?|bedankt"),
    asks_openly=_has("wat|wie|welke?|wanneer|waar\\w*|hoe\\w*|of|iets|helpen|zeggen|herhalen"),
)

_GRAMMARS = {"en": ENGLISH, "de": GERMAN, "zh": MANDARIN}
_GRAMMARS |= {"fr": FRENCH, "es": SPANISH, "it": ITALIAN, "pt": PORTUGUESE, "nl": DUTCH}


def grammar_of(language: str) -> Grammar:
    return _GRAMMARS.get(primary(language), PUNCTUATION)
