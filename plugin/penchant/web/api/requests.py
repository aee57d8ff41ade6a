"""What the JSON API may be asked."""

from typing import Annotated

from msgspec import Meta, Struct

from penchant_filters.search.parsing import MAX_QUERY_LENGTH

_Query = Annotated[str, Meta(max_length=MAX_QUERY_LENGTH, description="As in `penchant search`.")]
_Limit = Annotated[int, Meta(ge=1, le=1000)]
_Key = Annotated[int, Meta(ge=1, le=10**12, description="A hit's.")]
_Profile = Annotated[str, Meta(description="A source whose model is used in place of the blend.")]
_Plain = Annotated[bool, Meta(description="Turns personalisation off.")]
_Text = Annotated[str, Meta(max_length=10**6)]


class _Strict(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Nothing(_Strict, frozen=True):
    pass


class Search(_Strict, frozen=True):
    q: _Query
    limit: _Limit = 10
    offset: Annotated[int, Meta(ge=0, le=10**5)] = 0
    profile: _Profile = ""
    plain: _Plain = False


class Choice(_Strict, frozen=True):
    """A hit, and the search that gave it."""

    q: _Query
    key: _Key
    rank: Annotated[int, Meta(ge=1, le=10**5)] = 1
    profile: _Profile = ""
    plain: _Plain = False


class ItemKey(_Strict, frozen=True):
    key: _Key


class Text(_Strict, frozen=True):
    text: _Text
    title: _Text = ""


class Texts(_Strict, frozen=True):
    items: Annotated[list[Text], Meta(max_length=1000)]
    profile: _Profile = ""


class Draft(Text, frozen=True):
    limit: _Limit = 10


class Terms(_Strict, frozen=True):
    top: _Limit = 20
    profile: _Profile = ""


class Topic(_Strict, frozen=True):
    topic: str
    limit: _Limit = 10
    group: str = ""


class Period(_Strict, frozen=True):
    days: Annotated[float, Meta(gt=0, le=366)] = 1
