"""Deciding who may use the explorer."""

import ipaddress
import secrets
from dataclasses import dataclass

from starlette.requests import Request

HEADERS = {
    # Vega compiles its expressions, which takes eval.
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self' 'unsafe-eval'; style-src 'self' 'unsafe-inline'; "
        "img-src 'self' data:; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


@dataclass(frozen=True)
class Guard:
    """Without a token, only loopback names are served, so that no web site can point its own name here."""

    token: str | None = None

    def refusal(self, request: Request) -> str | None:
        """Return why a request is refused, or None."""
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        if self.token is None and not is_loopback(_name(host)):
            return (
                "The explorer answers only to localhost.\nOpen the address that `topictide explore` printed."
            )
        reads = request.method in ("GET", "HEAD")
        foreign = origin.partition("://")[2] != host if origin else not reads
        embedded = request.headers.get("sec-fetch-mode", "navigate") != "navigate"
        if foreign or (embedded and request.headers.get("sec-fetch-site") in ("cross-site", "same-site")):
            return "This request comes from another site.\nUse the explorer's own pages."
        offered = request.query_params.get("token") or request.cookies.get(self.cookie(request), "")
        if self.token is not None and not secrets.compare_digest(offered.encode(), self.token.encode()):
            return "This explorer needs its token.\nOpen the whole address that `topictide explore` printed."
        return None

    def cookie(self, request: Request) -> str:
        """Browsers share cookies between the ports of a host, so each port has its own name."""
        return f"topictide-{request.scope['server'][1]}"


def _name(host: str) -> str:
    name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
    return name.lower()
