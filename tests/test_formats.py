import base64
import json
import zipfile
from email import message_from_string

import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from penchant_profiles.errors import UnreadableError
from penchant_profiles.formats import html
from penchant_profiles.formats import mbox as mbox_format
from penchant_profiles.formats.dates import read_date
from penchant_profiles.formats.mail import read_mail
from penchant_profiles.formats.plain import MAX_TEXT_BYTES
from penchant_profiles.text.authored import authored
from tests.samples import mail, mbox, pdf, write

FRENCH = "Le café près de la forêt est fermé, mais la crêperie à côté est déjà ouverte."


@pytest.fixture
def read(penchant, tmp_path):
    return lambda name, content: penchant.json("read", write(tmp_path, {name: content}) / name)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_text_in_any_usual_encoding(read, encoding):
    assert read("A.TXT", f"{FRENCH}\r\nFin".encode(encoding))[0]["text"] == f"{FRENCH}\nFin"


def test_markdown(read):
    [row] = read("a.md", "---\ntitle: Ice\ndraft: true\n---\nSee [the map](maps/north.png).")
    assert (row["title"], row["text"]) == ("Ice", "Ice\nSee the map.")


def test_html_is_what_a_reader_sees(read):
    page = """<title>Ice</title><style>p {}</style><p>Gla<b>cier</b> &amp; firn</p><p>melt</p>
    <div style="display: none">secret <span hidden>deeper</span></div><script>code()</script>"""
    assert read("a.html", page)[0]["text"] == "Ice\nGlacier & firn\nmelt"


def test_pdf(read):
    [row] = read("a.pdf", pdf("Glacier melt"))
    assert (row["title"], row["text"]) == ("a.pdf", "Glacier melt")


def test_docx_with_split_runs_and_a_table(penchant, tmp_path):
    document = docx.Document()
    document.add_paragraph("Gla").add_run("cier").bold = True
    cells = document.add_table(1, 2).rows[0].cells
    cells[0].text, cells[1].text = "firn", "melt"
    document.save(tmp_path / "a.docx")
    assert penchant.json("read", tmp_path / "a.docx")[0]["text"].split() == [
        "Glacier",
        "firn",
        "melt",
    ]


