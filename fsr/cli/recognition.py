"""Tasks that train and use a recogniser."""
