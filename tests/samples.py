"""Invented mail and documents."""

import time
import zipfile
from email import message_from_bytes
from email.message import EmailMessage
from email.policy import default
from email.utils import formatdate, make_msgid
from io import BytesIO
from random import Random

from penchant_profiles.document import Document, Kind

ME = "ann@example.org"
HOUR, DAY = 3600, 86_400
GLACIERS = "The glacier calving front retreats as subglacial meltwater lubricates the ice sheet."
_CHORES = (
    "parking canteen invoice printer holiday badge timesheet payroll survey lunch heating desk"
)


def mail(subject, body="", *, sender="bob@example.org", age=0, message_id=None, **headers):
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = sender, ME, subject
    message["Date"] = formatdate(time.time() - age)
    message["Message-ID"] = message_id or make_msgid(domain="example.org")
    for name, value in headers.items():
        message[name.replace("_", "-")] = value
    message.set_content(body)
    return message.as_bytes()


def interesting(subject, **options):
    return mail(subject, GLACIERS, **options)


def dull(subject, **options):
    return mail(subject, " ".join(Random(subject).sample(_CHORES.split(), 6)), **options)


def mbox(path, raws):
    path.write_bytes(b"".join(b"From - Mon Jan  1 00:00:00 2024\n" + raw + b"\n" for raw in raws))
    return path


def note(text, title=""):
    return Document(Kind.FILE, "note.txt", title, text)


def pdf(text):
    """The smallest file that PDFium takes, with one line of text."""
    stream = f"BT /F1 12 Tf 72 720 Td ({text}) Tj ET"
    return f"""%PDF-1.4
1 0 obj <</Type /Catalog /Pages 2 0 R>> endobj
2 0 obj <</Type /Pages /Kids [3 0 R] /Count 1>> endobj
3 0 obj <</Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents 4 0 R
/Resources <</Font <</F1 <</Type /Font /Subtype /Type1 /BaseFont /Helvetica>>>>>>>> endobj
4 0 obj <</Length {len(stream)}>> stream
{stream}
endstream endobj
trailer <</Root 1 0 R>>
%%EOF""".encode()


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def with_files(raw, files):
    """The mail, with these attached."""
    message = message_from_bytes(raw, policy=default)
    for name, content in files.items():
        data = content if isinstance(content, bytes) else content.encode()
        message.add_attachment(data, "application", "octet-stream", filename=name)
    return message.as_bytes()


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := BytesIO(), "w", method, compresslevel=1) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()
