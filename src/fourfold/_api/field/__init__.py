"""A validation put to use on rows from the field."""
