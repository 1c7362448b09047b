"""The example PBX of deploy/pbx, with the trunk and the dialplan of deploy/asterisk."""

import asyncio
import os
import shutil
import subprocess
from contextlib import asynccontextmanager
from pathlib import Path

from gateway.bench.phone import DialOptions, dial
from gateway.sip import Uri
from interop.baresip import baresip
from interop.support import (
    CALLER_HZ,
    DEPLOY,
    INSTALLED,
    ISOLATED,
    PERSON_HZ,
    TOKEN,
    eventually,
    need,
    phone_hears,
    running,
)

PASSWORD = "for-these-tests-only"
PBX = "127.0.0.1:5060"
VERSIONS = ("16", "22")
USUAL_VERSION = os.environ.get("INTEROP_ASTERISK", "22")
PERSON, BUSY, RINGS = "210", "211", "212"

PEOPLE = f"""
[from-internal](+)
exten => {PERSON},1,Log(NOTICE,person takes handoff <${{VOICEBOT_HANDOFF}}> from <${{CALLERID(name)}}>)
 same => n,Answer()
 same => n,Playtones({PERSON_HZ})
 same => n,Wait(30)
exten => {BUSY},1,Busy()
exten => {RINGS},1,Ringing()
 same => n,Wait(30)
"""


def _find(version):
    """The program's folder, and the root under which its modules and data are."""
    if version == "installed":
        return (Path(program).parent, Path("/")) if (program := shutil.which("asterisk")) else None
    root = INSTALLED / f"asterisk-{version}"
    return (root, root) if (root / "asterisk").exists() else None


def can_bootstrap():
    return subprocess.run(["chroot", "/", "true"], capture_output=True, check=False).returncode == 0


def _configure(folder, root, trunk, pjsip, extensions):
    for file in (*DEPLOY.glob("asterisk/*.conf"), *DEPLOY.glob("pbx/*.conf")):
        shutil.copy(file, folder)
    main = folder / "pjsip.conf"
    main.write_text(main.read_text().replace("voicebot_static.conf", f"voicebot_{trunk}.conf") + pjsip)
    with (folder / "extensions.conf").open("a") as dialplan:
        dialplan.write(PEOPLE + extensions)
    api = folder / "voicebot_api.conf"
    api.write_text(api.read_text().replace("token =", f"token = {TOKEN}"))
    with (folder / "modules.conf").open("a") as modules:
        modules.write("load = app_playtones.so\nload = res_pjsip_logger.so\n")
    (folder / "logger.conf").write_text("[logfiles]\nfull = notice,warning,error,verbose(3)\n")
    places = {f"ast{name}dir": folder for name in ("etc", "varlib", "db", "key", "spool", "run", "log", "cache")}
    places["astmoddir"] = next(path for path in root.glob("usr/lib*/**/asterisk/modules"))
    places["astdatadir"] = next(
        path for path in (root / "usr/share/asterisk", root / "var/lib/asterisk") if (path / "documentation").is_dir()
    )
    (folder / "asterisk.conf").write_text("[directories]\n" + "".join(f"{k} = {v}\n" for k, v in places.items()))


class Asterisk:
    def __init__(self, folder, program):
        self.folder, self._program = folder, program

    def log(self):
        file = self.folder / "full"
        return file.read_text(errors="replace") if file.exists() else ""

    async def logs(self, text, timeout_s=15):
        await eventually(lambda: text in self.log(), timeout_s)

    async def cli(self, command):
        line = [self._program, "-C", self.folder / "asterisk.conf", "-rx", command]
        return (await asyncio.to_thread(subprocess.run, line, capture_output=True, text=True, check=True)).stdout

    async def sees_gateway(self, reachable=True):
        await self.cli("pjsip qualify voicebot")
        async with asyncio.timeout(15):
            while (" Avail " if reachable else " Unavail ") not in await self.cli("pjsip show aor voicebot"):  # noqa: ASYNC110
                await asyncio.sleep(0.1)

    def dial(self, number, **options):
        """A call from the softphone 201."""
        return dial(Uri.parse(f"sip:{number}@{PBX}"), 15, DialOptions(user="201", password=PASSWORD, **options))


@asynccontextmanager
async def asterisk(folder, trunk="static", pjsip="", extensions="", version=USUAL_VERSION, **variables):
    """`trunk` picks the file of deploy/asterisk, and an administrator adds `pjsip` and `extensions` to theirs."""
    need(ISOLATED, "Asterisk outside the network namespace of `make interop`", possible=False)
    programs, root = _find(version) or need(None, f"Asterisk {version}", possible=can_bootstrap())
    (folder := folder / "pbx").mkdir()
    _configure(folder, root, trunk, pjsip, extensions)
    environment = os.environ | {"PHONE_PASSWORD": PASSWORD, "PATH": f"{programs}:{os.environ['PATH']}"} | variables
    pbx = Asterisk(folder, programs / "asterisk")
    async with running(DEPLOY / "pbx/start", folder, log=folder / "console", env=environment):
        try:
            await pbx.logs("Asterisk Ready", 30)
            await pbx.cli("pjsip set logger on")
            yield pbx
        finally:
            print(f"--- Asterisk\n{pbx.log().partition('Asterisk Ready')[2]}")


async def person_accepts(folder, phone, bot):
    """An attended transfer to baresip, until the caller hears its hum."""
    async with baresip(folder, f"<sip:200@{PBX}>;auth_pass={PASSWORD}") as person:
        await bot.send("transfer", to="200")
        await person.event("CALL_ESTABLISHED")
        await phone.wait(1)
        person.command("sndcode", "1")
        await phone_hears(phone, CALLER_HZ)
