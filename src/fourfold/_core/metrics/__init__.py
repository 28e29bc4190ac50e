"""Every metric's declaration, its names, and bounds on it."""
