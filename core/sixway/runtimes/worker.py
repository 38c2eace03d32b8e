"""A long-lived process that extracts pages for runs."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from sixway.extractors import AddOn, Contender
from sixway.runtimes.add_ons import add_on_folder, is_built_in
from sixway.runtimes.installs import Unavailable
from sixway.runtimes.launch import for_run
from sixway.runtimes.own.versions import edited_file
from sixway.runtimes.process import UNSTORABLE, Call, Died, Process, with_second_chance
from sixway.runtimes.tasks import DEFAULT_MEMORY_MB, NOT_MEASURED, Extracted, Task
from sixway.vocabulary import EMPTY, ERROR, MARKDOWN, OK

# How the libraries fail on an add-on that is there but will not load.
_NOT_LOADED = re.compile(r"(Import|ModuleNotFound|Permission|Lookup)Error|.*initializing MeCab")
_LONGEST_FIELD = 2000


class Worker:
    """Started by its first task. After a hang, crash or blow-up, the next task starts another."""

    def __init__(self, contender: Contender) -> None:
        self._contender = contender
        self.retired = False
        """Whether its pool is to give it no further task."""
        self._process: Process | None = None
        self._memory_mb = DEFAULT_MEMORY_MB
        """The most that its process was started with room for."""
        self._used = self._abandoned = False
        self._add_ons: dict[AddOn, Path] = {}
        """Those that its process was started with."""

    def start(self, memory_mb: int = DEFAULT_MEMORY_MB) -> Process:
        if self._process and self._process.alive and memory_mb <= self._memory_mb:
            return self._process
        self._memory_mb = max(self._memory_mb, memory_mb)
        try:
            return with_second_chance(self._replace)
        except Died as death:
            name = f"{self._contender.extractor.title} {self._contender.version}"
            raise Unavailable(f"{name} could not be loaded: {death.message}") from None

    def run(self, task: Task) -> Extracted:
        own, extracted = self._contender.own, self._run(task)
        if own and (file := edited_file(own)):
            self.stop()
            raise Unavailable(f"{file} was edited while it was being run. Start again.")
        return replace(extracted, url=task.contender.url_told(task.url))

    def _run(self, task: Task) -> Extracted:
        request = task.contender.request(task.page_language, task.url, task.fields)
        language, request["repeats"] = request["language"], task.repeats
        add_on = task.contender.add_on(task.page_language)
        try:
            if add_on:
                self._equip(add_on)
        except Unavailable as problem:
            return Extracted(NOT_MEASURED, error=str(problem))
        try:
            call = with_second_chance(lambda: self._ask(request, task))
        except Died as death:
            # Perhaps it was what earlier pages left behind.
            if (death.memory_mb or death.stray) and self._used:
                return self._run(task)
            seconds, limit = death.seconds / task.repeats, death.memory_mb
            return Extracted(death.status, "", seconds, death.message, language, memory_mb=limit)
        reply, watch, self._used = call.reply, call.watch, True
        if add_on and _NOT_LOADED.match(reply.get("error", "")):
            self._add_ons.pop(add_on, None)  # It is looked at again for the next page.
            whose = f"{self._contender.extractor.title}'s add-on for {add_on.title}"
            return Extracted(NOT_MEASURED, error=f"Could not load {whose}. {reply['error']}")
        if "error" in reply:
            return Extracted(ERROR, "", watch.seconds, reply["error"], language)
        text = UNSTORABLE.sub("\ufffd", reply["text"])
        return Extracted(
            status=OK if text.strip() else EMPTY,
            text=text,
            seconds=min(reply["seconds"], watch.seconds) if watch.paused else reply["seconds"],
            language=language,
            stable=reply["stable"] if task.repeats > 1 else None,
            precheck=reply.get("precheck"),
            format=MARKDOWN if reply["markdown"] else task.contender.format,
            fields=_fields(reply["fields"]) if request["fields"] else None,
        )

    def abandon(self) -> None:
        """End it for good, from another thread, in the middle of a task."""
        self._abandoned = True
        if process := self._process:
            process.kill()

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            process.stop()

    def _equip(self, add_on: AddOn) -> None:
        if not (self._process and self._process.alive):
            self._add_ons.clear()  # The cache may have been cleaned since.
        if add_on not in self._add_ons and not is_built_in(self._contender, add_on):
            self._add_ons[add_on] = add_on_folder(self._contender, add_on)
            self.stop()

    def _replace(self) -> Process:
        self.stop()
        launch = for_run(self._contender, self._memory_mb).with_add_ons(self._add_ons)
        self._process = process = Process(launch)
        self._used = False
        if self._abandoned:
            process.kill()
        process.load()
        return process

    def _ask(self, request: dict[str, Any], task: Task) -> Call:
        memory_mb = task.limits.memory_mb
        process = self.start(memory_mb)
        allowed = task.limits.seconds_for(len(task.html)) * task.repeats
        call = process.ask(request, task.html, allowed, memory_mb)
        if call.watch.seconds > 1 and process.observe().resident_mb > memory_mb / 2:
            self.stop()  # A huge page leaves much behind, which the machine needs back.
        return call


def _fields(given: dict[str, Any]) -> dict[str, str | list[str] | None]:
    def plain(value: object) -> str:
        return UNSTORABLE.sub("\ufffd", str(value or "")).strip()[:_LONGEST_FIELD]

    fields: dict[str, str | list[str] | None] = {}
    for name, value in given.items():
        parts = [*filter(None, map(plain, value if isinstance(value, list) else [value]))]
        is_list = name == "author" and isinstance(value, list)
        fields[name] = (parts if is_list else " ".join(parts)) or None
    return fields
