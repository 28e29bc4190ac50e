"""What rows are reduced to."""
