"""Users' rows with our columns beside them, written a batch at a time. Their own cells stay as they were."""
