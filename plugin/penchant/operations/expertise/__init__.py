"""Keyphrases, topics, experts and venues."""
