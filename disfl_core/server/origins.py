"""Only the app's own pages may open its WebSocket."""

from collections.abc import Callable, Collection
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Receive, Scope, Send

from disfl_core.server.sign_in import is_loopback


class OwnPagesOnly:
    """Streamlit's own check would ask an outside host for this machine's address before it refused a stranger.

    `public_names` gives the host names, besides loopback, by which visitors reach the app.
    """

    def __init__(self, app: ASGIApp, public_names: Callable[[], Collection[str]]) -> None:
        self.app, self.public_names = app, public_names

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            headers = MutableHeaders(scope=scope)
            address = self._own_address(headers.get("host", ""), headers.get("origin"))
            if address is None:
                await send({"type": "websocket.close"})
                return
            # Behind a reverse proxy that rewrites this header, Streamlit would take our own page for a stranger's.
            headers["host"] = address
        await self.app(scope, receive, send)

    def _own_address(self, host: str, origin: str | None) -> str | None:
        """The host and port of the page that asks, if it is ours."""
        names = self.public_names()
        try:
            asked, page = urlsplit(f"//{host}"), urlsplit(f"//{host}" if origin is None else origin)
        except ValueError:
            return None
        # Anyone can make a name of theirs point at this machine.
        is_our_name = is_loopback(asked.hostname) or asked.hostname in names
        return page.netloc if is_our_name and (page.netloc == host or page.hostname in names) else None
