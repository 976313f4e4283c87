"""The improved recipe: a shape network, a context network taught by composed words, and HMMs."""