def test_bad_files_are_named_and_the_rest_is_read(penchant, tmp_path):
    files = {
        "a.pdf": "not one",
        "b.docx": "nor this",
        "c.json": "[{",
        "d.bin": "words",
        "e.txt": "ice",
    }
    folder = write(tmp_path / "files", files)
    with (folder / "big.txt").open("wb") as file:
        file.truncate(MAX_TEXT_BYTES + 1)
    with zipfile.ZipFile(folder / "bomb.docx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as bomb:
        bomb.writestr("word/document.xml", b" " * (5 * MAX_TEXT_BYTES + 1))
    result = penchant("read", *sorted(folder.iterdir()), folder / "gone.txt", "--json", status=1)
    assert [row["text"] for row in json.loads(result.stdout)] == ["ice"]
    causes = dict(
        line.removeprefix(f"{folder}/").split(": ", 1) for line in result.stderr.splitlines()
    )
    assert causes.keys() == {
        "a.pdf",
        "b.docx",
        "c.json",
        "d.bin",
        "big.txt",
        "bomb.docx",
        "gone.txt",
    }
    assert "limit of 20 MB" in causes["big.txt"]
    assert "limit of 100 MB" in causes["bomb.docx"]
    assert "line 1" in causes["c.json"]


def test_csl_entries(read):
    entry = {"id": 7, "Title": "On <i>firn</i>", "abstract": "<jats:p>A &amp; B</jats:p>"}
    assert read("a.json", json.dumps(entry)) == [{"id": "7", "title": "On firn", "text": "A & B"}]


def test_dates():
    assert (
        read_date("14 Sep 2024") == read_date("2024-9-14") == read_date("14/09/2024") == 1726272000
    )
    assert read_date("2024-01-02") == read_date("Jan 2, 2024")
    assert read_date("Sep 2019") == read_date("2019-09-01")
    assert [read_date(text) for text in ("01/02/2024", "", "soon")] == [None] * 3


def test_a_mails_identity_needs_only_its_headers_and_ignores_delivery():
    raw = mail("Ice", "body", message_id="<a@example.org>")
    identity = read_mail(raw).identity
    assert read_mail(raw.split(b"\n\n")[0]).identity == identity
    assert read_mail(b"Received: by x\r\n" + raw.replace(b"\n", b"\r\n")).identity == identity
    assert read_mail(raw.replace(b"Ice", b"Fire")).identity != identity


def test_a_missing_message_id_gets_a_stable_one():
    raw = b"From: a@example.org\nSubject: %s\n\nbody"
    assert read_mail(raw % b"one").id == read_mail(raw % b"one").id != read_mail(raw % b"two").id


@pytest.mark.parametrize("cut", range(1, 6))
def test_a_mail_that_is_cut_short_gives_what_it_has(cut):
    body = base64.b64encode(b"glacier melt water runs off")
    raw = b"Subject: x\nContent-Transfer-Encoding: base64\n\n" + body[:-cut]
    assert read_mail(raw).text.startswith("glacier melt water")


def test_html_quotes_and_forwarded_mail_are_not_the_senders():
    html = (
        b"Subject: x\nContent-Type: text/html\n\n<p>mine</p><blockquote><p>theirs</p></blockquote>"
    )
    forward = b"Subject: x\nContent-Type: message/rfc822\n\nSubject: y\n\ntheirs"
    assert [authored(read_mail(raw).text) for raw in (html, forward)] == ["mine", ""]
    assert all("theirs" in read_mail(raw).text for raw in (html, forward))


_FRAGMENTS = [
    *(
        b"From: ",
        b"To: ",
        b"Subject: ",
        b"Date: ",
        b"Message-ID: ",
        b"\n",
        b"\n\n",
        b"a@",
        b"<",
        b"(",
    ),
    *(b"=?utf-7?b?KzJBQS0=?=", b"=?x?q?=ff?=", b"\xff\xfe", b"Mon, 31 Feb 99999 25:00 +9999"),
    *(
        b"Content-Type: multipart/mixed; boundary=b\n",
        b"--b\n",
        b"Content-Type: text/html; charset=",
    ),
    *(b"Content-Transfer-Encoding: base64\n", b"idna", b"hex", b"Content-Type: message/rfc822\n"),
]


@given(st.lists(st.sampled_from(_FRAGMENTS) | st.binary(max_size=4), max_size=25).map(b"".join))
def test_any_bytes_give_storable_text_or_a_clear_error(raw):
    try:
        document = read_mail(raw)
    except UnreadableError as error:
        assert "no mail headers" in str(error)
    else:
        assert (document.id + document.title + document.text + document.author.name).encode()


@pytest.mark.parametrize("block", [61, 997, 1 << 22])
def test_an_mbox_splits_the_same_at_any_block_size(tmp_path, monkeypatch, block):
    monkeypatch.setattr(mbox_format, "_BLOCK", block)
    raws = [
        mail(f"m{n}", "x\n\nFrom here on\nno header\n>From there\n" + "y\n" * 90 * n)
        for n in range(12)
    ]
    documents = [read_mail(raw) for raw in mbox_format.split_mbox(mbox(tmp_path / "box", raws))]
    assert [document.title for document in documents] == [f"m{n}" for n in range(12)]
    assert all("\nFrom here on\nno header\nFrom there" in document.text for document in documents)


def test_the_mime_collection(shared):
    for case in json.loads((shared / "mime" / "expected.json").read_text()):
        document = read_mail((shared / "mime" / case["file"]).read_bytes())
        assert case["subject"] is None or document.title.split() == case["subject"].split(), case
        assert (case["body_word"] or "") in document.text, case


def test_unclosed_tags_are_not_copied_into_every_later_paragraph(monkeypatch):
    pages, parse = [], html.LexborHTMLParser
    monkeypatch.setattr(
        html, "LexborHTMLParser", lambda text: pages.append(parse(text)) or pages[0]
    )
    html.html_text("<p>" + "".join(f"<b a={n}>" for n in range(200)) + "<p>x" * 200)
    assert len(pages[0].css("*")) < 500


_HEAD_LINES = [
    "Subject: ice",
    "SUBJECT:snow",
    " melts",
    "\tfast",
    "X: y",
    ": z",
    "From me",
    "no",
    "",
]


@given(st.lists(st.sampled_from(_HEAD_LINES)), st.sampled_from(["\n", "\r\n", "\r"]))
def test_headers_end_and_fold_where_the_standard_library_says(lines, line_end):
    text = line_end.join(["To: ann@example.org", *lines, "body"])
    ours, theirs = read_mail(text.encode()), message_from_string(text)
    assert ours.title.split() == theirs.get("subject", "").split()
    assert ours.text.split() == theirs.get_payload().split()


@pytest.mark.parametrize("block", [61, 1 << 22])
def test_an_mbox_with_bare_cr_line_ends_splits_like_a_clean_one(tmp_path, monkeypatch, block):
    monkeypatch.setattr(mbox_format, "_BLOCK", block)
    clean = mbox(tmp_path / "clean", [mail(f"m{n}", "névé\n\nFrom here\n") for n in range(9)])
    old, mixed = tmp_path / "old", tmp_path / "mixed"
    old.write_bytes(b"\r" + clean.read_bytes().replace(b"\n", b"\r"))
    mixed.write_bytes(old.read_bytes() + clean.read_bytes().replace(b"\n", b"\r\n"))
    messages = list(mbox_format.split_mbox(clean))
    assert mbox_format.is_mbox(old) and len(messages) == 9
    assert list(mbox_format.split_mbox(old)) == messages
    assert list(mbox_format.split_mbox(mixed)) == 2 * messages


def test_a_bare_cr_in_a_body_starts_no_message(tmp_path):
    (box := tmp_path / "box").write_bytes(b"From a\nSubject: one\n\nx\rFrom b\rSubject: two\r\ry\n")
    assert len(list(mbox_format.split_mbox(box))) == 1
