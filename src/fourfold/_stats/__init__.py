"""Intervals, tests and resampling: one method a file."""
