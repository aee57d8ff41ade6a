"""Term models: estimating, blending and ranking a person's terms."""
