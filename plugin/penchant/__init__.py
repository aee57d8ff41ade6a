"""Penchant learns what you care about, flags your mail and reranks your searches.

The names in `__all__` are the Python API; see docs/python.md.
"""

# Every command imports this package, and none needs the API.
lazy from penchant.api.face import Penchant
lazy from penchant.api.records import Hit, Page, Ranked, Reason, Score, WhooshHit, WhooshPage
lazy from penchant_profiles.errors import PenchantError

__all__ = [
    "Hit",
    "Page",
    "Penchant",
    "PenchantError",
    "Ranked",
    "Reason",
    "Score",
    "WhooshHit",
    "WhooshPage",
]
