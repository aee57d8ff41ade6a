"""Trees of files: documents, mail and bibliographies."""
