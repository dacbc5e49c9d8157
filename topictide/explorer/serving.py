"""`explore`: serving the web app."""

import errno
import re
import socket
import threading
import webbrowser
from typing import Self

from topictide.core.errors import TopictideError
from topictide.core.progress import log
from topictide.core.stores import Stores

HOST, PORT = "127.0.0.1", 8765
TOKEN = re.compile(r"[\w.~-]{12,}", re.ASCII)


class Explorer:
    """The web app, served by a thread of this process until `close`."""

    def __init__(self, workspace: Stores, host: str, port: int | None, token: str | None) -> None:
        import uvicorn

        from topictide.explorer.app import create_app
        from topictide.explorer.preparing import Preparer

        self._preparer = Preparer(workspace)
        app = create_app(workspace, token, self._preparer.paused)
        self._socket = _listen(host, port)
        name = {"0.0.0.0": socket.gethostname(), "::": socket.gethostname()}.get(host, host)
        name = f"[{name}]" if ":" in name else name
        self.url = f"http://{name}:{self._socket.getsockname()[1]}/" + (f"?token={token}" if token else "")
        config = uvicorn.Config(app, log_level="warning", server_header=False, timeout_graceful_shutdown=2)
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=([self._socket],), daemon=True)
        self._thread.start()
        self._preparer.start()

    def __repr__(self) -> str:
        return f"Explorer({self.url!r})"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def wait(self) -> None:
        # Ctrl-C does not interrupt an endless join on Windows.
        while self._thread.is_alive():
            self._thread.join(0.5)

    def close(self) -> None:
        self._preparer.close()
        self._server.should_exit = True
        self._thread.join()
        self._socket.close()


def explore(
    workspace: Stores,
    *,
    host: str = HOST,
    port: int | None = None,
    token: str | None = None,
    browser: bool = True,
) -> Explorer:
    """Start the explorer and return at once. Any `host` but loopback needs a `token`.

    >>> with workspace.explore(browser=False) as explorer:
    ...     address = explorer.url
    """
    from topictide.explorer.guard import is_loopback

    if token is None and not is_loopback(host):
        raise TopictideError(
            f"Serving on {host} would show the tweets to anyone who can reach this machine.\n"
            "Set TOPICTIDE_TOKEN to a long secret, which visitors will then need."
        )
    if token is not None and not TOKEN.fullmatch(token):
        raise TopictideError("That token will not do.\nUse 12 or more letters, digits and hyphens.")
    workspace.store.stamp()  # A folder that is no workspace fails here, and not in the browser.
    explorer = Explorer(workspace, host, port, token)
    log.info("The explorer is at %s", explorer.url)
    if browser:
        webbrowser.open(explorer.url)
    return explorer


def _listen(host: str, port: int | None) -> socket.socket:
    """With no port named, take the usual one, so that bookmarks last, or else any that is free."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, PORT if port is None else port), family=family)
    except OSError as error:
        if port is None and error.errno == errno.EADDRINUSE:
            return _listen(host, 0)
        raise TopictideError(
            f"Cannot listen on {host}, port {port or PORT}: {error.strerror}.\nChoose another --port or --host."
        ) from None
    # Connections inherit this. Without it, a page's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
