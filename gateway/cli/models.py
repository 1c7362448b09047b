"""`gateway models`"""

import typer

from gateway.cli.options import ConfigOption
from gateway.config import PiperTts, load
from gateway.config.hosted import HostedTts
from gateway.config.language import code_among
from gateway.link import WebClient
from gateway.logs import logging_to_stderr
from gateway.server.bots import ReadyBot
from gateway.speech import CALLER_VOICE, LocalSpeech
from gateway.speech.models import DEFAULT_VOICE

models = typer.Typer(no_args_is_help=True, help="Manage the speech models.")


@models.command()
def pull(config: ConfigOption = None) -> None:
    """Fetch every model that the bots and the test caller need, so that they also work offline."""
    speech = LocalSpeech()
    for bot in load(config).bots.values():
        has_voice = code_among(bot.language, DEFAULT_VOICE)
        if ReadyBot(bot, speech, WebClient()).synthesizes and isinstance(bot.tts, HostedTts) and has_voice:
            speech.synthesizer(PiperTts(), bot.language)  # it stands in if the hosted voice is down at a start
    speech.synthesizer(PiperTts(voice=CALLER_VOICE), "en")
    with logging_to_stderr("warning"):
        speech.pull()
    typer.echo("All models are cached.")
