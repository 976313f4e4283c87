"""Tasks for air-written numerals."""
