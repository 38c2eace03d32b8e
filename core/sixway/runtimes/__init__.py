"""Contenders run here: in other processes, with limits on time and memory, and with no network."""

from sixway.runtimes.add_ons import WithAddOns
from sixway.runtimes.environments import Environment, environment
from sixway.runtimes.installs import Unavailable
from sixway.runtimes.pool import Pool, retire_workers, shared_pool
from sixway.runtimes.tasks import NOT_MEASURED, Executor, Extracted, Limits, Task

__all__ = [
    "NOT_MEASURED",
    "Environment",
    "Executor",
    "Extracted",
    "Limits",
    "Pool",
    "Task",
    "Unavailable",
    "WithAddOns",
    "environment",
    "retire_workers",
    "shared_pool",
]
