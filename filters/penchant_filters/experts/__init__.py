"""Ranking people and venues."""
