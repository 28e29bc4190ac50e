"""Searching a score's cuts, and checking the choice."""
