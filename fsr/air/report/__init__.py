"""The tables and figures of air-writing."""
