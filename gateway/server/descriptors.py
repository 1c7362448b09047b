"""File descriptors, which a gateway runs out of long before it runs out of memory."""

import os
import resource
from contextlib import ExitStack, suppress

import structlog

from gateway.config.schema import Config
from gateway.errors import GatewayError

BESIDE_CALLS = 64  # listeners, the ledger, the workers' pipes
LEAST_PER_CALL = 2  # RTP and RTCP
MOST_PER_CALL = 4  # and a backend, and an action
HEADROOM = 1024
FEWEST_HTTP = 16  # connections, which BESIDE_CALLS has room for
RESERVE = 16  # for the calls that are already running

log = structlog.get_logger()


def raise_limit(config: Config) -> None:
    """As far as `max_calls` may need. Raises a GatewayError if that many calls cannot fit."""
    least, enough = (BESIDE_CALLS + each * config.max_calls for each in (LEAST_PER_CALL, MOST_PER_CALL))
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    for wanted in (least, enough, enough + HEADROOM + config.sip.limits.connections + config.http.connections):
        allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        if soft != resource.RLIM_INFINITY and soft < allowed:
            with suppress(ValueError, OverflowError, OSError):  # macOS has a ceiling below its hard limit
                resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
                soft = allowed
    if soft == resource.RLIM_INFINITY or soft >= enough:
        return
    cause = (
        f"max_calls: {config.max_calls} calls need {least} to {enough} file descriptors, but this process may open "
        f"{soft}. Raise the limit (`ulimit -n`, or LimitNOFILE in systemd), or lower max_calls"
    )
    if soft < least:
        raise GatewayError(cause)
    log.warning("doubtful_setting", cause=cause)


def for_http(config: Config) -> int:
    """`http.connections`, or under a low limit half of what `max_calls` calls leave."""
    soft, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY:
        return config.http.connections
    spare = soft - BESIDE_CALLS - MOST_PER_CALL * config.max_calls
    return min(config.http.connections, max(spare // 2, FEWEST_HTTP))


def are_short() -> bool:
    """Opens some to find out: counting those in use would take a walk through /proc for each call."""
    with ExitStack() as held:
        try:
            held.callback(os.close, first := os.open(os.devnull, os.O_RDONLY))
            for _ in range(RESERVE + MOST_PER_CALL - 1):
                held.callback(os.close, os.dup(first))
        except OSError:
            return True
    return False
