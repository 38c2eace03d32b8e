"""The Python interface. `sixway` itself offers all of it."""

from sixway.api.comparison import compare, open_run
from sixway.api.run import Run, Verdict

__all__ = ["Run", "Verdict", "compare", "open_run"]
