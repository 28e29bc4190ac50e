"""Bands of a score: what each one means, and the two cuts that leave a grey zone."""
