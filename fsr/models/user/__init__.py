"""A user's own class as a recipe, and the models that it makes."""
