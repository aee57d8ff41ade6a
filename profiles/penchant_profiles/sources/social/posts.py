"""What the sources of posts and bios agree on."""

import regex

from penchant_profiles.document import Document, Kind, Part, Person
from penchant_profiles.formats.plain import valid_unicode

MAX_POSTS = 500
"""As in the paper."""
MAX_FOLLOWS = 500

_MENTION = regex.compile(r"(?<![\w@])@\w[\w.-]*(?:@[\w.-]+)?")
_HASHTAG = regex.compile(r"(?<![\w&/])#(\p{L}\w*)")
_WORD_BREAK = regex.compile(r"(?<=\p{Ll}{2})(?=\p{Lu}\p{Ll}{2})|_")
_NAME = regex.compile(r"[\p{L}\p{M}][\p{L}\p{M} .'’-]*")
_NAME_WORDS = 2


def post(public_id: str, text: str, written: float | None = None) -> Document:
    """A post or someone's bio, from plain text. Mentions go, and #IceSheets is two words."""
    text = _HASHTAG.sub(lambda tag: f"#{_WORD_BREAK.sub(' ', tag[1])},", _MENTION.sub(",", text))
    return Document(Kind.PROFILE, public_id, "", valid_unicode(text).strip(" ,\n"), written=written)


def own_bio(public_id: str, text: str, display_name: str, handle: str) -> Document:
    """It also tells what the user is called. A display name often goes on, after an emoji or a
    comma, to say what they care about, and that must stay in the profile."""
    words = found[0].split() if (found := _NAME.search(display_name)) else []
    proper = [word for word in words if not word.islower() and not word.endswith(".")] or words
    names = [" ".join(proper[:_NAME_WORDS]), handle]
    people = tuple(Person(valid_unicode(name), part=Part.ALIAS) for name in names if name)
    return Document(Kind.PROFILE, public_id, "", post(public_id, text).text, people)
