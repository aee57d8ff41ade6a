"""Measurements of the product on the public data in ../shared. See docs/benchmarks.md."""
