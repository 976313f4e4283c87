"""Depth frame to hand cloud."""
