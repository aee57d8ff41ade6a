"""Searching, and reranking other programs' hits."""
