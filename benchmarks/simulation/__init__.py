"""The populations, designs and bookkeeping of coverage.py and guarantee.py."""
