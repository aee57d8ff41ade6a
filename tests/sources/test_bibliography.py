"""The papers and their authors are invented."""

import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from penchant_profiles.errors import UnreadableError
from penchant_profiles.formats import bibtex, ris
from penchant_profiles.formats.bibliographies import bibliography_entries
from penchant_profiles.formats.csl import csl_document
from penchant_profiles.formats.dates import read_date
from penchant_profiles.formats.tex_field import tex_field_text
from penchant_profiles.sources.disk.bibliography import BibliographySource
from tests.samples import write
from tests.sources.contract import FileContract


class BibliographyContract(FileContract):
    kind, header, entry = "bibliography", "", ""

    def hold(self, *words):
        self.path.write_text(self.header + "".join(self.entry.replace("W", one) for one in words))


class TestCslJson(BibliographyContract):
    def hold(self, *words):
        self.path.write_text(json.dumps([{"id": word, "title": word} for word in words]))


class TestBibTeX(BibliographyContract):
    file_name, entry = "papers.bib", "@article{W, title = {W}}\n"


class TestRis(BibliographyContract):
    file_name, entry = "papers.txt", "TY  - JOUR\nTI  - W\nER  - \n"


class TestZotero(BibliographyContract):
    file_name, header, entry = "papers.csv", "Key,Author,Title,Abstract Note\n", "W,,W,\n"


class TestScholar(BibliographyContract):
    file_name, header, entry = "citations.csv", "Authors,Title,Year\n", '"Lee, Ann; ",W,2020\n'


TITLE = "Névé & firn: CO2 in the Rhône glacier"
ABSTRACT = "Près de 40% of the débris, à côté, is moraine"
CLEAN = {
    "a.bib": r"""@String{ice = "Journal of " # {Ice}}
@Article{lee20,
  Title = "N\'ev{\'e} & " # {{firn}}, subtitle = {{CO}$_2$ in the Rh\^{o}ne
     \emph{glacier}},
  % journal = {Elsewhere},
  AUTHOR = {Lee, Ann and M{\"u}ller, Bob AND others}, journal = ICE,
  abstract = {Près de 40% of the d\'{e}bris, à côté, is moraine}, keywords = {ice cores; seracs},
  year = 2020, month = mar, file = {C:\papers\},
}
@book(bare, title = {Crevasses}, date = {2019/2021})
""",
    "a.ris": f"""TY  - JOUR
ID  - lee20
TI  - {TITLE}
AU  - Lee, Ann
AU  - Müller, Bob
T2  - Journal of Ice
AB  - {ABSTRACT.replace(" is ", chr(10) + "is ")}
N2  - {ABSTRACT}
KW  - ice cores
seracs
PY  - 2020
DA  - 2020/03//
TY  - BOOK
ID  - bare
T1  - Crevasses
Y1  - 2019///
ER  -
""",
    "a.csv": "Key,Publication Year,Author,Title,Publication Title,Abstract Note,Date,Manual Tags\n"
    f'lee20,2020,"Lee, Ann; Müller, Bob",{TITLE},Journal of Ice,"{ABSTRACT}",2020-03,'
    "ice cores; seracs\nbare,2019,,Crevasses,,,,\n",
    "a.json": json.dumps(
        [
            {
                "id": "lee20",
                "title": TITLE.replace("2", "<sub>2</sub>"),
                "author": [{"literal": "Lee, Ann"}, {"literal": "Müller, Bob"}],
                "container-title": "Journal of Ice",
                "abstract": ABSTRACT,
                "keyword": "ice cores, seracs",
                "issued": {"date-parts": [[2020, 3]]},
            },
            {"id": "bare", "title": "Crevasses", "issued": {"raw": "2019"}, "abstract": None},
        ],
        ensure_ascii=False,
        indent=1,
    ),
}
PAPERS = [csl_document(record) for record in json.loads(CLEAN["a.json"])]
SAVED = {
    "clean": str.encode,
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "cp1252": lambda text: text.encode("cp1252"),
    "blank lines": lambda text: f"\n\n{text}\n \n".encode(),
}


