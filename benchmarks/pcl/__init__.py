"""PCL as a speed peer and as the oracle of the descriptors."""
