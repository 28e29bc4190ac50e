"""A validation put to use: on unlabelled rows, on new rows, and period by period."""
