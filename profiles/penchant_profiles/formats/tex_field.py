"""The text of a BibTeX field. Unlike in a document, % and & are text, and maths is spelled out."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import Any

lazy from pylatexenc.latex2text import LatexNodes2Text

ACCENT = r"\\(?:[`'^~=.\"]|[urHvdckb](?![a-zA-Z])) ?(?:\{\\?[a-zA-Z]\}|\\[ij]\b ?|[a-zA-Z])"

_PIECE = re.compile(
    r"(?=[\\${}~`'-])(?:"  # passes over plain text sooner
    r"\\(?:url|href|[a-z]{0,9}cite[a-z]{0,9}|ref|label|vphantom|begin|end|[hv]space)\*?"
    r"\{[^{}]{0,2000}\}"
    rf"|(?P<accent>{ACCENT})"
    r"|\\(?P<command>[a-zA-Z]{1,40}) *"
    r"|\\(?P<sign>.)"
    r"|\$(?P<maths>(?!\s)[^$]{1,300}(?<![\s\\]))\$(?!\d)"  # "$5 or $10" is money
    r"|[{}~]|---?|``|'')",
    re.S,
)
_PLAIN = {"~": " ", "--": "–", "---": "—", "``": "“", "''": "”"}
_SIGNS = dict.fromkeys("\\,;: \t", " ") | dict.fromkeys("-/!@()[]`'^=.\"", "")
_SCRIPT = re.compile(r"(?<!\\)[_^]")
_COMMANDS = {"textless": "<", "textgreater": ">", "textbar": "|", "textunderscore": "_"}
_COMMANDS |= dict.fromkeys(["par", "newline", "item", "quad", "qquad", "slash"], " ")
_LOGO = re.compile(r"\w*TeX")


def tex_field_text(field: str) -> str:
    text = " ".join(_PIECE.sub(_text, field.replace("\n", " ")).split())
    return unicodedata.normalize("NFC", text)


def _text(piece: re.Match[str]) -> str:
    if maths := piece["maths"]:
        return _PIECE.sub(_text, _SCRIPT.sub("", maths))  # CO$_2$ is CO2
    if sign := piece["sign"]:
        return _SIGNS.get(sign, sign)
    if command := piece["command"]:
        symbol = _command(command)
        # TeX drops the space after \ss, but whoever writes "\alpha helix" means two words.
        is_in_word = not symbol or (len(command) <= 2 and symbol < "\u0370")
        return symbol if is_in_word or not piece[0].endswith(" ") else f"{symbol} "
    return accented(piece[0]) if piece["accent"] else _PLAIN.get(piece[0], "")


@lru_cache(maxsize=4096)
def _command(name: str) -> str:
    """A command that takes arguments, or is unknown, gives nothing. Its arguments stay as text."""
    if _LOGO.fullmatch(name):
        return name
    if name in _COMMANDS:
        return _COMMANDS[name]
    known = _converter().latex_context.get_macro_spec(name)
    symbol = known and known.simplify_repl
    return symbol if isinstance(symbol, str) and "%" not in symbol else ""


@lru_cache(maxsize=4096)
def accented(accent: str) -> str:
    return unicodedata.normalize("NFC", _converter().latex_to_text(accent))


@cache
def _converter() -> Any:
    """It knows the symbols, but is too slow to be given whole abstracts."""
    return LatexNodes2Text()
