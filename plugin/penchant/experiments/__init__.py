"""Which profile source helps most."""