def read(folder, name, content):
    return [entry.read() for entry in bibliography_entries(write(folder, {name: content}) / name)]


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("name", CLEAN)
def test_every_format_however_saved_gives_the_same_papers(tmp_path, name, saved):
    assert read(tmp_path, name, SAVED[saved](CLEAN[name])) == PAPERS
    assert read(tmp_path, "export.txt", SAVED[saved](CLEAN[name])) == PAPERS
    assert (PAPERS[0].title, PAPERS[0].text) == (TITLE, f"{ABSTRACT}.\nice cores, seracs")
    assert PAPERS[0].written == read_date("2020-03-01")


@pytest.mark.parametrize("name", ["a.bib", "a.ris", "a.csv"])
def test_a_title_above_the_entries(tmp_path, name):
    assert read(tmp_path, name, f"My papers, ann@example.org\n\n{CLEAN[name]}") == PAPERS


def test_a_comment_is_no_header_row(tmp_path):
    assert read(tmp_path, "a.bib", f"% By year, author, title\n{CLEAN['a.bib']}") == PAPERS


def test_a_date_that_a_spreadsheet_made_a_number(tmp_path):
    [paper] = read(tmp_path, "a.csv", "Title,Author,Date\nFirn,Lee,43891")
    assert paper.written == read_date("2020-03-01")


@pytest.mark.parametrize("delimiter", ";\t|")
def test_a_table_saved_by_a_spreadsheet(tmp_path, delimiter):
    header, first, second = csv.reader(io.StringIO(CLEAN["a.csv"]))
    rows = [["Papers"], map(str.upper, header), first, [""] * 8, header, second]
    csv.writer(saved := io.StringIO(), delimiter=delimiter).writerows(rows)
    assert read(tmp_path, "a.csv", saved.getvalue()) == PAPERS


def test_ris_tags_in_lower_case_or_spaced_otherwise(tmp_path):
    lower = "\n".join(line[:2].lower() + line[2:] for line in CLEAN["a.ris"].split("\n"))
    assert read(tmp_path, "a.ris", lower) == PAPERS
    for gap in " - ", "\xa0\xa0–\xa0":
        assert read(tmp_path, "a.ris", CLEAN["a.ris"].replace("  - ", gap)) == PAPERS


@pytest.mark.parametrize(
    ("field", "text"),
    [
        (r"Stra\ss e, \v Sm\'{\i}d, {\L}\'od\'z, gar\c{c}on", "Straße, Šmíd, Łódź, garçon"),
        (r"$\alpha$-helix in H$_{2}$O at $\mathcal{O}(n \times k)$", "α-helix in H2O at O(n × k)"),
        (r"5% or 6\% of R&D, R\&D, $5 to $10", "5% or 6% of R&D, R&D, $5 to $10"),
        (r"{\em Ice}~\cite{x20} \href{http://a.b/c_d}{cores}\par{\LaTeX}", "Ice cores LaTeX"),
        (r"{\textless}i{\textgreater} gla\-cier 1--2 \unknown{firn}", "<i> glacier 1–2 firn"),
    ],
)
def test_latex(field, text):
    assert tex_field_text(field) == text


def test_broken_entries_are_reported_one_by_one_and_repeated_keys_are_kept(penchant, tmp_path):
    entries = [
        "@article{same, title = {Firn}, author = {{Ice and Sons}}} @misc{same, title = {Moraine}}",
        "@article{open, title = {Never closed,",
        "@article{equals, title {Lost}}",
        "@article{untitled, year = 2020}",
        "% @article{old, title = {Commented}}",
        "@comment{jabref-meta: databaseType:bibtex;}",
        "@article{title = {Serac} year = 2020}",
    ]
    penchant.add("bibliography", write(tmp_path / "papers", {"a.bib": "\n".join(entries)}))
    assert penchant.terms().keys() == {"firn", "moraine", "serac"}
    assert penchant.json("status")[0]["skipped"] == [
        "a.bib: entry at line 2 is broken: a brace or quote is never closed",
        "a.bib: entry at line 3 is broken: expected a field at 'title {Lost}}'",
        "a.bib: entry at line 4 has neither a title nor an abstract",
    ]
    assert read(tmp_path, "a.bib", entries[0])[0].author.name == "Ice and Sons"


def test_strings_that_double_themselves_are_refused():
    doubling = "@string{s = {xx}}\n" + "@string{s = s # s}\n" * 25
    assert "over the limit" in str(next(bibtex.records(doubling))[1])


