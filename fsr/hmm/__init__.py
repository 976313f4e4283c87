"""Hidden Markov models of transitions, their networks, and the built-in engine."""
