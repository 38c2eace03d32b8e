"""Suites: named sets of pages, and every way of labelling them."""
