"""Reading the files that users write, and the folder that holds callers' data."""

import errno
import os
from contextlib import suppress
from pathlib import Path

MIB = 1 << 20

_KEPT_IN_DATA_DIR = ("calls", "recordings", "chat", "ledger.", "attempts.", "lost+found")


def read_at_most(path: Path, limit: int) -> bytes:
    """Raises OSError. A pipe or a device has no size, so it is read up to the limit."""
    too_large = OSError(errno.EFBIG, f"it is larger than the limit of {limit // MIB} MiB")
    with path.open("rb") as file:
        if os.fstat(file.fileno()).st_size > limit:
            raise too_large
        content = bytearray()
        while chunk := file.read(MIB):
            content += chunk
            if len(content) > limit:
                raise too_large
    return bytes(content)


def make_data_dir(folder: Path) -> None:
    """For its owner only, unless it has other uses, as a home folder has. What is put into it is private anyway."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with suppress(PermissionError):  # a container's volume may belong to root
        if all(name.startswith(_KEPT_IN_DATA_DIR) for name in os.listdir(folder)):  # noqa: PTH208
            folder.chmod(0o700)
