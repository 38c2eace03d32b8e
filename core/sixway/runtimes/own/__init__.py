"""Contenders that a user names on the command line or in Python, and never in a browser."""

from sixway.runtimes.own.naming import Permissions, as_contender, copies_not_run, is_own_spec

__all__ = ["Permissions", "as_contender", "copies_not_run", "is_own_spec"]
