"""The web application, which lets in only whoever was given its address."""

import secrets

from flask import Blueprint, Flask, Response, abort, request

from crescent_cli.cli.playing.browser.listener import HOST

MOST_BYTES = 100_000
"""In a request's body. A typed board has under 2,000."""
_REFUSAL = "Open the whole address that crescent printed."


class Gate:
    """The token keeps out other sites. `Host` and `Origin` keep out one that has learned it."""

    def __init__(self, port: int) -> None:
        self._host = f"{HOST}:{port}".removesuffix(":80")  # as browsers write it
        self.nonce = secrets.token_urlsafe()
        self._token = secrets.token_hex(16)

    @property
    def address(self) -> str:
        return f"http://{self._host}/{self._token}/"

    def application(self, routes: Blueprint) -> Flask:
        app = Flask(__name__, static_folder=None)
        app.before_request(self._admit)
        app.after_request(self._confine)
        app.register_blueprint(routes, url_prefix=f"/{self._token}")
        return app

    def _admit(self) -> None:
        token = request.path.split("/")[1]
        if not (
            secrets.compare_digest(token.encode(), self._token.encode())
            and request.headers.get("Host") == self._host
            and request.origin in (None, f"http://{self._host}")
        ):
            abort(403, _REFUSAL)

    def _confine(self, response: Response) -> Response:
        """The page may run only its own script, and fetch only from here. No other page may frame it."""
        response.headers["Content-Security-Policy"] = (
            f"default-src 'none'; script-src 'nonce-{self.nonce}'; style-src 'unsafe-inline'; img-src data:; "
            "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
        )
        response.headers["Cache-Control"] = "no-store"
        response.headers["Referrer-Policy"] = "same-origin"
        response.headers["X-Content-Type-Options"] = "nosniff"
        return response
