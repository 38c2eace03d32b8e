"""Extraction on Dask's workers. The caller stays the one writer to the store."""

from core.cluster.connecting import Cluster, connect

__all__ = ["Cluster", "connect"]
