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
HOW_TO_RETRY = "You can have stored errors and timeouts tried again (--retry-failed)."

# The names of a run's notices.
STORED_FAILURES = "Stored failures"
_NOT_MEASURED = "Not measured"


def will_do(stored: StoredAttempt, settings: Settings, page_size: int) -> bool:
    """Return whether a stored attempt can stand in for a call with these settings.

    A failure at a limit does not stand for a call that is allowed more. So one whose limit was not
    stored is tried once more, and the new attempt has its limit.
    """
    if stored.status in (OK, EMPTY):
        return stored.repeats >= settings.repeats
    if settings.retry_failed:
        return False
    if stored.status == TIMEOUT:
        return (stored.seconds_allowed or 0) >= settings.limits.seconds_for(page_size)
    return stored.memory_mb is None or stored.memory_mb >= settings.limits.memory_mb


def tally(failures: Iterable[StoredFailure]) -> Counter[tuple[str, str]]:
    """Count failures by extractor and status."""
    return Counter((failure.extractor, failure.status) for failure in failures)


def described(failures: Mapping[tuple[str, str], int]) -> str:
    """Put a tally into words, such as "2 timeouts of goose3 and 1 error of jusText"."""
    return listed(
        [
            f"{counted(number, status)} of {Contender(name, '').extractor.title}"
            for (name, status), number in failures.items()
        ]
    )


def note_reuse(store: Store, run: StoredRun) -> None:
    """Give the run a notice of the failures that it took from the store, if it took any."""
    reused = (failure for failure in failures_in(store, run.id) if not run.made(failure.made_in))
    if numbers := tally(reused):
        message = f"{described(numbers)} came from the store, with no new attempt. {HOW_TO_RETRY}"
        put_notice(store, run.id, {"name": STORED_FAILURES, "message": message, "kind": "warning"})


def note_not_measured(store: Store, run_id: str, reasons: Iterable[str]) -> None:
    """Give the run a notice of why some pages were not measured, if there are reasons."""
    if said := " ".join(f"{reason.rstrip('.')}." for reason in reasons):
        message = f"The next run tries those pages again. {said}"
        put_notice(store, run_id, {"name": _NOT_MEASURED, "message": message, "kind": "warning"})


def reused_failures(store: Store, run_id: str) -> str | None:
    """Return what every command and screen says of a run that rests on stored failures."""
    return _message_of(store, run_id, STORED_FAILURES)


def why_not_measured(store: Store, run_id: str) -> str | None:
    """Return the run's notice of why some pages were not measured, if it has one."""
    return _message_of(store, run_id, _NOT_MEASURED)


def own_mistakes(store: Store, run_id: str) -> list[str]:
    """Return a sentence for each own contender that failed, with its commonest error."""
    errors: dict[Contender, Counter[str]] = defaultdict(Counter)
    for failure in failures_in(store, run_id):
        contender = Contender(failure.extractor, failure.version)
        if contender.is_own:
            errors[contender][failure.error or failure.status] += 1
    return [_commonest_error(contender, counts) for contender, counts in errors.items()]


def _commonest_error(contender: Contender, errors: Counter[str]) -> str:
    error, number = errors.most_common(1)[0]
    title = contender.extractor.title
    if "+" in contender.version:  # A working copy, which its title does not tell from the release.
        title += f" {contender.version}"
    calls = counted(errors.total(), "call")
    if len(errors) > 1:
        calls += f", {number:,} of them" if number > 1 else ", first"
    return f"{title} failed on {calls} with this. {error}"


def _message_of(store: Store, run_id: str, name: str) -> str | None:
    return next((n["message"] for n in notices_of(store, run_id) if n["name"] == name), None)
