"""The exceptions that users are meant to read."""

TOO_BIG = "It does not fit in this machine's memory. A page needs up to 25 times its size."


class UserError(Exception):
    """A mistake that the user can mend. Shown as a message, never as a traceback."""


class CannotWork(UserError):
    """The disk, the store or the cache has failed. No page or extractor is to blame for it."""


def plain_message(error: BaseException) -> str | None:
    """Return what to tell the user about an error, or None if it is a fault in Sixway itself."""
    match error:
        case UserError():
            return str(error)
        case OSError(strerror=str(reason)):
            return f"{reason}: {error.filename}." if error.filename else f"{reason}."
        case MemoryError():
            return "This machine has run out of memory."
        case ImportError():
            return f"Part of Sixway's installation is missing ({error}). Install Sixway again."
    return None
