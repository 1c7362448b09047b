"""The page's files, and the rules for every route of the console."""

from importlib.resources import files
from pathlib import PurePath

from aiohttp import web
from aiohttp.typedefs import Handler

from gateway.config.network import is_loopback
from gateway.config.schema import Config
from gateway.errors import GatewayError
from gateway.server.http import failure, host_named
from gateway.server.refusal import Refused

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; media-src blob:; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",  # an erased call must not live on in a browser's cache
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
CONTENT_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


class Site:
    def __init__(self, config: Config) -> None:
        self._hosts = {host.lower() for host in (config.http.listen.host, *config.console.hosts)}
        self._files = {
            file.name: file.read_bytes()
            for file in (files(__package__) / "page").iterdir()
            if PurePath(file.name).suffix in CONTENT_TYPES
        }

    def routes(self, api: list[web.RouteDef]) -> list[web.RouteDef]:
        routes = [web.get("/", self._file), web.get("/console/page/{name}", self._file), *api]
        return [web.route(route.method, route.path, self._guarded(route.handler), **route.kwargs) for route in routes]

    async def _file(self, request: web.Request) -> web.Response:
        if (name := request.match_info.get("name", "index.html")) not in self._files:
            raise Refused(404, "the page has no such file")
        return web.Response(body=self._files[name], content_type=CONTENT_TYPES[PurePath(name).suffix], charset="utf-8")

    def _guarded(self, handler: Handler) -> Handler:
        async def guarded(request: web.Request) -> web.StreamResponse:
            try:
                host = host_named(request)
                if not (is_loopback(host) or host in self._hosts or host == local_host(request)):
                    raise Refused(403, "the console does not go by this Host; add the name to console.hosts")
                response = await handler(request)
            except Refused as error:
                response = failure(error.status, str(error), error.headers)
            except GatewayError as error:  # the index or the ledger
                response = failure(503, str(error))
            response.headers.update(HEADERS)
            return response

        return guarded


def local_host(request: web.Request) -> str:
    """Our address that the request came to."""
    host: str = request.get_extra_info("sockname", ("127.0.0.1",))[0]
    return host
