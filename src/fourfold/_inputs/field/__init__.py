"""Rows from the field, which are read as a validation's were."""
