"""The fitted model that `--profile` asks for, or why there is none."""

from penchant.caches.snapshot import Snapshot
from penchant.config.settings import BLEND, EXPERTISE, LOCAL, ONLINE, PERSONAL, WORK, Config
from penchant.home import Home
from penchant_profiles.errors import PenchantError


def arm_named(config: Config, profile: str | None) -> str:
    """What `--profile` means. "work" and "personal" are the survey's, unless they are taken."""
    is_taken = profile in config.sources or profile in config.arms
    if not is_taken and f"{BLEND}/{profile}" in (WORK, PERSONAL, EXPERTISE):
        return f"{BLEND}/{profile}"
    return profile or BLEND


def require_model(home: Home, profile: str | None) -> tuple[Snapshot, str]:
    snapshot, arm = home.snapshots.current(), arm_named(home.config, profile)
    if snapshot and arm in snapshot.summary.arms:
        return snapshot, arm
    raise no_model(home, arm)


def no_model(home: Home, arm: str) -> PenchantError:
    if arm == BLEND:
        return PenchantError(
            "there is no profile yet: add a source with your own writing and run `penchant sync`"
        )
    if arm in (ONLINE, LOCAL):
        return PenchantError(f"{arm} is a model only once you have sources of both kinds")
    if arm == EXPERTISE:
        return PenchantError("your own writing has no topic after a skill type yet")
    if arm in (WORK, PERSONAL):
        return PenchantError(f"{arm} is a model only once `penchant survey` has such answers")
    if arm in home.config.arms or "/" in arm:
        return PenchantError(f"there is no model {arm}; a new arm gets one at the next sync")
    home.config.source(arm)
    if arm not in home.config.feeding("profile"):
        return PenchantError(f"{arm} is not used for the profile")
    return PenchantError(f"{arm} has given none of your own writing yet; see `penchant status`")
