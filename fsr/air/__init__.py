"""Air-written numerals."""
