"""Every setting, its default, and reading the file."""

import re
import tomllib
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal
lazy from difflib import get_close_matches

import msgspec
from msgspec import Meta, Struct, field

from penchant.config.people import PeopleSettings
from penchant.config.topics import TopicSettings
from penchant_filters.mail.styles import MarkStyle
from penchant_profiles.errors import PenchantError
from penchant_profiles.formats.plain import read_text
from penchant_profiles.sources.base import SourceSettings, Use
from penchant_profiles.sources.kinds import is_kind, kinds, uses

BLEND, ONLINE, LOCAL = "blend", "online", "local"
"""The models that mix sources. Every other model has its source's name."""
LEARNED = "learned"
"""In the log, the score that flags go by."""
BASELINE = "baseline"
RESERVED = (BLEND, ONLINE, LOCAL, LEARNED, BASELINE)
UNIGRAMS, EXPERTISE, WORK, PERSONAL = VARIANTS = tuple(
    f"{BLEND}/{one}" for one in ("unigrams", "expertise", "work", "personal")
)
RANDOM, SENDER, UNPERSONALISED = BASELINES = (
    f"{BASELINE}/random",
    f"{BASELINE}/sender",
    f"{BASELINE}/none",
)

_Rule = Annotated[str, Meta(min_length=2)]
_NAME = re.compile(r"\w[\w.@+-]{0,63}")
_KEY = re.compile(r"(?m)^[^\S\n]*(?:\[(?P<table>\w+)[.\]]|(?P<key>\w+)[^\S\n]*=[^\S\n]*)")
_ADDRESS = re.compile(r"[^\s@<>,;]+@[^\s@<>,;]+")


class ProfileSettings(Struct, frozen=True):
    pin: tuple[str, ...] = ()
    ban: tuple[str, ...] = ()
    background: str | None = None


class MailSettings(Struct, frozen=True):
    flag: bool = True
    share: Annotated[float, Meta(gt=0, le=1)] = 0.1
    per_day: Annotated[float, Meta(gt=0)] = 10
    max_per_day: Annotated[int, Meta(ge=0)] | None = None
    always: tuple[_Rule, ...] = ()
    never: tuple[_Rule, ...] = ()


class SearchSettings(Struct, frozen=True):
    engine: Literal["whoosh", "tantivy"] = "whoosh"
    personal_weight: Annotated[float, Meta(ge=0, le=100)] = 1.0


class ExperimentSettings(Struct, frozen=True):
    hold_out: Annotated[float, Meta(ge=0, le=0.5)] = 0
    interleave: tuple[str, ...] = ()


class WebSettings(Struct, frozen=True):
    port: Annotated[int, Meta(ge=0, le=65_535)] = 7362


class ArmSettings(Struct, frozen=True):
    sources: tuple[str, ...] = ()
    network: bool | None = None
    phrases: bool = True


class Config(Struct, frozen=True):
    me: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    profile: ProfileSettings = field(default_factory=ProfileSettings)
    mail: MailSettings = field(default_factory=MailSettings)
    search: SearchSettings = field(default_factory=SearchSettings)
    topics: TopicSettings = field(default_factory=TopicSettings)
    people: PeopleSettings = field(default_factory=PeopleSettings)
    experiment: ExperimentSettings = field(default_factory=ExperimentSettings)
    web: WebSettings = field(default_factory=WebSettings)
    sources: dict[str, SourceSettings] = field(default_factory=dict)
    arms: dict[str, ArmSettings] = field(default_factory=dict)

    def feeding(self, use: Use) -> list[str]:
        return [name for name, source in self.sources.items() if use in uses(source)]

    def of_kind(self, kind: str) -> list[str]:
        return [name for name, source in self.sources.items() if source.kind == kind]

    def source(self, name: str) -> SourceSettings:
        if name not in self.sources:
            raise PenchantError(f"no source is named {name!r}{nearest(name, self.sources)}")
        return self.sources[name]


_SECTIONS: dict[str, type[Struct]] = {
    "profile": ProfileSettings,
    "mail": MailSettings,
    "search": SearchSettings,
    "topics": TopicSettings,
    "people": PeopleSettings,
    "experiment": ExperimentSettings,
    "web": WebSettings,
}


def read_config(path: Path) -> Config:
    if not path.exists():
        raise PenchantError(f"there is no {path} yet; run `penchant init`")
    try:
        return parse_config(read_text(path))
    except PenchantError as error:
        raise PenchantError(f"{path}: {error}") from None


