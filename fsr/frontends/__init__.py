"""Recordings to features. All that differs between kinds of input lies behind `FrontEnd`."""
