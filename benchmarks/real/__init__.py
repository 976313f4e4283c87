"""Every figure that the docs give on real recordings. It uses only fsr's documented interface."""
