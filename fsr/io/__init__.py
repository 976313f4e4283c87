"""One reader a format, from file to array."""
