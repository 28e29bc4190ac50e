"""Random draws of a summary."""
