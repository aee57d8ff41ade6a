"""One mail message as a document."""

import binascii
import re
from collections.abc import Iterator
from datetime import UTC
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.parser import Parser
from email.utils import getaddresses, parsedate_to_datetime
from functools import lru_cache

from penchant_profiles.document import Document, Kind, Part, Person, digest
from penchant_profiles.errors import UnreadableError
from penchant_profiles.formats.plain import (
    MAX_TEXT_BYTES,
    decode,
    refuse_above,
    unix_lines,
    valid_unicode,
)
lazy from penchant_profiles.formats.html import html_text

IDENTIFYING_HEADERS = ("message-id", "from", "to", "date", "subject")
"""These alone settle a mail's identity, so it can be recognised without fetching its body."""

_MAX_HEADER_LENGTH = 100_000
_LINE = r"[^\r\n]*+(?:\r\n?|\n|\Z)"
_HEADER_START = r"(?:[!-9;-~]*+:|[ \t])"
# An mbox's "From " line may stray among the headers. As the last of them, it begins the body.
_STRAY_LINE = rf"\AFrom {_LINE}|From {_LINE}(?={_HEADER_START}|From )"
_HEAD = re.compile(rf"(?:{_HEADER_START}{_LINE}|{_STRAY_LINE})*(?:\r\n?|\n)?")
_FIELD = re.compile(r"\n([!-9;-~]++):[ \t]*+(.*(?:\n[ \t].*)*)")
_CONTENT_HEADERS = ("content-type", "content-transfer-encoding", "content-disposition")
_USED_HEADERS = frozenset(
    """cc references in-reply-to list-id list-post list-unsubscribe precedence
    auto-submitted""".split()  # noqa: SIM905
).union(IDENTIFYING_HEADERS)
_TELLING_HEADERS = frozenset([*IDENTIFYING_HEADERS, "content-type", "received"])
_BRACKETED = re.compile(r"<[^<>]++>")
_ENCODED_WORDS = re.compile(r"(?:=\?[^?\s]+\?[bq]\?[^?]*\?=(?:\s+(?==\?))?)+", re.I)
_ADDRESS = re.compile(r"[^\s<>,;\"()]{1,200}@[^\s<>,;\"()]{1,200}")
_PLAIN_MAILBOX = re.compile(r' ?(?:(?:"[^"\\]*" |[\w .-]*+)<[\w.+@-]++>|[\w.+-]++@[\w.-]++)')
_NO_REPLY = re.compile(r"(?=[dmn])(?:\b(?:no|do[-_.]?not)[-_.]?reply\b|mailer-daemon)")
# Mail programs declare these and then use their supersets.
_WIDER = {"iso-8859-1": "cp1252", "us-ascii": None, "gb2312": "gb18030", "ks_c_5601-1987": "cp949"}


def read_mail(raw: bytes) -> Document:
    """Accepts a message that is cut short, or only its headers."""
    try:
        fields, message = _parsed(raw)
        text = "\n".join(_texts(message))
    except RecursionError:
        raise UnreadableError("its parts are nested too deeply") from None
    headers = {name: _one_line(fields[name]) for name in _USED_HEADERS.intersection(fields)}
    if _TELLING_HEADERS.isdisjoint(fields):
        raise UnreadableError("not a mail message: it has no mail headers")
    refuse_above(len(text), MAX_TEXT_BYTES)
    senders = _people(headers.get("from", ""), Part.AUTHOR)
    recipients = _people(headers.get("to", ""), Part.TO) + _people(headers.get("cc", ""), Part.CC)
    subject = _readable(headers.get("subject", ""))
    written = _time(headers.get("date", ""))
    message_id = next(iter(_ids(headers.get("message-id", ""))), "")
    # Two mails in one second with one subject and no id can still differ in whom they are to.
    named = message_id or headers.get("to", "")
    fingerprint = digest(named, senders[0].address if senders else "", subject, str(written))
    message_id = message_id or f"<{fingerprint}@penchant.invalid>"
    references = _ids(headers.get("references", ""))
    parents = _BRACKETED.findall(headers.get("in-reply-to", "")) or references[-1:]
    return Document(
        kind=Kind.MAIL,
        id=message_id,
        title=subject,
        text=valid_unicode(unix_lines(text)).strip(),
        people=(*senders, *recipients),
        venue=next(iter(_ids(headers.get("list-id") or headers.get("list-post", ""))), "").strip(
            "<>"
        ),
        thread=(references or parents or [message_id])[0],
        parent=parents[0] if parents else "",
        written=written,
        is_bulk=_is_bulk(headers),
        fingerprint=fingerprint,
    )


def attached_files(raw: bytes) -> Iterator[tuple[str, bytes]]:
    """Each file's name and content."""
    for part in _parsed(raw)[1].walk():
        if not part.is_multipart() and (name := part.get_filename()):
            data: bytes = part.get_payload(decode=True)  # type: ignore[assignment]
            yield _readable(name), data


