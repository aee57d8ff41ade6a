"""Changes how much mail is flagged."""

import tomlkit

from penchant.config.editing import editing
from penchant.home import Home


def set_amounts(home: Home, share: float, per_day: float, max_per_day: int | None) -> None:
    """A running daemon sets the new threshold by itself, and new mail waits for that."""
    with editing(home.paths.config) as document:
        mail = document.setdefault("mail", tomlkit.table())
        for key, value in {"share": share, "per_day": per_day, "max_per_day": max_per_day}.items():
            if value is None:
                mail.pop(key, None)
            elif value != getattr(home.config.mail, key):
                mail[key] = int(value) if value % 1 == 0 else value
    home.reload()
