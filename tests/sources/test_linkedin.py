import zipfile

from tests.samples import write
from tests.sources.contract import NETWORK_TEXT, FileContract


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
    "messages.csv": "CONTENT\nconfidential\n",
}
EXPORT_TERMS = {"glaciologist", "polaris", "lead", "firn", "moraine", "serac", "névé"}


def test_a_zipped_linkedin_export_gives_the_users_text_and_nothing_private(penchant, tmp_path):
    with zipfile.ZipFile(tmp_path / "export.zip.zip", "w") as archive:
        archive.writestr("__MACOSX/Basic/._Profile.csv", "\0")
        for name, content in EXPORT.items():
            archive.writestr(f"Basic/{name}", content)
    penchant.add("linkedin", tmp_path / "export.zip.zip")
    assert penchant.terms().keys() == EXPORT_TERMS
    assert penchant.files_holding("confidential") == penchant.files_holding("secretstreet") == []


def test_a_linkedin_file_saved_again_by_a_spreadsheet(penchant, tmp_path):
    saved = "My jobs;;\r\n;;\r\nCOMPANY NAME; title ;Description\r\n"
    saved += ";;\r\nPolaris;Lead;Firn, moraine\r\n"
    files = {name: text for name, text in EXPORT.items() if name != "Positions.csv"}
    penchant.add(
        "linkedin", write(tmp_path / "export", files | {"positions.CSV": saved.encode("utf-16")})
    )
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
