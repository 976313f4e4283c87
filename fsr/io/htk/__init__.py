"""HTK's parameter, model and label files, to and from plain arrays."""
