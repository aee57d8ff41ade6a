"""The reader for each kind of document, by suffix."""

import re
from pkgutil import resolve_name
from typing import NamedTuple

from penchant_profiles.errors import UnreadableError
from penchant_profiles.formats.plain import (
    MAX_FILE_BYTES,
    MAX_TEXT_BYTES,
    decode,
    refuse_above,
    unix_lines,
    valid_unicode,
)
lazy from penchant_profiles.formats.apart import parse_apart
lazy from penchant_profiles.formats.pdf import pdf_text

# Each begins with a fixed text, which makes the search quick. Naming a key is not holding one.
_SECRETS = [
    (re.compile(pattern), what)
    for pattern, what in (
        (
            r"PRIVATE KEY(?: BLOCK)?-----(?:[^\n]{0,80}\n){0,5}?[^\n]{0,20}?[\w+/]{40}",
            "a private key",
        ),
        (r"PuTTY-User-Key-File-\d: \S+\s+Encryption:", "a private key"),
        (r"AGE-SECRET-KEY-1\w{50}", "a private key"),
        (r"gh[pos]_[A-Za-z0-9]{36}", "an access token"),
        (r"github_pat_\w{80}", "an access token"),
        (r"sk_live_[A-Za-z0-9]{24}", "an access token"),
        (r"xox[bp]-\d{9,}-[\w-]{24}", "an access token"),
        (r"aws_secret_access_key ?= ?[\w+/]{40}", "an access token"),
    )
]


class Reader(NamedTuple):
    function: str
    """As "module:name", imported by the first file that needs it. Gives a title and the text."""
    takes_text: bool = False
    max_bytes: int = MAX_FILE_BYTES
    is_harmless: bool = False
    """Plain text cannot hang or crash its reader, and needs no process of its own."""

    def read(self, data: bytes) -> tuple[str, str]:
        """The title, which may be empty, and the text."""
        refuse_above(len(data), self.max_bytes)
        if self.is_harmless:
            return self.parse(data)
        title, text = parse_apart(self.parse, data)
        return title, text

    def parse(self, data: bytes) -> tuple[str, str]:
        """As `read`, but in this process."""
        title, text = resolve_name(self.function)(_as_text(data) if self.takes_text else data)
        refuse_above(len(title) + len(text), MAX_TEXT_BYTES)
        for pattern, what in _SECRETS:
            if pattern.search(text):
                raise UnreadableError(f"holds {what}")
        return valid_unicode(title), valid_unicode(text).strip()


def _of_bytes(function: str) -> Reader:
    return Reader(f"{__package__}.{function}")


def _of_text(function: str, *, is_harmless: bool = False) -> Reader:
    return Reader(f"{__package__}.{function}", True, MAX_TEXT_BYTES, is_harmless)


READERS = {
    suffix: reader
    for suffixes, reader in {
        ".txt .text": _of_text("readers:_plain", is_harmless=True),
        ".md .markdown": _of_text("markdown:markdown_text", is_harmless=True),
        ".html .htm": _of_text("html:html_text"),
        ".pdf": _of_bytes("readers:_pdf"),
        ".docx": _of_bytes("docx:docx_text"),
        ".pptx": _of_bytes("pptx:pptx_text"),
        ".xlsx": _of_bytes("xlsx:xlsx_text"),
        ".odt .odp .ods": _of_bytes("opendocument:opendocument_text"),
        ".epub": _of_bytes("epub:epub_text"),
        ".rtf": _of_bytes("rtf:rtf_text"),
        ".tex": _of_text("latex:latex_text"),
        ".rst": _of_text("rst:rst_text"),
        ".org": _of_text("org:org_text"),
        ".ipynb": _of_bytes("notebook:notebook_text"),
    }.items()
    for suffix in suffixes.split()
}


def _as_text(data: bytes) -> str:
    text = unix_lines(decode(data))
    if text.count("\0") > max(len(text) // 100, 3):
        raise UnreadableError("is not text")
    return text


def _plain(text: str) -> tuple[str, str]:
    return "", text


def _pdf(data: bytes) -> tuple[str, str]:
    return "", pdf_text(data)
