"""Tasks that write the paper's tables."""
