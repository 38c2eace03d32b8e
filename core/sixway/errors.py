"""The one exception that users are meant to read."""


class UserError(Exception):
    """A mistake that the user can mend. Shown as a message, never as a traceback."""
