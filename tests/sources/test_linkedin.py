"""The people are invented."""

import csv
import io

import pytest

from penchant_profiles.formats.linkedin_profile import profile_text
from penchant_profiles.sources.exports.linkedin import LinkedInSource
from penchant_profiles.sources.exports.linkedin_pdf import LinkedInPdfSource
from tests.samples import pdf, write
from tests.sources.contract import NETWORK_TEXT, FileContract
from tests.sources.exports import PACKINGS, opened_among


class TestLinkedIn(FileContract):
    kind, has_network = "linkedin", True

    def hold(self, *words):
        skills = "\n".join(["Name", *words])
        write(self.path, {"Skills.csv": skills, "Connections.csv": f"Position\n{NETWORK_TEXT}"})


EXPORT = {
    "Profile.csv": "First Name,Last Name,Address,Headline,Summary\n"
    "Ann,Lee,Secretstreet,Glaciologist,Ann Lee\n",
    "Profile Summary.csv": "Profile Summary\n",
    "Positions.csv": "Company Name,Title,Description,Started On\n"
    'Polaris,Lead,"Firn, moraine",Sep 2019\n',
    "Comments_123.csv": 'Date,Link,Message\n2025-06-25 06:12:39,x,"A \\"serac, or\\" névé"\n',
    "Connections.csv": 'Notes:\n"When, you"\n\nFirst Name,Company,Position\nBob,Acme,Plumber\n,,\n',
    "Contacts.csv": "Name\nconfidential\n",
    "Jobs/Profile.csv": "Headline\nconfidential\n",
    "messages.csv": "CONTENT\nconfidential\n",
}
EXPORT_TERMS = {"glaciologist", "polaris", "lead", "firn", "moraine", "serac", "névé"}


@pytest.mark.parametrize("packing", PACKINGS)
def test_an_export_gives_the_users_text_and_nothing_private_is_opened(penchant, tmp_path, packing):
    path = PACKINGS[packing](tmp_path / "export", EXPORT)
    with opened_among(EXPORT) as opened:
        assert LinkedInSource.recognises(str(path))
        penchant.add("linkedin", path)
    assert opened == {"Profile.csv", "Positions.csv", "Comments_123.csv", "Connections.csv"}
    assert penchant.terms().keys() == EXPORT_TERMS
    assert penchant.files_holding("secretstreet") == []


@pytest.mark.parametrize(
    ("delimiter", "encoding", "line_end"),
    [(";", "cp1252", "\r\n"), ("\t", "utf-16", "\r\n"), (",", "utf-8-sig", "\r")],
)
def test_an_export_saved_again_by_a_spreadsheet(penchant, tmp_path, delimiter, encoding, line_end):
    files = {}
    for name, text in EXPORT.items():
        header, *rows = csv.reader(io.StringIO(text), escapechar="\\")
        writer = csv.writer(saved := io.StringIO(), delimiter=delimiter, lineterminator=line_end)
        writer.writerows([["My data"], [], [f" {one.upper()} " for one in header], ["", ""], *rows])
        files[name.swapcase()] = saved.getvalue().encode(encoding)
    penchant.add("linkedin", write(tmp_path / "export", files))
    assert penchant.terms().keys() == EXPORT_TERMS


def test_a_folder_that_is_no_export_is_refused(penchant, tmp_path):
    assert (
        "not a LinkedIn export" in penchant("source", "add", "linkedin", tmp_path, status=1).stderr
    )


def test_the_sample_linkedin_export(penchant, shared):
    penchant.add("linkedin", shared / "sources" / "linkedin" / "export")
    terms = penchant.terms()
    assert {"retrieval", "c++", "deep pooling"} <= terms.keys()
    assert not {"ada", "addressmarker", "lnkd", "scientist", "statistician"} & terms.keys()


