"""Runs one Python extractor for as long as Sixway sends it pages.

Its arguments are the mode and the module to import. The mode "run" is tuned for speed and returns
the text. Any other is a timing, which leaves the interpreter at its defaults.

Each message to it is a line of JSON and then `size` bytes of UTF-8: first the call's source, then
pages. It answers with a line of JSON when it starts, after the import, and to each message. An
answer repeats its message's `id`. Output over the message's `output_limit` is never sent.

It must run under any interpreter that has the extractor, so it imports nothing of Sixway's. A
module that was loaded here first would be missing from the library's import time, so until that is
taken it uses only what the interpreter has at its start.
"""

import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

connection_attempts: list[str] = []
PID = os.getpid()


class Said(Exception):
    """An error that is worded already."""


class TooMuchOutput(Exception):
    """A call's output is over the limit. Sixway ends this process, and all that it has started."""


def end_if_forked(code: int) -> None:
    """End this process if it is a child that the call forked. Only the worker may answer."""
    if os.getpid() != PID:
        os._exit(code)


def forbid_network(local_sockets: bool = False) -> None:
    """Make every connection and lookup in this process fail.

    It works below `socket`, so as not to import it, and has no audit hook, which would slow calls.
    """
    import _socket

    def refuse(*arguments: object, **keywords: object) -> object:
        connection_attempts.append(repr(arguments)[:200])
        raise OSError("Extractors have no network.")

    def guarded(usual: object) -> object:
        def method(self: _socket.socket, *arguments: object) -> object:
            is_local = local_sockets and self.family == getattr(_socket, "AF_UNIX", None)
            return usual(self, *arguments) if is_local and callable(usual) else refuse(*arguments)

        return method

    names = ("connect", "connect_ex", "sendto", "sendmsg")
    methods = {name: guarded(getattr(_socket.socket, name, None)) for name in names}
    lookups = ("getaddrinfo", "gethostbyname", "gethostbyname_ex", "gethostbyaddr")
    vars(_socket)["socket"] = type("socket", (_socket.socket,), {**methods, "__slots__": ()})
    vars(_socket).update(dict.fromkeys(lookups, refuse))
    if loaded := sys.modules.get("socket"):  # By a .pth file, before this script.
        vars(loaded).update(dict.fromkeys(lookups, refuse))
        for name, method in methods.items():
            setattr(loaded.socket, name, method)


def answer(call: dict, html: str, request: dict, is_run: bool) -> dict[str, object]:
    """Extract one page, and return the reply: its text and times, or its error."""
    options, limit = request["options"], request["output_limit"]
    if call.get("takes_output_limit"):
        options["output_limit"] = limit

    def extract() -> object:
        output = call["extract"](html, request["language"], **options)
        end_if_forked(0)
        return output

    connection_attempts.clear()
    reply: dict[str, object] = {}
    usage = call.get("usage", lambda: (time.process_time(), 0))
    cpu_started, started = usage()[0], time.perf_counter()
    try:
        try:
            output = extract()
        finally:
            reply["seconds"] = time.perf_counter() - started
            cpu_seconds, reply["child_mb"] = usage()
            reply["cpu_seconds"] = cpu_seconds - cpu_started
        result = understood(output)
        if is_over(limit, result):
            raise TooMuchOutput
        reply["empty"] = not result["text"].strip()
        if is_run:
            again = (extract() for _ in range(request["repeats"] - 1))
            reply |= result
            reply["stable"] = all(understood(other)["text"] == result["text"] for other in again)
        if connection_attempts:
            raise OSError(f"It tried to reach the network: {connection_attempts[0]}")
    except TooMuchOutput:
        return {"too_much_output": True}
    except Exception as error:
        reply["error"] = described(error)
    return reply


def is_over(limit: int, result: dict) -> bool:
    """Say whether the text and any fields take more than `limit` bytes of UTF-8."""
    parts = [result["text"], str(result["fields"] or "")]
    if sum(map(len, parts)) > limit:  # Known without making a copy.
        return True
    return sum(len(part.encode(errors="surrogatepass")) for part in parts) > limit


def understood(output: object) -> dict:
    """Return a call's output as text, format and fields. None counts as no text."""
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
    """Return a field's value as text, or as a list of texts."""
    if isinstance(value, (list, tuple)):
        return [plain(each) for each in value]
    return None if value is None else str(value)


def described(error: Exception) -> str:
    """Return an error's type and message, as they are stored."""
    return (str(error) if isinstance(error, Said) else f"{type(error).__name__}: {error}")[:2000]


def serve(mode: str, guard: "Callable[[], object]", load: "Callable[[], dict]") -> None:
    """Answer Sixway's messages until its input ends.

    `load` imports the library, and returns the call's names if no source is to bring them.
    """
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.write(1, b'{"pid": %d}\n' % os.getpid())
    os.dup2(2, 1)  # Whatever a library prints must not be taken for an answer.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # Nor may it read a page that is meant for us.
    if is_run := mode == "run":
        import gc

        # Parsers make many short-lived objects; collecting less often saves time and costs little.
        gc.set_threshold(100_000, 20, 20)
    try:
        guard()
        started = time.perf_counter()
        call = load()
        reply: dict[str, object] = {"seconds": time.perf_counter() - started}
    except Exception as error:
        reply = {"error": described(error)}

    import json

    has_source, request = False, {"id": None}
    while True:
        end_if_forked(1 if "error" in reply else 0)
        answers.write(json.dumps({**reply, "id": request["id"]}).encode() + b"\n")
        answers.flush()
        if not (line := requests.readline()):
            return
        request = json.loads(line)
        body = requests.read(request["size"]).decode()
        try:
            if not has_source:
                exec(compile(body, "<extractor>", "exec"), call)
                reply, has_source = {}, True
                if is_run:
                    gc.freeze()
            elif "answer" in call:
                reply = call["answer"](request)
            else:
                reply = answer(call, body, request, is_run)
        except Exception as error:
            reply = {"error": described(error)}


def import_library() -> dict:
    """Import the module that the arguments name."""
    __import__(sys.argv[2])
    return {}


if __name__ == "__main__":
    serve(sys.argv[1], forbid_network, import_library)
