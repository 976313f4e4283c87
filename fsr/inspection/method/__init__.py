"""The method's own figures, drawn from a corpus."""
