"""A run as it is read back: its contenders, its pages and their counts."""

from sixway.runs.results.contenders import RunContender
from sixway.runs.results.counts import Results, load_results
from sixway.store.results import RunPage

__all__ = ["Results", "RunContender", "RunPage", "load_results"]
