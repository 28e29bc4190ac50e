"""For each kind of result: its JSON, its document, and its tables of numbers."""
