"""The JSON API, for launchers and editors."""
