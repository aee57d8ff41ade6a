"""The files attached to a mail. They come from strangers, so each is parsed in a process of its
own, where a crash or a hang costs that file only."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import PurePath

from penchant_profiles.document import Document, Kind
from penchant_profiles.errors import UnreadableError, describe
from penchant_profiles.formats.files import TITLE_AND_TEXT
from penchant_profiles.formats.mail import attached_files, read_mail
from penchant_profiles.formats.plain import valid_unicode

MAX_ATTACHMENTS = 20
_SECONDS_EACH = 30


def read_attachments(raw: bytes) -> Iterator[Document | UnreadableError]:
    mail = read_mail(raw)
    files = [
        one for one in attached_files(raw) if PurePath(one[0]).suffix.lower() in TITLE_AND_TEXT
    ]
    for name, data in files[:MAX_ATTACHMENTS]:
        try:
            title, text = _parsed_apart(PurePath(name).suffix.lower(), data)
        except UnreadableError as error:
            yield UnreadableError(f"{name} {error}")
        else:
            yield Document(
                kind=Kind.ATTACHMENT,
                id=f"{mail.id}/{name.replace('/', '_')}",
                title=valid_unicode(title),
                text=valid_unicode(text).strip(),
                people=(mail.author,),
                thread=mail.thread,
                written=mail.written,
            )


def _parsed_apart(suffix: str, data: bytes) -> tuple[str, str]:
    command = [sys.executable, "-P", "-m", __name__, suffix]
    try:
        result = subprocess.run(command, input=data, capture_output=True, timeout=_SECONDS_EACH)
    except subprocess.TimeoutExpired:
        raise UnreadableError(f"took over {_SECONDS_EACH} s to read") from None
    if result.returncode:
        raise UnreadableError(result.stdout.decode(errors="replace") or "crashed its reader")
    title, text = json.loads(result.stdout)
    return title, text


if __name__ == "__main__":
    try:
        json.dump(TITLE_AND_TEXT[sys.argv[1]].parse(sys.stdin.buffer.read()), sys.stdout)
    except Exception as error:
        sys.stdout.write(describe(error))
        sys.exit(1)
