"""The server's socket, which takes no connection from another user of this machine.

Linux shows everyone a browser's command line, and so the token. It also lists the owner of each connection.
"""

import errno
import os
import socket
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from crescent_cli.errors import InputError

HOST = "127.0.0.1"
_SOCKET_TABLES = Path("/proc/net/tcp"), Path("/proc/net/tcp6")
_ROOT = 0
"""It can read anything as it is, and ports that are forwarded to this machine arrive as its own."""


class _Listener(socket.socket):
    def accept(self) -> tuple[socket.socket, Any]:
        connection, peer = super().accept()
        owners = _owners(peer[1], self.getsockname()[1])
        if all(owner in (os.getuid(), _ROOT) for owner in owners):
            return connection, peer
        connection.close()
        raise ConnectionAbortedError(errno.ECONNABORTED, "another user's connection")  # the server goes on


def listening(port: int) -> socket.socket:
    try:
        return _Listener(fileno=socket.create_server((HOST, port)).detach())
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]  # the rest repeats the address
        raise InputError(f"cannot serve on port {port}: {cause}. Choose another --port, or none") from error


def _owners(from_port: int, to_port: int) -> Iterator[int | None]:
    """Of the sockets between two ports. None for one that is closed already, and so has no owner."""
    for table in _SOCKET_TABLES:
        with suppress(OSError):  # other systems have no such table
            for row in table.read_text().splitlines()[1:]:
                _, local, remote, _state, _queues, _timer, _retries, user, _timeout, inode, *_ = row.split()
                if local.endswith(f":{from_port:04X}") and remote.endswith(f":{to_port:04X}"):
                    yield int(user) if int(inode) else None