def laid_out(sidebar, main):
    """Each line is its font size, the gap above it and its text. A gap of None turns the page."""
    pages = ["", ""]
    for x, lines in (21.6, sidebar), (223.6, main):
        page, y = 0, 750
        for size, gap, text in lines:
            page, y = (1, 740) if gap is None else (page, y - gap)
            # As LinkedIn does, it draws on a page that is upside down.
            where = f"1 0 0 -1 {x} {792 - y} Tm"
            pages[page] += f"BT /F1 {size} Tf {where} <{text.encode('cp1252').hex()}> Tj ET\n"
    font = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>"
    objects = ["<</Type/Catalog/Pages 2 0 R>>", "<</Type/Pages/Kids[3 0 R 5 0 R]/Count 2>>"]
    for number, page in enumerate(pages, 1):
        stream = f"BT /F1 9 Tf 384 15 Td (Seite {number} von 2) Tj ET 1 0 0 -1 0 792 cm\n{page}"
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents {2 * number + 2} 0 R"
            f"/Resources<</Font<</F1 {font}>>>>>>",
            f"<</Length {len(stream)}>> stream\n{stream}\nendstream",
        ]
    objects.append("<</Author (LinkedIn)>>")
    body = "".join(f"{number} 0 obj {one} endobj\n" for number, one in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer <</Root 1 0 R/Info 7 0 R>>\n%%EOF".encode()


CONTACT = [(13, 0, "Kontakt"), (10.5, 19, "Geheimstraße 1"), (11, 24, "www.linkedin.com/in/ann")]
TOP = [(26, 0, "Ann Lee, PhD")]


class TestLinkedInPdf(FileContract):
    kind = "linkedin-pdf"

    def hold(self, *words):
        skills = [(13, 35, "Top Skills"), *((10.5, 17.5, word) for word in words)]
        self.path.write_bytes(laid_out(CONTACT + skills, [*TOP, (12, 21, "Bern")]))


def test_a_pdf_in_another_language_gives_only_what_the_user_wrote():
    full = "Ich untersuche seit vielen Jahren das Eis der Alpen und alte"
    sidebar = [
        *CONTACT,
        *[(13, 35, "Belangrijkste"), (13, 15, "vaardigheden"), (10.5, 19.5, "Firn")],
        *[(10.5, 17.5, "Ice-"), (10.5, 12.5, "core"), (10.5, 12.5, "dating")],
        *[(13, 35, "Sprachen"), (10.5, 19.5, "Deutsch (Muttersprache)")],
        *[(13, 35, "Publikationen"), (10.5, None, "Über Séracs")],
    ]
    main = [
        *TOP,
        *[(12, 21, "Glaziologin und"), (12, 14.5, "Autorin"), (12, 15.5, "Bern, Schweiz")],
        *[(16, 38, "Zusammenfassung"), (12, 25, full), (12, 18, "Moränen"), (12, 18, "Lehre")],
        *[(16, 50, "Berufserfahrung"), (12, 30, "Polaris"), (10.5, 16.5, "5 Jahre 2 Monate")],
        *[(11.5, 21, "Leiterin"), (10.5, 14.5, "März 2020\xa0-\xa0Present\xa0(3 Jahre)")],
        *[(10.5, 14.5, "Zürich"), (10.5, 21.5, "Bohrungen")],
        *[(11.5, 35, "Forscherin"), (10.5, 14.5, "2018 - 2020"), (10.5, 21.5, "Radar")],
        *[(12, 38, "Acme"), (11.5, 16, "Praktikantin"), (10.5, 14.5, "Mai 2017 (1 Monat)")],
        *[(10.5, None, "Basel"), (16, 50, "Ausbildung"), (12, 25, "Hochschule")],
        *[(10.5, 17.5, "Master (MSc), Geologie\xa0·\xa0(Oktober"), (10.5, 18, "2012 - Juli 2016)")],
    ]
    name, items = profile_text(laid_out(sidebar, main))
    assert name == "Ann Lee, PhD"
    assert items.split("\n") == [
        "Glaziologin und Autorin\t",
        f"\t{full} Moränen. Lehre",
        "Leiterin\tPolaris. Bohrungen",
        "Forscherin\tRadar",
        "Praktikantin\tAcme",
        "\tHochschule. Master (MSc), Geologie",
        "Firn\t",
        "Ice-core dating\t",
        "Über Séracs\t",
    ]


def test_the_name_in_a_pdf_stays_out_of_the_model(penchant, tmp_path):
    main = [*TOP, (12, 21, "Lee, PhD"), (12, 15, "Bern")]
    (path := tmp_path / "Profile.PDF").write_bytes(laid_out(CONTACT, main))
    assert LinkedInPdfSource.recognises(str(path))
    penchant.add("linkedin-pdf", path)
    assert penchant.terms().keys() == {"phd"}


@pytest.mark.parametrize(("content", "cause"), [(pdf("Firn"), "not laid out"), (b"no", "damaged")])
def test_another_pdf_is_refused(penchant, tmp_path, content, cause):
    (path := tmp_path / "a.pdf").write_bytes(content)
    assert not LinkedInPdfSource.recognises(str(path))
    assert cause in penchant("source", "add", "linkedin-pdf", path, status=1).stderr


def test_the_sample_pdf(penchant, shared):
    path = shared / "sources" / "linkedin" / "Profile.pdf"
    assert LinkedInPdfSource.recognises(str(path))
    penchant.add("linkedin-pdf", path)
    terms = penchant.terms().keys()
    assert {"patent search", "evaluation methods", "python", "linguistics"} <= terms
    assert not {"ada", "exampleton", "netherlands", "linkedin", "page", "summary", "years"} & terms
