"""The gateway's settings, and how they are read from a file."""

from gateway.config.actions import ActionSettings, Query, Webhook
from gateway.config.flow import FlowDialog
from gateway.config.language import Language
from gateway.config.llm import LlmDialog
from gateway.config.loader import load
from gateway.config.network import Http, Sip
from gateway.config.plugin import Plugin
from gateway.config.problems import ConfigError
from gateway.config.schema import (
    BargeIn,
    Bot,
    Config,
    Log,
    ParakeetAsr,
    ParrotDialog,
    PipelineBackend,
    PiperTts,
    Prompt,
    StreamBackend,
    Turns,
    WhisperAsr,
)

__all__ = [
    "ActionSettings",
    "BargeIn",
    "Bot",
    "Config",
    "ConfigError",
    "FlowDialog",
    "Http",
    "Language",
    "LlmDialog",
    "Log",
    "ParakeetAsr",
    "ParrotDialog",
    "PipelineBackend",
    "PiperTts",
    "Plugin",
    "Prompt",
    "Query",
    "Sip",
    "StreamBackend",
    "Turns",
    "Webhook",
    "WhisperAsr",
    "load",
]
