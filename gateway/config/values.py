"""The kinds of value that settings take: how each is read, checked and shown."""

import os
import re
from contextlib import suppress
from difflib import get_close_matches
from functools import lru_cache
from ipaddress import IPv6Address, ip_address, ip_network
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, available_timezones

from pydantic import (
    AfterValidator,
    BeforeValidator,
    IPvAnyNetwork,
    PlainSerializer,
    PlainValidator,
    SecretStr,
    SerializationInfo,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    WrapValidator,
)

from gateway.audio.wav import read_wav
from gateway.config.environment import FromEnvironment
from gateway.errors import GatewayError
from gateway.net import Address

MASK = "**********"


def _address(value: object) -> Address:
    if isinstance(value, Address):
        return value
    found = re.fullmatch(r"(?:\[([\w.%]*:[\w.%:]+)\]|([\w.-]+)):([0-9]{1,5})", str(value).strip())
    if not found or int(found[3]) > 65535:
        raise ValueError('must be host:port with a port up to 65535, such as 127.0.0.1:5060 or "[::1]:5060"')
    return Address(found[1] or found[2], int(found[3]))


def _host(text: str) -> str:
    with suppress(ValueError):
        return str(ip_address(text.strip("[]")))
    if not re.fullmatch(r"[\w.-]+", text, re.ASCII):
        raise ValueError("must be an IP address or a host name, without a port")
    return text


def _port_range(value: object) -> range:
    if isinstance(value, range):
        return value
    found = re.fullmatch(r"([0-9]{1,5}) *- *([0-9]{1,5})", str(value).strip())
    if not found or not 1024 <= int(found[1]) < int(found[2]) <= 65535:
        raise ValueError("must be the first and the last port, from 1024 to 65535, such as 10000-10999")
    return range(int(found[1]), int(found[2]) + 1)


def _sip_server(text: str) -> str:
    uri = text if re.match(r"sips?:", text) else f"sip:{text}"
    found = re.fullmatch(r"sips?:(?:\[[0-9a-fA-F:.]+\]|[\w.-]+)(?::([0-9]{1,5}))?((?:;[\w.=-]+)*)", uri, re.ASCII)
    if not found or not 0 < int(found[1] or 1) <= 65535:
        raise ValueError("must be a SIP URI without a user, such as sip:pbx.example:5061;transport=tls")
    if "[" in uri:
        IPv6Address(uri[uri.index("[") + 1 : uri.index("]")])  # raises ValueError
    if re.search(r"(?i);transport=(?!(udp|tcp|tls)(;|$))", found[2]):
        raise ValueError("must have the transport udp, tcp or tls")
    return uri


def _network(value: object) -> object:
    try:
        return ip_network(str(value).strip())
    except ValueError:
        raise ValueError("must be an IP address, or a network without host bits such as 192.0.2.0/24") from None


def _located(value: object, info: ValidationInfo) -> Path:
    """The context of a validation is the folder that paths are relative to."""
    if not isinstance(value, str | Path) or not str(value).strip() or "\0" in str(value):
        raise ValueError("must be a path")
    try:
        return Path(info.context or "", Path(value).expanduser())
    except RuntimeError:
        raise ValueError("starts with ~, but there is no such home folder") from None


def _portable(value: Path | str, info: SerializationInfo) -> str:
    """Relative again, if the dump is given the folder as its context."""
    inside = info.context and Path(value).is_relative_to(info.context)
    return str(Path(value).relative_to(str(info.context)) if inside else value)


def _existing(path: Path) -> Path:
    try:
        path.open("rb").close()
    except OSError as error:
        raise ValueError(f"{path} cannot be read: {error.strerror}") from None
    return path


def _playable(path: Path) -> Path:
    try:
        found = path.stat() if os.path.isfile(path) else None  # noqa: PTH113 - this one never raises
        _read_once(path, found and (found.st_ctime_ns, found.st_size))
    except GatewayError as error:
        raise ValueError(str(error)) from None
    return path


@lru_cache(1024)
def _read_once(path: Path, _revision: object) -> None:
    """Under `defaults`, every bot names the same file."""
    read_wav(path)


