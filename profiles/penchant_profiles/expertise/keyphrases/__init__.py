"""The key phrases of one document, by a learned ranker."""
