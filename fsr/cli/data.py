"""Tasks that prepare and look at a corpus."""
