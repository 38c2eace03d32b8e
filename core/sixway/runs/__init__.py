"""Runs: contenders on a suite's pages, with its labels as they stood."""
