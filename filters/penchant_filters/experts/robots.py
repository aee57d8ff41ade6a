"""Which senders are programs, though their mail is not marked as bulk."""

import re
from functools import lru_cache

_ROBOT = re.compile(
    r"(?:^|[-_.+\[ ])(?:bot|robot|jenkins|gerrit|bugzilla|jira|cron|daemon|postmaster|bounces?"
    r"|notifications?|newsletters?|digest|alerts?|builds?|buildbot|noreply)(?:$|[-_.+\] ])",
    re.I,
)
_NAMESAKE = re.compile(r"\w\.? jenkins\b|\bjenkins, \w|\bgerrit \w|, gerrit\b|\b[dl]e bot\b", re.I)
_MACHINERY = re.compile(r"\b(?:ci|builds?|review|server|via|jira)\b", re.I)


@lru_cache(maxsize=1 << 13)
def is_robot(name: str, address: str) -> bool:
    """Sarah Jenkins and Gerrit Vos are none."""
    if not address or (_NAMESAKE.search(name) and not _MACHINERY.search(name)):
        return False
    return any(map(_ROBOT.search, [address.partition("@")[0], name]))
