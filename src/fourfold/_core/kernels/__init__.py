"""Sorting, ranking and threads, tuned for long arrays."""
