"""Backing a home up, and restoring it."""
