"""What charts and pages show of a test, worked out from its summary and kept as plain data."""
