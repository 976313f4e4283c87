"""The recipes, the models that they fit, and the model file."""
