"""The public functions: read, analyse, and return a result that can show itself."""
