"""A `crescent play --browser` that a script or a test talks to, as its page would."""

import json
import os
import signal
import subprocess
import sys
import time
from http.client import HTTPConnection, HTTPResponse
from typing import Any
from urllib.parse import urlsplit

_POLL_SECONDS = 0.01
_STOP_SECONDS = 120


class ServedGame:
    def __init__(self, *arguments: object, variables: dict[str, str] | None = None, **options: Any) -> None:
        """`options` are those of `Popen`. It opens no browser, unless `variables` name one."""
        self.process = subprocess.Popen(
            [sys.executable, "-m", "crescent_cli", "play", "--browser", *map(str, arguments)],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            env=os.environ | {"BROWSER": "true"} | (variables or {}),
            **options,
        )
        assert self.process.stdout
        self.address = self.process.stdout.readline().strip()
        if not self.address:
            raise RuntimeError(self.process.communicate()[1])
        self.url = urlsplit(self.address)
        self._connection = HTTPConnection(self.url.netloc)

    def request(self, method: str, path: str, body: str = "", **headers: str) -> HTTPResponse:
        """A path that does not begin with / goes after the token. Read the response before the next."""
        path = path if path.startswith("/") else self.url.path + path
        self._connection.request(method, path, body.encode(), headers)
        return self._connection.getresponse()

    def post(self, action: str, body: str = "") -> dict[str, Any]:
        return json.load(self.request("POST", action, body))

    def table(self) -> dict[str, Any]:
        """Once any advice has come."""
        while (table := json.load(self.request("GET", "table")))["isBusy"]:
            time.sleep(_POLL_SECONDS)
        return table

    def stop(self, blow: int = signal.SIGINT) -> tuple[str, str]:
        """What it printed after its address, and on standard error."""
        self._connection.close()
        self.process.send_signal(blow)
        return self.process.communicate(timeout=_STOP_SECONDS)
