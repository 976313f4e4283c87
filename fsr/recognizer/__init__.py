"""Recipes, and the recogniser that they train."""
