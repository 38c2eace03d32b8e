"""Extraction on Dask's workers. The caller stays the one writer to the store."""

from sixway.runtimes.cluster.connection import Cluster, connect

__all__ = ["Cluster", "connect"]
