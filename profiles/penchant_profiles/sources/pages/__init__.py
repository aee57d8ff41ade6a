"""Feeds and home pages."""
