"""Tests, and their adjustment."""
