"""A metric with the interval that suits it and the study's design."""
