"""A simulated signer and sensor that yield a corpus."""
