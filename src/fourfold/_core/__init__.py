"""Summaries of data, the metric catalogue, estimates and errors."""
