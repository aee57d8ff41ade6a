"""Penchant learns what you care about, flags your mail and reranks your searches."""
