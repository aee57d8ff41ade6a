"""The text of an RTF file."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from penchant_profiles.errors import UnreadableError
from penchant_profiles.formats.office import is_typed_field
from penchant_profiles.formats.typeface import Run, is_for_code, prose

_TOKEN = re.compile(
    rb"\\(?P<word>[a-zA-Z]{1,32})(?P<number>-?\d{1,10})? ?"
    rb"|(?P<text>(?:\\'[0-9a-fA-F]{2}|\\[\\{}]|[^\\{}])++)|\\(?P<symbol>.)|[{}]",
    re.S,
)
_ESCAPED = re.compile(rb"\\'([0-9a-fA-F]{2})|\\([\\{}])|[\r\n]")
_UNSEEN = re.compile(
    r"\*|(?:font|color|file|rev)tbl|stylesheet|info|pict|object|(?:head|foot)er[lrf]?|fldinst"
    r"|list(?:text|table|overridetable)|pntext|xe|tc|mmath|nonshppict|annotation"
)
_HIDING = ("v", "deleted")  # like bold, these can be turned off within their group
_BEYOND_ASCII = re.compile(r"[^\0-\x7f]")
_INSTRUCTION = re.compile(rb"(?:\\[a-zA-Z]+-?\d* ?|[\s{}])*+(\w*)")
_SHOWN = dict.fromkeys(("par", "line", "sect", "page", "row", "footnote", "\n", "\r"), "\n")
_SHOWN |= dict.fromkeys(("tab", "cell", "nestcell", "emspace", "enspace", "bullet", "~"), " ")
_SHOWN |= {"emdash": "—", "endash": "–", "lquote": "‘", "rquote": "’", "_": "-"}
_SHOWN |= {"ldblquote": "“", "rdblquote": "”"}
_CODE_PAGES = {77: "mac_roman", 128: "cp932", 129: "cp949", 134: "gbk", 136: "cp950"}
_CODE_PAGES |= {161: "cp1253", 162: "cp1254", 163: "cp1258", 177: "cp1255", 178: "cp1256"}
_CODE_PAGES |= {186: "cp1257", 204: "cp1251", 222: "cp874", 238: "cp1250"}
_MAX_DEPTH = 1000


class _Group(NamedTuple):
    unseen: str = ""
    """The word that hid it."""
    font: int | None = None
    stand_ins: int = 1
    """How many characters follow each Unicode one, for programs that know no Unicode."""


def rtf_text(data: bytes) -> tuple[str, str]:
    if b"{\\rtf" not in data[:100]:
        raise UnreadableError("cannot be opened: it is no RTF")
    with suppress(UnicodeDecodeError):  # scripts and text editors put UTF-8 in as it is
        data = _BEYOND_ASCII.sub(lambda one: rf"{{\uc0\u{ord(one[0])}}}", data.decode()).encode()
    text = prose(_shown(data, data.index(b"{\\rtf")))
    return "", text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # joins pairs


def _shown(data: bytes, at: int) -> Iterator[Run]:
    group, outer = _Group(), list[_Group]()
    usual, usual_font, by_font = "cp1252", 0, dict[int, str]()
    stand_ins, is_typed, code_fonts = 0, True, set[int]()
    while token := _TOKEN.match(data, at):
        at, number = token.end(), int(token["number"] or 0)
        word = (token["word"] or token["symbol"] or b"").decode("latin-1")
        font = usual_font if group.font is None else group.font
        if token["text"] and not group.unseen:
            text = _ESCAPED.sub(_unescaped, token["text"])
            yield text[stand_ins:].decode(by_font.get(font, usual), "replace"), font in code_fonts
            stand_ins = max(stand_ins - len(text), 0)
            continue
        stand_ins = 0
        if token["text"]:
            if group.unseen == "fonttbl" and is_for_code(token["text"][:100].decode("latin-1")):
                code_fonts.add(font)
        elif token[0] == b"{":
            outer.append(group)
            if len(outer) > _MAX_DEPTH:
                raise UnreadableError("its groups are nested too deeply")
        elif token[0] == b"}":
            group = outer.pop()
            if not outer:
                return
        elif word == "bin":
            at += max(number, 0)
        elif word == "ansicpg":
            with suppress(LookupError):
                usual = codecs.lookup("mac_roman" if number == 10000 else f"cp{number}").name
        elif word == "deff":
            usual_font = number
        elif word == "f":
            group = group._replace(font=number)
        elif word == "plain":
            group = group._replace(
                font=None, unseen="" if group.unseen in _HIDING else group.unseen
            )
        elif word in _HIDING and group.unseen in ("", word):
            group = group._replace(unseen="" if token["number"] == b"0" else word)
        elif word == "fcharset" and number in _CODE_PAGES:
            by_font[font] = _CODE_PAGES[number]
        elif word == "uc":
            group = group._replace(stand_ins=max(number, 0))
        elif word == "u" and not group.unseen:
            yield chr(number % (0x10000 if number < 0 else 0x110000)), font in code_fonts
            stand_ins = group.stand_ins
        elif word == "*" and data.startswith(b"\\footnote", at):
            pass  # the star bids a reader pass over what it does not know
        elif (word == "fldrslt" and not is_typed) or (
            _UNSEEN.fullmatch(word) and not token["number"]
        ):
            group = group._replace(unseen=word)
            if word == "fldinst" and (instruction := _INSTRUCTION.match(data, at, at + 1000)):
                is_typed = is_typed_field(instruction[1].decode())
        elif word in _SHOWN and not group.unseen:
            yield _SHOWN[word], False


def _unescaped(escape: re.Match[bytes]) -> bytes:
    return bytes.fromhex(escape[1].decode()) if escape[1] else escape[2] or b""
