"""The ways of scoring that experiments compare. Every source is one, with no set-up."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from penchant.config.settings import (
    BLEND,
    EXPERTISE,
    LEARNED,
    LOCAL,
    ONLINE,
    PERSONAL,
    RANDOM,
    SENDER,
    UNIGRAMS,
    UNPERSONALISED,
    WORK,
    Config,
)
from penchant.experiments.evidence import ArmInfo, Purpose
from penchant_profiles.sources.kinds import kind_named


@dataclass(frozen=True, slots=True)
class Arm:
    """How a model is made."""

    purpose: Purpose
    sources: tuple[str, ...]
    network: bool | None = None
    """None: as each source is set."""
    phrases: bool = True
    words: int | None = None
    """Only this many of the latest."""
    topics: bool = False
    """Only the expertise topics."""

    def has_network(self, config: Config, source: str) -> bool:
        return config.sources[source].network if self.network is None else self.network


def arms_of(config: Config, written: Collection[str], networked: Collection[str]) -> dict[str, Arm]:
    """Given the sources that hold the user's own text, and those that hold their network's."""
    weighted = tuple(name for name in written if config.sources[name].weight)
    arms = {BLEND: Arm(Purpose.MIX, weighted)}
    for name in written:
        arms[name] = Arm(Purpose.SOURCE, (name,))
        if name in networked:
            flipped = not config.sources[name].network
            arms[f"{name}/{'network' if flipped else 'alone'}"] = Arm(
                Purpose.NETWORK, (name,), flipped
            )
    if len({_origin(config, name) for name in weighted}) > 1:
        for origin in (ONLINE, LOCAL):
            members = tuple(name for name in weighted if _origin(config, name) == origin)
            arms[origin] = Arm(Purpose.MIX, members)
    arms[UNIGRAMS] = Arm(Purpose.MIX, weighted, phrases=False)
    arms[EXPERTISE] = Arm(Purpose.MIX, weighted, network=False, topics=True)
    for name, declared in config.arms.items():
        members = tuple(one for one in declared.sources or weighted if one in written)
        arms[name] = Arm(Purpose.MIX, members, declared.network, declared.phrases)
    return arms


def info_of(config: Config, arms: Mapping[str, Arm], name: str) -> ArmInfo | None:
    """None for a name in the log that means nothing any more."""
    if name in (RANDOM, SENDER, UNPERSONALISED):
        return ArmInfo(Purpose.BASELINE)
    if name == LEARNED:
        return ArmInfo(Purpose.LEARNED, origin="both")
    if not (arm := arms.get(BLEND if name in (WORK, PERSONAL) else name)):
        return None
    origins = {_origin(config, one) for one in arm.sources}
    source = "" if arm.purpose is Purpose.MIX else arm.sources[0]
    return ArmInfo(
        arm.purpose,
        source,
        config.sources[source].kind if source else "",
        origins.pop() if len(origins) == 1 else "both",
        any(arm.has_network(config, one) for one in arm.sources),
        arm.words or 0,
    )


def _origin(config: Config, source: str) -> str:
    return ONLINE if kind_named(config.sources[source].kind).is_online_profile else LOCAL
