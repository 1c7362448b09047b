"""`gateway init`"""

import shlex
from importlib.resources import files
from pathlib import Path
from typing import Annotated

import typer

from gateway.errors import GatewayError

_NAME = "gateway.yaml"


def init(file: Annotated[Path, typer.Argument(help="The file to write, or a folder for it.")] = Path(_NAME)) -> None:
    """Write a commented configuration with one bot, ready to edit."""
    if file.is_dir():
        file /= _NAME
    if file.suffix == ".json":
        raise GatewayError(f"the configuration is commented YAML; name it {file.with_suffix('.yaml')}")
    try:
        if not file.parent.exists():
            file.parent.mkdir(parents=True)
        with file.open("xb") as out:
            out.write(files("gateway.config").joinpath("starter.yaml").read_bytes())
    except FileExistsError:
        raise GatewayError(f"{file} exists already and was left as it is; try `gateway init OTHER.yaml`") from None
    except OSError as error:
        raise GatewayError(f"cannot write {file}: {error.strerror}") from None
    name = shlex.quote(str(file))
    typer.echo(
        f"Wrote {file}. Edit it, then run:\n\n"
        f"  gateway check {name}\n"
        f"  gateway serve --config {name}\n\n"
        "Dial sip:hello@127.0.0.1 from a softphone, or from a second terminal:\n\n"
        '  gateway call sip:hello@127.0.0.1 --say "Good morning"\n\n'
        "For English or German in production, change the recogniser from `whisper` to `parakeet`."
    )
