"""On PYTHONPATH, this refuses and records each socket call for another machine: not every client heeds a proxy."""

import os
import sys
from pathlib import Path

OWN = {"127.0.0.1", "::1", "localhost", None}


def watch(event, arguments):
    if event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    else:
        return
    if host not in OWN:
        with Path(os.environ["REFUSED_HOSTS"]).open("a") as log:
            print(host, file=log)
        raise ConnectionRefusedError(host)


sys.addaudithook(watch)
