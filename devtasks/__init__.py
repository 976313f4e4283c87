"""The tasks that only a checkout has."""
