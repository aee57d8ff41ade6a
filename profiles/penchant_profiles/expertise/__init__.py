"""Topics, keyphrases and expert profiles."""
