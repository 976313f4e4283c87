"""The engine that runs HTK's tools."""
