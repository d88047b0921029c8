"""Keeps other web sites out. A browser lets any site send requests to loopback, or rebind its own name to it."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK = "127.0.0.1"
# NiceGUI needs inline scripts and eval. The point here is that the browser fetches nothing from elsewhere.
POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'self'; form-action 'self'"


class Guard:
    def __init__(self, app: ASGIApp, port: int) -> None:
        self.app = app
        self.hosts = {name if port == 80 else f"{name}:{port}" for name in (LOOPBACK, "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.setdefault("content-security-policy", POLICY)
                headers["x-content-type-options"] = "nosniff"
            await send(message)

        if scope["type"] == "lifespan" or self._is_our_own(Headers(scope=scope)):
            await self.app(scope, receive, send_with_policy)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            await PlainTextResponse("This page answers only to itself.", 403)(scope, receive, send)

    def _is_our_own(self, headers: Headers) -> bool:
        host = headers.get("host", "").lower()
        # Another site's <img> or <script> sends no Origin. A link to the page may be followed.
        embedded = headers.get("sec-fetch-site") in ("cross-site", "same-site")
        return (
            host in self.hosts
            and headers.get("origin", f"http://{host}") == f"http://{host}"
            and not (embedded and headers.get("sec-fetch-dest") != "document")
        )
