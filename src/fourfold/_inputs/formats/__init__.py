"""One reader for each kind of file and frame, all giving batches of cells."""
