"""Commands: each parses, calls an operation and prints."""
