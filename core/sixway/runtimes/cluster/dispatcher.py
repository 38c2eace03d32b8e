"""Keep track of the cluster's workers, and hand tasks to those that match the writer.

Each task is tied to one worker, since Dask would otherwise give it to any, refused or not.
Everything here runs on one event loop.
"""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from sixway.errors import UserError
from sixway.extractors import AddOn
from sixway.runtimes import NOT_MEASURED, Extracted, Task
from sixway.runtimes.cluster import remote
from sixway.runtimes.cluster.remote import Refusal, Setup

_LOOK_SECONDS = 0.25
# Tasks wait on the worker, so that no core stands idle for a round trip to the writer.
_TASKS_PER_THREAD = 4
_TRIES = 6
_VET_SECONDS = 1000  # It may have to install a contender.
_RESUME = "Finished work is kept: run the same command again to go on."


@dataclass(eq=False)
class _Member:
    address: str
    name: str
    threads: int
    accepted: bool = False
    out: asyncio.Event = field(default_factory=asyncio.Event)
    """Set once it has left or been refused."""
    lacking: dict[AddOn | None, Extracted] = field(default_factory=dict)
    """Its answer for each add-on that it could not install, so that it tries only once."""


class _Lost(Exception):
    """A task came to nothing for a reason that is not the extractor's."""


class Dispatcher:
    def __init__(
        self, client: Any, setups: list[Setup], patience: float, tell: Callable[[str], object]
    ) -> None:
        self._client, self._patience, self._tell = client, patience, tell
        self._setups = {(s.contender.name, s.contender.version): s for s in setups}
        self._members: dict[str, _Member] = {}
        self._places: asyncio.Queue[_Member | None] = asyncio.Queue()
        self._vetting: set[asyncio.Task[None]] = set()
        self._failure: str | None = None
        self.threads = 0
        self.refused: dict[str, str] = {}
        self._watcher = asyncio.create_task(self._watch())

    async def ready(self) -> None:
        """Wait for a worker that matches, and for a while for the verdicts on the rest."""
        deadline = time.monotonic() + self._patience
        while not self._failure:
            if self.threads and (not self._vetting or time.monotonic() > deadline):
                return
            if self.refused and not self._vetting:
                raise UserError(self._nobody("has no worker that matches this machine"))
            await asyncio.sleep(_LOOK_SECONDS / 5)
        raise UserError(self._failure)

    async def extract(self, task: Task) -> Extracted:
        setup = self._setups[task.contender.name, task.contender.version]
        add_on = task.contender.add_on(task.page_language)
        for _ in range(_TRIES):
            member = await self._free_member()
            try:
                known = member.lacking.get(add_on)
                answer = known or await self._call(member, remote.extract, task, setup)
            except _Lost as lost:
                why = str(lost)
                await asyncio.sleep(2 * _LOOK_SECONDS)  # A worker that is going will have gone.
                continue
            finally:
                self._places.put_nowait(member)
            if isinstance(answer, Extracted):
                if answer.status == NOT_MEASURED and not known:
                    said = f"On worker {member.name}: {answer.error}"
                    answer = member.lacking[add_on] = replace(answer, error=said)
                return answer
            why = answer.reason
            self._refuse(member, why)
        raise UserError(f"The cluster lost the same task {_TRIES} times ({why}). {_RESUME}")

    async def _free_member(self) -> _Member:
        while member := await self._places.get():
            if not member.out.is_set():
                return member
        self._places.put_nowait(None)  # For the next in line.
        raise UserError(self._failure)

    async def _call(self, member: _Member, function: Callable[..., Any], *arguments: Any) -> Any:
        async def answer() -> Any:
            future = self._client.submit(function, *arguments, workers=[member.address], pure=False)
            try:
                return await future
            finally:
                future.release()

        answered, out = asyncio.create_task(answer()), asyncio.create_task(member.out.wait())
        try:
            await asyncio.wait([answered, out], return_when=asyncio.FIRST_COMPLETED)
            if not answered.done() or answered.cancelled():
                raise _Lost(f"worker {member.name} left")
            if error := answered.exception():
                raise _Lost(f"{type(error).__name__}: {' '.join(str(error).split())[:200]}")
            return answered.result()
        finally:
            answered.cancel()
            out.cancel()

    async def _watch(self) -> None:
        staffed, ever = time.monotonic(), False
        while True:
            try:
                asking = self._client.scheduler.identity(n_workers=-1)
                self._update((await asyncio.wait_for(asking, self._patience))["workers"])
            except Exception:  # Dask has several ways to say so, by how far its client has closed.
                return self._fail(f"The cluster's scheduler stopped answering. {_RESUME}")
            if self.threads or self._vetting:
                staffed, ever = time.monotonic(), ever or bool(self.threads)
            elif time.monotonic() - staffed > self._patience:
                state = f"has had no {'more ' * ever}workers for {self._patience:g} seconds"
                return self._fail(self._nobody(state) + f" {_RESUME}" * ever)
            await asyncio.sleep(_LOOK_SECONDS)

    def _update(self, workers: dict[str, dict[str, Any]]) -> None:
        running = {address: w for address, w in workers.items() if w["status"] == "running"}
        for address in self._members.keys() - running.keys():
            self._drop(self._members.pop(address))
        for address in running.keys() - self._members.keys():
            name, threads = str(running[address]["name"]), running[address]["nthreads"]
            self._members[address] = member = _Member(address, name, threads)
            self._vetting.add(vetting := asyncio.create_task(self._vet(member)))
            vetting.add_done_callback(self._vetting.discard)

    async def _vet(self, member: _Member) -> None:
        asking = self._call(member, remote.vet, list(self._setups.values()))
        try:
            refusal = await asyncio.wait_for(asking, _VET_SECONDS)
        except _Lost as lost:
            refusal = Refusal(f"it could not run Sixway, which the scheduler needs too ({lost})")
        except TimeoutError:
            refusal = Refusal("it did not answer")
        if refusal:
            self._refuse(member, refusal.reason)
        elif not member.out.is_set():
            member.accepted = True
            self.threads += member.threads
            for _ in range(member.threads * _TASKS_PER_THREAD):
                self._places.put_nowait(member)

    def _refuse(self, member: _Member, reason: str) -> None:
        if not member.out.is_set():
            self._drop(member)
            self.refused[member.name] = reason = reason.rstrip(".")
            self._tell(f"Refused worker {member.name}: {reason}.")

    def _drop(self, member: _Member) -> None:
        self.threads -= member.threads * member.accepted
        member.accepted = False
        member.out.set()

    def _nobody(self, state: str) -> str:
        refused = [f" Refused {name}: {reason}." for name, reason in self.refused.items()][:5]
        return (
            f"The cluster {state}.{''.join(refused)} "
            "Start `dask worker` on machines that have the same Sixway install as this one."
        )

    def _fail(self, failure: str) -> None:
        self._failure = failure
        for member in self._members.values():
            self._drop(member)
        self._places.put_nowait(None)
