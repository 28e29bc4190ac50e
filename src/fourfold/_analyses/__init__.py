"""One question a file: summaries in, plain records out."""
