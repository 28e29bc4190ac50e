"""One declaration for each command: its options, its work and its result."""
