"""Term vectors and model snapshots: derived data that is rebuilt when lost."""
