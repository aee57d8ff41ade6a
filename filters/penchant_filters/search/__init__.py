"""The index, queries, reranking and snippets."""
