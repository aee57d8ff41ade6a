"""Scoring mail, deciding what to flag, and writing marks."""
