"""From what the user wrote to their models."""
