"""What is said when the store or the disk fails under the server."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from pages.server.identity import is_admitted
from pages.widgets.display import problem
from sixway.errors import CannotWork, plain_message

FOR_OUTSIDERS = "This server cannot show that just now. Try again later, or tell whoever runs it."


def show_fault(error: Exception) -> bool:
    """For whatever a screen, a callback or a fragment lets through. Only members learn of paths."""
    if message := plain_message(error):
        problem(message if is_admitted() else FOR_OUTSIDERS)
    return message is not None


def log_faults_briefly() -> None:
    """Streamlit logs a traceback before it calls `show_fault`. A full disk needs only a line."""

    def brief(record: logging.LogRecord) -> bool:
        if record.exc_info and isinstance(fault := record.exc_info[1], CannotWork):
            record.msg, record.args, record.exc_info = "sixway: %s", (fault,), None
        return True

    logging.getLogger("streamlit.error_util").addFilter(brief)


@contextmanager
def ending_on_a_fault() -> Iterator[None]:
    """While the server starts. It would print a traceback for any exception, SystemExit too."""
    try:
        yield
    except Exception as error:
        if (message := plain_message(error)) is None:
            raise
        print(f"sixway: {message}", file=sys.stderr, flush=True)
        os._exit(2)
