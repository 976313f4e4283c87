"""The front end of depth frames and clouds: first the `hand`, and then its `descriptors`."""
