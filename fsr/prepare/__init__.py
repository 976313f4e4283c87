"""Index, check and export a corpus."""
