"""What a reader should be told, and whether a gate is met."""