def parse_config(text: str) -> Config:
    try:
        content = tomllib.loads(with_plain_keys(text))
    except tomllib.TOMLDecodeError as error:
        raise PenchantError(f"not valid TOML: {error}") from None
    _check_keys(content, Config, "")
    for section, shape in _SECTIONS.items():
        _check_keys(content.get(section), shape, f"{section}.")
    if isinstance(sources := content.get("sources"), dict):
        content["sources"] = {name: _source(name, table) for name, table in sources.items()}
    if isinstance(content.get("me"), str):
        content["me"] = [content["me"]]
    if isinstance(arms := content.get("arms"), dict):
        content["arms"] = {name: _arm(name, table) for name, table in arms.items()}
    config = _convert(content, Config, "")
    _check_experiments(config)
    return msgspec.structs.replace(config, me=tuple(dict.fromkeys(map(address, config.me))))


def with_plain_keys(text: str) -> str:
    """`[Mail]` and `Share = ` are meant as `[mail]` and `share = `."""
    shapes: list[type[Struct]] = [Config, SourceSettings, ArmSettings, *_SECTIONS.values()]
    keys = {key for shape in shapes for key in shape.__struct_fields__}

    def plain(found: re.Match[str]) -> str:
        is_ours = (found["table"] or found["key"]).lower() in keys
        return found[0].lower().replace("\xa0", " ") if is_ours else found[0]

    return _KEY.sub(plain, text)


def address(text: str) -> str:
    """Also takes `Ann <ann@example.org>`."""
    found = _ADDRESS.findall(text)
    if len(found) != 1:
        raise PenchantError(f"{text!r} is not one mail address")
    return str(found[0]).lower()


def nearest(word: str, valid: Collection[str], likeness: float = 0.3) -> str:
    """The end of a sentence about a mistyped word."""
    close = get_close_matches(word.lower(), list(valid), n=1, cutoff=likeness)
    return f"; did you mean {close[0]!r}?" if close else ""


def check_name(name: str) -> None:
    if not _NAME.fullmatch(name) or name in RESERVED:
        raise PenchantError(
            f"{name!r} cannot name a source: use up to 64 letters, digits, dots and dashes, "
            f"other than {', '.join(RESERVED)}"
        )


def _source(name: str, table: Any) -> SourceSettings:
    check_name(name)
    prefix = f"sources.{name}."
    if isinstance(table, dict) and "password" in table:
        raise PenchantError(f"{prefix}password: no secret belongs here; use password_command")
    _check_keys(table, SourceSettings, prefix)
    for key in {"kind", "use", "oauth"}.intersection(table if isinstance(table, dict) else ()):
        table[key] = _in_lower_case(table[key])
    source = _convert(table, SourceSettings, prefix)
    # A kind that is no misspelling may be an uninstalled package's, and fails that source alone.
    if not is_kind(source.kind) and (hint := nearest(source.kind, kinds(), likeness=0.75)):
        raise PenchantError(f"{prefix}kind: there is no {source.kind!r}{hint}")
    MarkStyle.parse(source.mark)
    return source


def _arm(name: str, table: Any) -> ArmSettings:
    check_name(name)
    _check_keys(table, ArmSettings, f"arms.{name}.")
    return _convert(table, ArmSettings, f"arms.{name}.")


def _check_experiments(config: Config) -> None:
    if len(set(pair := config.experiment.interleave)) not in (0, 2) or len(pair) > 2:
        raise PenchantError("experiment.interleave: name two different arms, or none")
    profiled = config.feeding("profile")
    for name, arm in config.arms.items():
        if name in config.sources:
            raise PenchantError(f"arms.{name}: a source has that name, and is an arm already")
        for source in arm.sources:
            if source not in profiled:
                cause = f"no source named {source!r} feeds the profile{nearest(source, profiled)}"
                raise PenchantError(f"arms.{name}.sources: {cause}")
    models = [*profiled, *config.arms, BLEND, ONLINE, LOCAL, "work", "personal"]
    for name, settings in config.sources.items():
        if settings.profile and settings.profile.partition("/")[0] not in models:
            cause = f"there is no model {settings.profile!r}{nearest(settings.profile, models)}"
            raise PenchantError(f"sources.{name}.profile: {cause}")


def _in_lower_case(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_in_lower_case, value))
    return value.strip().lower() if isinstance(value, str) else value


def _check_keys(table: Any, shape: type[Struct], prefix: str) -> None:
    valid = shape.__struct_fields__
    for key in table if isinstance(table, Mapping) else ():
        if key not in valid:
            raise PenchantError(f"unknown setting {prefix + key!r}{nearest(key, valid)}")


def _convert[S: Struct](content: Any, shape: type[S], prefix: str) -> S:
    try:
        return msgspec.convert(content, shape, strict=False)
    except msgspec.ValidationError as error:
        cause, _, place = str(error).partition(" - at `$.")
        raise PenchantError(f"{(prefix + place).strip('.`')}: {cause}") from None
