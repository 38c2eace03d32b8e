"""A run as it is read back: its contenders, its pages and their counts."""

from core.results.contenders import RunContender
from core.results.loading import Results, load_results

__all__ = ["Results", "RunContender", "load_results"]
