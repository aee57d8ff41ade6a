"""Replays, the survey and reports."""
