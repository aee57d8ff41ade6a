"""Penchant learns what you care about, flags your mail and reranks your searches.

The names in `__all__` are the Python API; see docs/python.md.
"""

from importlib import import_module
from typing import TYPE_CHECKING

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

if TYPE_CHECKING:
    from penchant.api.face import Penchant
    from penchant.api.records import Hit, Page, Ranked, Reason, Score, WhooshHit, WhooshPage
    from penchant_profiles.errors import PenchantError
else:

    def __getattr__(name):
        """Every command imports this package, and none needs the API."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module = "face" if name in ("Penchant", "PenchantError") else "records"
        return getattr(import_module(f"penchant.api.{module}"), name)

    def __dir__():
        return [*globals(), *__all__]
