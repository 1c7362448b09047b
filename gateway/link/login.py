"""The headers that log in to an HTTP API, and how to quote its errors without giving them away."""

from collections.abc import Mapping

from pydantic import SecretStr
from yarl import URL

from gateway.config.values import MASK, public_url

LONGEST_QUOTE = 300

_WORDS_IN = ("error", "message", "detail", "msg")


class Login:
    def __init__(
        self, base_url: SecretStr, key: SecretStr | None, headers: Mapping[str, SecretStr], scheme: str = "Bearer"
    ) -> None:
        self.headers = {name: value.get_secret_value() for name, value in headers.items()}
        if key:
            self.headers["Authorization"] = f"{scheme} {key.get_secret_value()}"
        url = URL(base_url.get_secret_value())
        secrets = [url.password or "", *url.query.values(), *" ".join(self.headers.values()).split()]
        if MASK in public_url(base_url):
            secrets += url.path.split("/")
        self._secrets = sorted((secret for secret in secrets if len(secret) > 3), key=len, reverse=True)

    def quote(self, error: object) -> str:
        """The peer's own words, in brackets. OpenAI nests them in `error`, FastAPI in `detail`, Gemini in a list."""
        while error and isinstance(error, dict | list):
            error = error[0] if isinstance(error, list) else next(filter(None, map(error.get, _WORDS_IN)), None)
        if not (isinstance(error, str) and error.strip()):
            return ""
        for secret in self._secrets:
            error = error.replace(secret, MASK)
        return f" ({' '.join(error.split())[:LONGEST_QUOTE]})"
