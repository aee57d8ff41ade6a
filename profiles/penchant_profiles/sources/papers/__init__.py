"""Services that list papers."""
