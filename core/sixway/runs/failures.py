"""When a stored failure stands in for a new call, and how the user is told that it did."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from sixway.extractors import Contender
from sixway.phrases import counted, listed
from sixway.store import Store
from sixway.store.extractions import StoredAttempt, StoredFailure, failures_in, put_notice
from sixway.store.runs import Settings, StoredRun, notices_of
from sixway.vocabulary import EMPTY, OK, TIMEOUT

RETRY_LABEL = "Try stored errors and timeouts again"
"""The switch on a screen that does what --retry-failed does."""
HOW_TO_RETRY = f"To try again, add --retry-failed, or turn on “{RETRY_LABEL}”."

STORED_FAILURES, LACKING = "Stored failures", "Not measured"
_OVER_MEMORY = "It used more than "


def will_do(stored: StoredAttempt, settings: Settings, page_size: int) -> bool:
    """A failure at a limit does not stand for a call that is allowed more.

    Sixway's first release did not store the limit, and took a machine's sleep for a timeout. Such
    a failure is tried once more, and the new attempt has its limit.
    """
    if stored.status in (OK, EMPTY):
        return stored.repeats >= settings.repeats
    if settings.retry_failed:
        return False
    if stored.status == TIMEOUT:
        return (stored.seconds_allowed or 0) >= settings.limits.seconds_for(page_size)
    if stored.memory_mb is not None:
        return stored.memory_mb >= settings.limits.memory_mb
    return not (stored.error or "").startswith(_OVER_MEMORY)


def tally(failures: Iterable[StoredFailure]) -> Counter[tuple[str, str]]:
    return Counter((failure.extractor, failure.status) for failure in failures)


def described(failures: Mapping[tuple[str, str], int]) -> str:
    """From numbers by extractor and status: "2 timeouts of goose3 and 1 error of jusText"."""
    return listed(
        [
            f"{counted(number, status)} of {Contender(name, '').extractor.title}"
            for (name, status), number in failures.items()
        ]
    )


def note_reuse(store: Store, run: StoredRun) -> None:
    reused = (failure for failure in failures_in(store, run.id) if not run.made(failure.made_in))
    if numbers := tally(reused):
        message = f"{described(numbers)} came from the store, with no new attempt. {HOW_TO_RETRY}"
        put_notice(store, run.id, {"name": STORED_FAILURES, "message": message, "kind": "warning"})


def note_not_measured(store: Store, run_id: str, reasons: Iterable[str]) -> None:
    if said := " ".join(f"{reason.rstrip('.')}." for reason in reasons):
        message = f"The next run tries those pages again. {said}"
        put_notice(store, run_id, {"name": LACKING, "message": message, "kind": "warning"})


def reused_failures(store: Store, run_id: str) -> str | None:
    """What every command and screen says of a run that rests on stored failures."""
    return _noted(store, run_id, STORED_FAILURES)


def why_not_measured(store: Store, run_id: str) -> str | None:
    return _noted(store, run_id, LACKING)


def _noted(store: Store, run_id: str, name: str) -> str | None:
    return next((n["message"] for n in notices_of(store, run_id) if n["name"] == name), None)


def own_mistakes(store: Store, run_id: str) -> list[str]:
    """For each of the user's own contenders that failed, its commonest error."""
    errors = defaultdict[Contender, Counter[str]](Counter)
    for failure in failures_in(store, run_id):
        if (who := Contender(failure.extractor, failure.version)).is_own:
            errors[who][failure.error or failure.status] += 1
    said = []
    for who, counts in errors.items():
        error, number = counts.most_common(1)[0]
        which = "" if len(counts) == 1 else f", {number:,} of them" if number > 1 else ", first"
        title = who.extractor.title + f" {who.version}" * ("+" in who.version)
        said.append(
            f"{title} failed on {counted(counts.total(), 'call')}{which} with this. {error}"
        )
    return said
