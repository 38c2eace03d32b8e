"""Run with `UID HOST PORT`, it prints a port, and passes what comes there to HOST:PORT as UID."""

import encodings.idna  # noqa: F401 (The other account may be unable to read Python's own files.)
import os
import socket
import sys
import threading
from contextlib import suppress


def carry(source, target):
    with suppress(OSError):
        while data := source.recv(65_536):
            target.sendall(data)
    with suppress(OSError):
        target.shutdown(socket.SHUT_WR)


uid, host, port = sys.argv[1:]
os.setuid(int(uid))
entrance = socket.create_server(("127.0.0.1", 0))
print(entrance.getsockname()[1], flush=True)
while True:
    near = entrance.accept()[0]
    with suppress(OSError):
        far = socket.create_connection((host, int(port)))
        for ends in ((near, far), (far, near)):
            threading.Thread(target=carry, args=ends, daemon=True).start()
