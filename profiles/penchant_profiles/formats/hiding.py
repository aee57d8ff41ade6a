"""Which of a word processor's styles hide their text."""

from dataclasses import dataclass, field

_MAX_ANCESTORS = 20  # they may form a circle


@dataclass(frozen=True, slots=True)
class Styles:
    parents: dict[str, str] = field(default_factory=dict)
    hiding: dict[str, bool] = field(default_factory=dict)
    """Of the styles that say so themselves."""

    def hides(self, name: str, *, otherwise: bool = False) -> bool:
        for _ in range(_MAX_ANCESTORS):
            if name in self.hiding or name not in self.parents:
                break
            name = self.parents[name]
        return self.hiding.get(name, otherwise)
