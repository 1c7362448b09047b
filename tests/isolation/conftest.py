from tests.server.conftest import no_waiting_for_silent_peers, pbx  # noqa: F401 - fixtures
