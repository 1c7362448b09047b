"""The model cache, filled from the Hugging Face hub. An entry is a folder that is either complete or absent."""

import fcntl
import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

from gateway.speech.interface import SpeechError


def cache_folder() -> Path:
    if chosen := os.environ.get("GATEWAY_MODELS"):
        return Path(chosen).expanduser().absolute()
    usual = Path.home() / ("Library/Caches" if sys.platform == "darwin" else ".cache")
    return Path(os.environ.get("XDG_CACHE_HOME") or usual).absolute() / "voicebot-gateway" / "models"


def cached(name: str, fill: Callable[[Path], None]) -> Path:
    """The entry's folder. If there is none yet, `fill` writes its files into an empty one."""
    entry = cache_folder() / name.replace("/", "--")
    try:
        if not entry.is_dir():
            entry.parent.mkdir(parents=True, exist_ok=True)
            with entry.with_name(f".{entry.name}.lock").open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                if not entry.is_dir():  # whoever held the lock may have made it
                    _create(entry, fill)
    except OSError as error:
        raise SpeechError(f"cannot store {name} in {entry.parent} (GATEWAY_MODELS moves it): {error}") from error
    return entry


def _create(entry: Path, fill: Callable[[Path], None]) -> None:
    for abandoned in entry.parent.glob(f".{entry.name}.partial-*"):
        shutil.rmtree(abandoned, ignore_errors=True)
    # A new name each time, since a killed process's converter may still be writing to the old one.
    draft = entry.with_name(f".{entry.name}.partial-{uuid4().hex}")
    draft.mkdir()
    try:
        fill(draft)
        for path in filter(Path.is_file, draft.iterdir()):
            with path.open("rb") as file:
                os.fsync(file)  # or a power cut could keep the rename and lose the contents
        draft.rename(entry)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def download(model: str, repository: str, file: str, folder: Path) -> Path:
    """Puts one file of `model` straight into `folder`, without a second copy in the hub's own cache."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
    from huggingface_hub.utils.tqdm import are_progress_bars_disabled, disable_progress_bars

    if not sys.stderr.isatty() and not are_progress_bars_disabled():
        disable_progress_bars()
    with TemporaryDirectory(dir=folder) as scratch:
        try:
            # Fails at once and says why, where the download would retry an absent network for half a minute.
            get_hf_file_metadata(hf_hub_url(repository, file))
            fetched = hf_hub_download(repository, file, local_dir=scratch)
        except Exception as error:  # the client leaks the errors of its transports, which differ by version
            reason = str(error).strip().partition("\n")[0] or type(error).__name__
            raise SpeechError(
                f"the model {model} is not cached and cannot be downloaded. Check its name, or run "
                f"`gateway models pull` on a host that reaches the model hub and copy the cache. ({file}: {reason})"
            ) from error
        return Path(shutil.move(fetched, folder))
