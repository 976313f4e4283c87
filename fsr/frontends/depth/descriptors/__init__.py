"""Hand cloud to named feature vector, and the store of all features."""