def _name_or_path(value: str, info: ValidationInfo) -> str:
    if info.context is None:
        return value
    path = _located(value, info)
    if path.exists():
        return str(path)
    if value.startswith((".", "/", "~")) or value.endswith(".onnx"):
        raise ValueError(f"{path} does not exist")
    return value


def _time_zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        zones = sorted(available_timezones())
        spellings = {spelling.lower(): zone for zone in zones for spelling in (zone, zone.rpartition("/")[2])}
        near = "".join(
            f"; did you mean `{spellings[match]}`?" for match in get_close_matches(name.lower(), spellings, 1, 0.8)
        )
        raise ValueError(f"must be an IANA time zone, such as America/New_York{near}") from None
    return name


def _keep_origin(value: object, validate: ValidatorFunctionWrapHandler) -> object:
    return value if isinstance(value, FromEnvironment) else validate(value)


def _websocket_url(value: object, validate: ValidatorFunctionWrapHandler) -> SecretStr:
    url: SecretStr = SecretStr(value) if isinstance(value, FromEnvironment) else validate(value)
    text = url.get_secret_value()
    try:
        parts = urlsplit(text)
        # An @ after the host means that a / ? or # cut a password short, and the rest would be logged.
        valid = parts.scheme in ("ws", "wss") and parts.hostname and parts.port != 0 and "@" not in parts.path
    except ValueError:
        valid = False
    if not valid or re.search(r"\s", text):
        raise ValueError("must be a ws:// or wss:// address, such as ws://127.0.0.1:8765/")
    return url


def public_url(url: SecretStr) -> str:
    parts = urlsplit(url.get_secret_value())
    secret_path = isinstance(url.get_secret_value(), FromEnvironment) and parts.path.strip("/")
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{'/' + MASK if secret_path else parts.path}"


def _header_name(name: str) -> str:
    if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII):
        raise ValueError("is not a valid name for an HTTP header")
    return name


def _header_value(value: SecretStr) -> SecretStr:
    if re.search(r"[\r\n]", value.get_secret_value()):
        raise ValueError("must not contain a line break")
    return value


def _printable(text: str) -> str:
    if not text or not text.isprintable():
        raise ValueError("must be one line of text")
    return text


def _password(value: SecretStr) -> SecretStr:
    if not value.get_secret_value():
        raise ValueError("must not be empty")
    return value


def _token(value: SecretStr) -> SecretStr:
    if not re.fullmatch(r"[!-~]+", value.get_secret_value()):
        raise ValueError("must be ASCII without spaces, and not empty; `openssl rand -hex 24` makes one")
    return value


def _masked(value: str) -> str:
    return MASK if isinstance(value, FromEnvironment) else value


MayBeBlank = BeforeValidator(lambda value: {} if value is None else value)
MayBeOne = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
HostPort = Annotated[Address, PlainValidator(_address), PlainSerializer(str)]
Host = Annotated[str, AfterValidator(_host)]
PortRange = Annotated[range, PlainValidator(_port_range), PlainSerializer(lambda ports: f"{ports[0]}-{ports[-1]}")]
SipServer = Annotated[str, AfterValidator(_sip_server)]
Networks = Annotated[tuple[Annotated[IPvAnyNetwork, BeforeValidator(_network)], ...], MayBeOne]
Location = Annotated[Path, BeforeValidator(_located), PlainSerializer(_portable, when_used="json")]
File = Annotated[Location, AfterValidator(_existing)]
WavFile = Annotated[Location, AfterValidator(_playable)]
NameOrPath = Annotated[str, AfterValidator(_name_or_path), PlainSerializer(_portable, when_used="json")]
TimeZone = Annotated[str, AfterValidator(_time_zone)]
WebSocketUrl = Annotated[SecretStr, WrapValidator(_websocket_url), PlainSerializer(public_url, when_used="json")]
HeaderName = Annotated[str, AfterValidator(_header_name)]
HeaderValue = Annotated[SecretStr, AfterValidator(_header_value)]
Printable = Annotated[str, AfterValidator(_printable)]
Password = Annotated[SecretStr, AfterValidator(_password)]
Token = Annotated[SecretStr, AfterValidator(_token)]
Parameter = Annotated[str, WrapValidator(_keep_origin), PlainSerializer(_masked, when_used="json")]
