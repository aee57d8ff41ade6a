"""The application's errands."""

from flask import current_app

from penchant.operations.errands import Errands


def errands() -> Errands:
    found: Errands = current_app.extensions.setdefault("errands", Errands())
    return found
