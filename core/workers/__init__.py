"""Contenders run here: in other processes, with limits on time and memory, and with no network."""

from core.workers.environments import Environment, environment
from core.workers.installing import Unavailable
from core.workers.pool import Pool, shared_pool
from core.workers.tasks import Extracted, Limits, Task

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
