"""The improved recipe: a learnt embedding of hand shapes, and tied letter states over it."""
