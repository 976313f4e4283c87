"""Hand cloud to named feature vector, and the feature cache."""
