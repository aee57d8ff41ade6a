"""What a service lets its users download."""
