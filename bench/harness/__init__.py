"""Starts brokers, measures them and reports; run.py is the way in."""


class BenchError(Exception):
    """The benchmark cannot go on, or its results cannot be trusted."""
