"""Loaded by every process that these tests start, to stop and note any use of the network but loopback."""

import os
import sys

_LOCAL = ("127.0.0.1", "localhost", "::1")


def _audit(event, arguments):
    if event in ("socket.connect", "socket.bind", "socket.sendto"):
        host = arguments[1][0] if isinstance(arguments[1], tuple) else _LOCAL[0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    else:
        return
    if host not in _LOCAL:
        with open(os.environ["NETWORK_LOG"], "a") as log:  # noqa: PTH123
            log.write(f"{event} {host!r}\n")
        raise OSError(f"{event} {host!r} is not on loopback")


sys.addaudithook(_audit)
