"""The questions asked of a run's results: the verdict, comparisons, sweeps, tuning and cost."""
