"""Who someone is: documents in, term models out."""
