"""Adding sources without a terminal, keeping uploaded ones, and taking any away."""
