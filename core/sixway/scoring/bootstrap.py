"""Use `sixway.scoring.figures`."""

from sixway.scoring.figures import MIN_PAGES, Figures

Estimate = Figures
estimate = Figures
__all__ = ["MIN_PAGES"]
