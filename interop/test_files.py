"""The shipped files for programs that cannot run here, checked as far as they can be."""

import os
import re
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from ruamel.yaml import YAML

from gateway.config import load
from interop.support import DEPLOY, INSTALLED, ROOT, need


def compose_config(*options, **variables):
    program = need(shutil.which("docker-compose") or shutil.which(INSTALLED / "compose/bin/docker-compose"), "Compose")
    environment = {"PATH": os.environ["PATH"]} | variables
    line = [program, "--env-file", os.devnull, *options, "config"]
    return subprocess.run(line, cwd=ROOT, env=environment, capture_output=True, text=True, check=False)


def test_the_compose_file_is_valid():
    result = compose_config(PHONE_PASSWORD="for-these-tests-only")
    assert result.returncode == 0, result.stderr
    services = YAML(typ="safe").load(result.stdout)["services"]
    assert set(services) == {"gateway", "booking", "asterisk"}
    assert services["asterisk"]["environment"]["PBX_BIND"] == "127.0.0.1"


def test_the_kamailio_profile_runs_the_gateways_that_kamailio_lists_and_lets_them_drain(monkeypatch):
    result = compose_config("--profile", "kamailio", PHONE_PASSWORD="for-these-tests-only", TRUNK_PORT="5090")
    assert result.returncode == 0, result.stderr
    services = YAML(typ="safe").load(result.stdout)["services"]
    assert set(services) == {"gateway", "gateway-1", "kamailio", "booking", "asterisk"}
    assert services["asterisk"]["environment"]["TRUNK_PORT"] == "5090"
    addresses = []
    first, last = map(int, re.findall(r"= (\d+)", (DEPLOY / "pbx/rtp.conf").read_text()))
    rtp_ports = set(range(first, last + 1))
    for gateway in (services["gateway"], services["gateway-1"]):
        environment = gateway.get("environment", {})
        monkeypatch.setenv("GATEWAY_NODE", environment.get("GATEWAY_NODE", ""))
        config = load(DEPLOY / "booking.yaml")
        assert rtp_ports.isdisjoint(config.media.ports)
        rtp_ports.update(config.media.ports)
        addresses.append(f"sip:{config.sip.listen}")
        assert str(config.http.listen) in environment.get("READY_URL", (ROOT / "Dockerfile").read_text())
        assert int(gateway["stop_grace_period"].removesuffix("s")) >= config.drain_s + 15
    assert addresses == re.findall(r"^1 (\S+)", (DEPLOY / "kamailio/dispatcher.list").read_text(), re.M)


def test_compose_has_no_default_password():
    result = compose_config()
    assert result.returncode != 0
    assert "PHONE_PASSWORD" in result.stderr


@pytest.mark.parametrize("password", ["", "short", "long enough; but a comment to Asterisk"])
def test_the_example_pbx_refuses_a_bad_password(tmp_path, password):
    environment = {"PHONE_PASSWORD": password, "PATH": str(tmp_path)}
    result = subprocess.run([DEPLOY / "pbx/start", tmp_path], env=environment, capture_output=True, check=False)
    assert (result.returncode, result.stderr.split()[0]) == (1, b"PHONE_PASSWORD")


@pytest.mark.parametrize("name", ["gateway.yaml", "booking.yaml", "kamailio/gateway.yaml"])
def test_the_gateway_listens_on_loopback_only(name, monkeypatch):
    monkeypatch.setenv("GATEWAY_NODE", "1")
    config = load(DEPLOY / name)
    assert {config.sip.listen.host, config.http.listen.host} == {"127.0.0.1"}


def test_systemd_accepts_the_unit(tmp_path):
    need(shutil.which("systemd-analyze"), "systemd", possible=False)
    shipped = DEPLOY / "systemd/voicebot-gateway.service"
    (unit := tmp_path / shipped.name).write_text(shipped.read_text().replace("/opt/voicebot-gateway", sys.prefix))
    result = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True, check=True)
    assert unit.name not in result.stderr  # an unknown key is only a warning


def test_freeswitch_names_only_contexts_that_exist():
    roots = [ElementTree.parse(file).getroot() for file in DEPLOY.glob("freeswitch/**/*.xml")]
    defined = {context.get("name") for root in roots for context in root.iter("context")}
    named = set()
    for element in (element for root in roots for element in root.iter()):
        if element.get("application") == "transfer":
            named.add(element.get("data").split()[-1])
        elif element.get("name") == "context":
            named.add(element.get("value"))
    assert named == defined | {"default"}


def test_freeswitch_offers_the_gateway_its_codecs_and_signals_a_hold():
    actions = ElementTree.parse(DEPLOY / "freeswitch/dialplan/voicebot.xml").findall("*[@name='voicebot']//action")
    data = {action.get("data"): action.get("application") for action in actions}
    assert data["hold_music=indicate_hold"] == "set"
    (bridge,) = (text for text, application in data.items() if application == "bridge")
    codecs = re.search(r"absolute_codec_string=\^\^:([\w:]+)", bridge)[1]
    assert tuple(codecs.split(":")) == load(DEPLOY / "gateway.yaml").media.codecs
