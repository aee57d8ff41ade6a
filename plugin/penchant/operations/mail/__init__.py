"""Scoring, flagging and learning from mail."""
