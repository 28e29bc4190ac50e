"""Limits in closed form."""
