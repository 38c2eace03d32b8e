"""Times one Python extractor in a fresh interpreter. Its argument is the module to import.

A module that was loaded here first would be missing from the library's import time, so until that
is taken this script uses only what the interpreter has at its start. Each message to it is a line
of JSON and then `size` bytes of UTF-8: first the call's source, then pages. It answers with a line
of JSON when it starts, after the import, and to each message.
"""

import os
import sys
import time


def forbid_network() -> None:
    """Below `socket`, so as not to import it, and with no audit hook, which would slow calls."""
    import _socket

    def refuse(*arguments: object, **keywords: object) -> None:
        raise OSError("Extractors have no network.")

    methods = dict.fromkeys(("connect", "connect_ex", "sendto", "sendmsg"), refuse)
    vars(_socket)["socket"] = type("socket", (_socket.socket,), {**methods, "__slots__": ()})
    for name in ("getaddrinfo", "gethostbyname", "gethostbyname_ex", "gethostbyaddr"):
        setattr(_socket, name, refuse)


def main() -> None:
    answers = os.dup(1)
    os.write(answers, b"{}\n")
    os.dup2(2, 1)  # Whatever a library prints must not be taken for an answer.
    forbid_network()
    reply: dict[str, object] = {}
    started = time.perf_counter()
    try:
        __import__(sys.argv[1])
        reply["seconds"] = time.perf_counter() - started
    except Exception as error:
        reply["error"] = f"{type(error).__name__}: {error}"

    import json

    call: dict = {}
    while os.write(answers, json.dumps(reply).encode() + b"\n"):
        if not (line := sys.stdin.buffer.readline()):
            return
        request, reply = json.loads(line), {}
        body = sys.stdin.buffer.read(request["size"]).decode()
        if not call:
            exec(compile(body, "<extractor>", "exec"), call)
            continue
        extract, language, options = call["extract"], request["language"], request["options"]
        cpu_started, started = time.process_time(), time.perf_counter()
        try:
            text = extract(body, language, **options)
        except Exception as error:
            text, reply["error"] = "", f"{type(error).__name__}: {error}"[:200]
        seconds, cpu_seconds = time.perf_counter() - started, time.process_time() - cpu_started
        reply |= {"seconds": seconds, "cpu_seconds": cpu_seconds, "empty": not text.strip()}


if __name__ == "__main__":
    main()