def _parsed(raw: bytes) -> tuple[dict[str, str], Message]:
    """The first of each header, and the content. The library's parser goes line by line, so it
    is given only what has parts. Its default policy is ten times slower still, and raises on mail
    that people really get."""
    text = raw.removeprefix(b"\xef\xbb\xbf").lstrip().decode("ascii", "surrogateescape")
    end = _HEAD.match(text).end()  # type: ignore[union-attr]
    found = _FIELD.findall("\n" + unix_lines(text[:end]))
    fields = {name.lower(): value for name, value in reversed(found)}
    content = Message()
    for name in _CONTENT_HEADERS:
        if name in fields:
            content.set_raw(name, fields[name])
    if _kind(fields.get("content-type", ""))[0].startswith(("multipart/", "message/")):
        head = "".join(f"{name}: {value}\n" for name, value in content.raw_items())
        return fields, Parser().parsestr(f"{head}\n{text[end:]}")
    content.set_payload(text[end:])
    return fields, content


def _one_line(header: str) -> str:
    """With any raw 8-bit text decoded."""
    if not header.isascii():
        header = decode(header.encode("ascii", "surrogateescape"))
    return " ".join(header[:_MAX_HEADER_LENGTH].split())


def _is_bulk(headers: dict[str, str]) -> bool:
    return "@" not in headers.get("list-post", "") and (
        headers.get("precedence", "").lower() in ("bulk", "junk")
        or headers.get("auto-submitted", "no").lower() != "no"
        or "list-unsubscribe" in headers
        or _NO_REPLY.search(headers.get("from", "").lower()) is not None
    )


def _readable(header: str) -> str:
    if "=?" in header:
        header = _ENCODED_WORDS.sub(_decoded_words, header)
    return " ".join(valid_unicode(header).split())


def _decoded_words(words: re.Match[str]) -> str:
    try:
        parts = decode_header(words[0])
    except HeaderParseError, ValueError:
        return words[0]
    return "".join(_decode(data, charset) for data, charset in parts)


def _decode(data: bytes, charset: str | None) -> str:
    return decode(data, _WIDER.get(charset or "", charset))


@lru_cache(maxsize=4096)  # slow to parse, and the same people write again and again
def _people(header: str, part: Part) -> tuple[Person, ...]:
    if not header:
        return ()
    if "," in header and all(map(_PLAIN_MAILBOX.fullmatch, mailboxes := header.split(","))):
        return tuple(person for one in mailboxes for person in _people(one.strip(), part))
    try:
        pairs = [pair for pair in getaddresses([header]) if pair[1]]
    except RecursionError:
        pairs = []
    pairs = pairs or [("", address) for address in _ADDRESS.findall(header)]
    return tuple(Person(_readable(name), address.lower(), part) for name, address in pairs)


def _ids(header: str) -> list[str]:
    return _BRACKETED.findall(header) or [f"<{bare}>" for bare in header.strip("<>").split()[:1]]


def _time(header: str) -> float | None:
    try:
        moment = parsedate_to_datetime(header)
        # "Jan 107" is how some programs wrote 2007.
        if moment.year <= 1970:
            return None
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    except ValueError, OverflowError:
        return None


def _texts(part: Message) -> Iterator[str]:
    """The readable body: one of each set of alternatives, and no attached files."""
    if part.is_multipart():
        children: list[Message] = part.get_payload()  # type: ignore[assignment]
        texts = ("\n".join(_texts(child)) for child in children)
        if part.get_content_type() == "multipart/alternative":
            children.sort(key=lambda child: child.get_content_type() != "text/plain")
            yield next((text for text in texts if text.strip()), "")
        elif part.get_content_maintype() == "message":
            # A forwarded mail is searchable, but it is someone else's writing.
            yield from (re.sub(r"(?m)^", "> ", text) for text in texts if text.strip())
        else:
            yield from filter(None, texts)
    elif part.get_content_disposition() != "attachment":
        kind, charset = _kind(str(part.get("content-type", part.get_default_type())))
        if kind == "text/html":
            yield html_text(_body(part, charset), mark_quotes=True)[1]
        elif kind == "text/plain" or kind.startswith("multipart/"):
            yield _body(part, charset)


def _body(part: Message, charset: str | None) -> str:
    data: bytes = part.get_payload(decode=True)  # type: ignore[assignment]
    if any(type(defect).__name__ == "InvalidBase64LengthDefect" for defect in part.defects):
        data = binascii.a2b_base64(data[:-1] + b"==")  # cut short one character into a group
    return _decode(data, charset)


@lru_cache(maxsize=256)  # slow to parse, and most mail has one of a few
def _kind(content_type: str) -> tuple[str, str | None]:
    """The media type and the character set."""
    part = Message()
    part.set_raw("content-type", content_type)
    return part.get_content_type(), part.get_content_charset()
