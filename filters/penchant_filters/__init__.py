"""What someone sees: a model and items in, explained scores out."""