@given(st.lists(st.sampled_from([*'@{}()",=#%\\$ \n', "title", "\n@a{k,", "\nTY  - ", "\nTI  - "])))
def test_no_damage_costs_the_entry_that_follows(pieces):
    junk = "".join(pieces)
    for form, entry in (bibtex, "@a{k, title={Firn}}"), (ris, "TY  - X\nTI  - Firn"):
        records = [record for _, record in form.records(f"{junk}\n{entry}")]
        papers = [form.as_csl(one) for one in records if not isinstance(one, UnreadableError)]
        assert papers[-1]["title"] == "Firn"


def test_what_is_no_bibliography_is_neither_recognised_nor_read(tmp_path):
    others = {
        "README.md": f"Please cite:\n\n{CLEAN['a.bib']}",
        "club.md": "# Books\n\n| Title | Author |\n|---|---|\n| Ice | Lee |",
        "cited.ipynb": '{"cells": [], "metadata": {"title": "Ice", "issued": 2020}}',
        "package.json": '{"name": "ice", "author": "Ann"}',
        "jobs.csv": "Company Name,Title\nAcme,Lead",
        "photo.bib": b"\xff\xd8\xff\0" * 50,
        "empty.ris": "",
    }
    mixed, pure = write(tmp_path / "mixed", CLEAN | others), write(tmp_path / "pure", CLEAN)
    saved = write(tmp_path, {"saved.txt": CLEAN["a.bib"]}) / "saved.txt"
    for path in pure, saved, *pure.iterdir():
        assert BibliographySource.recognises(str(path)), path
    for path in mixed, "", "\0", "x" * 5000, "https://example.org", *map(mixed.joinpath, others):
        assert not BibliographySource.recognises(str(path)), path
    for name, cause in {"jobs.csv": "Author", "photo.bib": "BibTeX", "empty.ris": "RIS"}.items():
        with pytest.raises(UnreadableError, match=cause):
            list(bibliography_entries(mixed / name))


def test_the_samples(penchant, shared):
    folder = shared / "sources" / "bibliography"
    for stem in "pure", "crossref":
        bib, as_ris = (
            next(bibliography_entries(folder / f"{stem}.{end}")).read() for end in ("bib", "ris")
        )
        assert (bib.title, bib.text, bib.venue) == (as_ris.title, as_ris.text, as_ris.venue)
    penchant.add("bibliography", folder)
    assert {"dog food", "urban heat", "histology", "patents"} <= penchant.terms().keys()
    [skipped] = penchant.json("status")[0]["skipped"]
    assert skipped == "bom.ris: entry 1 has neither a title nor an abstract"


@pytest.mark.parametrize(("target", "cut"), [("a.bib", 30), ("", 30), ("", 0)])
def test_a_newer_export_that_is_cut_short_erases_nothing(penchant, tmp_path, target, cut):
    first, second = "@a{k, title={Firn}}\n", "@a{l, title={Serac}}\n"
    folder = write(tmp_path / "papers", {"a.bib": first + second})
    penchant.add("bibliography", folder / target)
    for content, terms in [((first + second)[:cut], {"firn", "serac"}), (second, {"serac"})]:
        write(folder, {"a.bib": content})
        penchant("sync")
        assert penchant.terms().keys() == terms
        assert bool(penchant.json("status")[0]["skipped"]) == ("firn" in terms)


@pytest.mark.parametrize("cut", [14, 45, 48])
def test_ris_that_is_cut_short_erases_nothing(penchant, tmp_path, cut):
    entries = [TestRis.entry.replace("W", word) for word in ("firn", "serac", "esker")]
    penchant.add("bibliography", write(tmp_path / "papers", {"a.ris": "".join(entries)}))
    write(tmp_path / "papers", {"a.ris": "".join(entries)[:cut]})
    penchant("sync")
    assert penchant.terms().keys() >= {"firn", "serac", "esker"}
    assert "has no ER to end it" in str(penchant.json("status")[0]["skipped"])
    write(tmp_path / "papers", {"a.ris": entries[0]})
    penchant("sync")
    assert penchant.terms().keys() == {"firn"}


def test_ris_that_never_has_an_end_tag_is_whole(tmp_path):
    papers = read(tmp_path, "a.ris", "TY  - JOUR\nTI  - Firn\nTY  - JOUR\nTI  - Serac")
    assert [paper.title for paper in papers] == ["Firn", "Serac"]
