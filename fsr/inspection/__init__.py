"""Pictures of recordings and of the method."""
