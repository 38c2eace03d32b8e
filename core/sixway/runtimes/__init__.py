"""Contenders run here: in other processes, with limits on time and memory, and with no network."""

from sixway.runtimes.environments import Environment, environment
from sixway.runtimes.installs import Unavailable
from sixway.runtimes.pool import Pool, shared_pool
from sixway.runtimes.tasks import Extracted, Limits, Task

__all__ = [
    "Environment",
    "Extracted",
    "Limits",
    "Pool",
    "Task",
    "Unavailable",
    "environment",
    "shared_pool",
]
