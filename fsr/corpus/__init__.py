"""Files to recordings. Depth leaves here in metres."""
