"""Network addresses."""

import os
from typing import NamedTuple


class Address(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def cannot_listen(address: Address, error: OSError) -> str:
    """Without asyncio's own wording, which repeats the address. A failed look-up has a negative number."""
    return f"cannot listen on {address}: {os.strerror(error.errno) if error.errno and error.errno > 0 else error}"
