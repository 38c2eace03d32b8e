"""Runs one Python extractor for as long as Sixway sends it pages.

Its arguments are the mode and the module to import. The mode "run" is tuned for speed and returns
the text. Any other is a timing, which leaves the interpreter at its defaults.

Each message to it is a line of JSON and then `size` bytes of UTF-8: first the call's source, then
pages. It answers with a line of JSON when it starts, after the import, and to each message.

It must run under any interpreter that has the extractor, so it imports nothing of Sixway's. A
module that was loaded here first would be missing from the library's import time, so until that is
taken it uses only what the interpreter has at its start.
"""

import os
import sys
import time

connection_attempts: list[str] = []


def forbid_network() -> None:
    """Below `socket`, so as not to import it, and with no audit hook, which would slow calls."""
    import _socket

    def refuse(*arguments: object, **keywords: object) -> None:
        connection_attempts.append(repr(arguments)[:200])
        raise OSError("Extractors have no network.")

    methods = dict.fromkeys(("connect", "connect_ex", "sendto", "sendmsg"), refuse)
    lookups = ("getaddrinfo", "gethostbyname", "gethostbyname_ex", "gethostbyaddr")
    vars(_socket)["socket"] = type("socket", (_socket.socket,), {**methods, "__slots__": ()})
    vars(_socket).update(dict.fromkeys(lookups, refuse))
    if loaded := sys.modules.get("socket"):  # By a .pth file, before this script.
        vars(loaded).update(dict.fromkeys(lookups, refuse))
        for name in methods:
            setattr(loaded.socket, name, refuse)


def answer(call: dict, html: str, request: dict, is_run: bool) -> dict[str, object]:
    extract, language, options = call["extract"], request["language"], request["options"]
    if "shortcut" in call and not options.keys() & {"fields", "format"}:
        extract = call["shortcut"]
    connection_attempts.clear()
    reply: dict[str, object] = {}
    cpu_started, started = time.process_time(), time.perf_counter()
    try:
        try:
            output = extract(html, language, **options)
        finally:
            reply["seconds"] = time.perf_counter() - started
            reply["cpu_seconds"] = time.process_time() - cpu_started
        result = understood(output)
        reply["empty"] = not result["text"].strip()
        if is_run:
            again = (extract(html, language, **options) for _ in range(request["repeats"] - 1))
            reply |= result
            reply["stable"] = all(understood(other)["text"] == result["text"] for other in again)
        if connection_attempts:
            raise OSError(f"It tried to reach the network: {connection_attempts[0]}")
    except Exception as error:
        reply["error"] = described(error)
    return reply


def understood(output: object) -> dict:
    """None is no text, as many libraries have it."""
    given = output if isinstance(output, dict) else {"text": output}
    if not given.keys() & {"text", "markdown"}:
        raise TypeError(f"It returned a dict with neither text nor markdown, but {list(given)}.")
    is_markdown = given.get("markdown") is not None
    text = given["markdown"] if is_markdown else given.get("text")
    if text is not None and not isinstance(text, str):
        raise TypeError(f"It returned {type(text).__name__}, where text was expected.")
    fields = {name: plain(given[name]) for name in ("title", "author", "date") if name in given}
    return {"text": text or "", "markdown": is_markdown, "fields": fields}


def plain(value: object) -> object:
    if isinstance(value, (list, tuple)):
        return [plain(each) for each in value]
    return None if value is None else str(value)


def described(error: Exception) -> str:
    return f"{type(error).__name__}: {error}"[:2000]


def main() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.write(1, b'{"pid": %d}\n' % os.getpid())
    os.dup2(2, 1)  # Whatever a library prints must not be taken for an answer.
    forbid_network()
    if is_run := sys.argv[1] == "run":
        import gc

        # Parsers make many short-lived objects; collecting less often saves time and costs little.
        gc.set_threshold(100_000, 20, 20)
    started = time.perf_counter()
    try:
        __import__(sys.argv[2])
        reply: dict[str, object] = {"seconds": time.perf_counter() - started}
    except Exception as error:
        reply = {"error": described(error)}

    import json

    call: dict = {}
    while True:
        answers.write(json.dumps(reply).encode() + b"\n")
        answers.flush()
        if not (line := sys.stdin.buffer.readline()):
            return
        request = json.loads(line)
        body = sys.stdin.buffer.read(request["size"]).decode()
        if call:
            reply = answer(call, body, request, is_run)
            continue
        try:
            exec(compile(body, "<extractor>", "exec"), call)
            reply = {}
        except Exception as error:
            reply = {"error": described(error)}
        if is_run:
            gc.freeze()


if __name__ == "__main__":
    main()
