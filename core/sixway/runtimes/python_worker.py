"""Runs one Python extractor for as long as Sixway sends it pages.

This script must run under any interpreter that has the extractor, so it imports nothing of
Sixway's. Each message to it is a line of JSON and then `size` bytes of UTF-8: first the call's
source, then pages. Each answer is a line of JSON.
"""

import gc
import importlib
import json
import os
import socket
import sys
import threading
import time
from collections.abc import Callable
from typing import Any

connection_attempts: list[str] = []


def forbid_network() -> None:
    def refuse(*arguments: Any, **keywords: Any) -> None:
        connection_attempts.append(repr(arguments)[:200])
        raise OSError("Extractors have no network.")

    for name in ("connect", "connect_ex", "sendto"):
        setattr(socket.socket, name, refuse)
    for name in ("getaddrinfo", "gethostbyname", "gethostbyname_ex"):
        setattr(socket, name, refuse)


def end_with_parent() -> None:
    """An idle worker ends when its input closes. This ends a busy one."""
    if sys.platform == "linux":  # The kernel can do it even while native code holds the GIL.
        import ctypes

        set_parent_death_signal, kill = 1, 9
        ctypes.CDLL(None).prctl(set_parent_death_signal, kill)
        return
    parent = os.getppid()

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def load(source: str, module: str) -> Callable[..., str]:
    importlib.import_module(module)
    namespace: dict[str, Any] = {}
    exec(compile(source, "<extractor>", "exec"), namespace)
    return namespace["extract"]


def answer(extract: Callable[..., str], html: str, request: dict[str, Any]) -> dict[str, Any]:
    connection_attempts.clear()
    started = time.perf_counter()
    text = extract(html, request["language"], **request["options"])
    seconds = time.perf_counter() - started
    repeats = range(request["repeats"] - 1)
    stable = all(extract(html, request["language"], **request["options"]) == text for _ in repeats)
    if connection_attempts:
        raise OSError(f"It tried to reach the network: {connection_attempts[0]}")
    return {"text": text, "seconds": seconds, "stable": stable}


def main() -> None:
    end_with_parent()
    forbid_network()
    # Whatever a library prints must not be taken for an answer.
    answers = os.fdopen(os.dup(1), "w", encoding="ascii")
    os.dup2(2, 1)
    # Parsers make many short-lived objects; collecting less often saves time and costs little.
    gc.set_threshold(100_000, 20, 20)
    extract = None
    while line := sys.stdin.buffer.readline():
        request = json.loads(line)
        body = sys.stdin.buffer.read(request["size"]).decode()
        try:
            if extract is None:
                extract, reply = load(body, request["module"]), {}
                gc.freeze()
            else:
                reply = answer(extract, body, request)
        except Exception as error:
            reply = {"error": f"{type(error).__name__}: {error}"}
        answers.write(json.dumps(reply) + "\n")
        answers.flush()


if __name__ == "__main__":
    main()
