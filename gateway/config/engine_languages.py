"""Which languages each speech engine has, by its maker's own codes."""

import re

from gateway.config.language import code_among, name_of


def _codes(text: str) -> frozenset[str]:
    return frozenset(text.split())


ENGLISH = _codes("en")
WHISPER = _codes("""
    af am ar as az ba be bg bn bo br bs ca cs cy da de el en es et eu fa fi fo fr gl gu ha haw he hi hr ht hu hy id is
    it ja jw ka kk km kn ko la lb ln lo lt lv mg mi mk ml mn mr ms mt my ne nl nn no oc pa pl ps pt ro ru sa sd si sk sl
    sn so sq sr su sv sw ta te tg th tk tl tr tt uk ur uz vi yi yo yue zh
""")
PARAKEET = _codes("bg cs da de el en es et fi fr hr hu it lt lv mt nl pl pt ro ru sk sl sv uk")
FLUX = _codes("de en es fr hi it ja nl pt ru")
# Of its many languages, those that Deepgram takes with a region or a script.
DEEPGRAM_VARIANTS = _codes("""
    de-CH en-AU en-GB en-IN en-NZ en-US es-419 fr-CA nl-BE pt-BR pt-PT zh-CN zh-HK zh-Hans zh-Hant zh-TW no tl
""")
ELEVENLABS_V2 = _codes("ar bg cs da de el en es fi fil fr hi hr id it ja ko ms nl pl pt ro ru sk sv ta tr uk zh")
ELEVENLABS_V2_5 = ELEVENLABS_V2 | _codes("hu no vi")
CARTESIA = _codes("""
    ar bg bn cs da de el en es fi fr gu he hi hr hu id it ja ka kn ko ml mr ms nl no or pa pl pt ro ru sk sv ta te th tl
    tr uk ur vi zh
""")

# By the type and the model's name; the first that fits counts. Any other model is trusted, and its service may refuse.
_KNOWN = (
    ("whisper", r".*\.en", ENGLISH),
    ("whisper", r".*large-v3.*", WHISPER),
    ("whisper", r".*", WHISPER - {"yue"}),
    ("parakeet", r".*-v2", ENGLISH),
    ("parakeet", r".*", PARAKEET),
    ("deepgram", r"flux-general-en|nova-\d-(phonecall|meeting|finance|conversationalai|voicemail|video)", ENGLISH),
    ("deepgram", r"flux-general-multi", FLUX),
    ("elevenlabs", r"eleven_(flash|turbo)_v2", ENGLISH),
    ("elevenlabs", r"eleven_(flash|turbo)_v2_5", ELEVENLABS_V2_5),
    ("elevenlabs", r"eleven_multilingual_v2", ELEVENLABS_V2),
    ("cartesia", r"sonic-3(\.5)?(-.*)?", CARTESIA),
)


def check_language(key: str, kind: str, model: str | None, language: str) -> None:
    """Raises ValueError if the engine under that key of a bot is known not to have the language."""
    known = next((codes for each, name, codes in _KNOWN if each == kind and re.fullmatch(name, model or "")), None)
    if known and not code_among(language, known):
        engine = f"`{key}: {kind}`" + (f" with the model {model}" if model else "")
        choice = f"it has only {', '.join(sorted(known))}" if len(known) < 50 else f"choose another `{key}`"
        advice = "use `asr: whisper`" if kind == "parakeet" and code_among(language, WHISPER) else choice
        raise ValueError(f"{engine} does not know {name_of(language)} (`language: {language}`); {advice}")
