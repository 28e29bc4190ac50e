"""One question a file: a summary in, a plain record out."""
