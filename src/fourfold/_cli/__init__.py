"""Flags to keywords, and results to exit statuses."""
