"""The readers of documents. A word that begins with "zz" is one that must not be taken."""

import json
import re
import struct
import subprocess
import sys
import zipfile
from contextlib import suppress
from io import BytesIO
from pkgutil import resolve_name

import docx
import openpyxl
import pptx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.cell.rich_text import CellRichText, InlineFont, TextBlock

from penchant_profiles.errors import UnreadableError
from penchant_profiles.formats.readers import READERS
from penchant_profiles.formats.zipped import MAX_MEMBERS, MAX_UNPACKED_BYTES
from tests.samples import write, zipped


def words(suffix, content):
    data = content if isinstance(content, bytes) else content.encode()
    return " ".join(re.findall(r"[^\W\d_]+", " ".join(READERS[suffix].read(data))))


def saved(document):
    document.save(buffer := BytesIO())
    return buffer.getvalue()


def odt(body, styles=""):
    return zipped({"content.xml": f"<o:document>{styles}<o:body>{body}</o:body></o:document>"})


def epub(chapters, order, **others):
    items = "".join(
        f'<item id="{name}" href="text/{name}%20x.xhtml" media-type="application/xhtml+xml"/>'
        for name in chapters
    )
    spine = "".join(f'<itemref idref="{name}"/>' for name in order)
    return zipped(
        {
            "META-INF/container.xml": '<c><rootfile full-path="book/a.opf"/></c>',
            "book/a.opf": f"<p><dc:title>Ice</dc:title>{items}{spine}</p>",
            **{f"book/text/{name} x.xhtml": page for name, page in chapters.items()},
            **{f"META-INF/{name}.xml": content for name, content in others.items()},
        }
    )


def test_pptx_slides_come_in_the_order_shown_with_their_notes():
    deck = pptx.Presentation()
    for title in ("second", "first"):
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text = title
        slide.notes_slide.notes_text_frame.text = f"{title}note"
    line = slide.placeholders[1].text_frame.paragraphs[0]
    for text, font in (("Gla", "Arial"), ("cier", "Georgia"), ("zzcode", "Consolas")):
        run = line.add_run()
        run.text, run.font.name = text, font
    slide.shapes.clone_placeholder(deck.slide_layouts[1].placeholders[3])  # the footer
    slide.shapes[-1].text = "zzfooter"
    deck.slides._sldIdLst.insert(0, deck.slides._sldIdLst[1])
    assert words(".pptx", saved(deck)) == "first Glacier firstnote second secondnote"


def test_xlsx_gives_each_text_once_and_no_formula():
    book = openpyxl.Workbook()
    book.active.append([CellRichText("Gla", TextBlock(InlineFont(b=True), "cier")), 3.5, True])
    book.active.append(["firn", "firn", '=IF(B1, "zzyes")', "#REF!"])
    book.create_sheet("zzsheet").append(["melt_x000D_water"])
    assert words(".xlsx", saved(book)) == "Glacier firn melt water"


def test_xlsx_as_excel_writes_it():
    members = {
        "xl/workbook.xml": "<workbook/>",
        "xl/_rels/workbook.xml.rels": '<r><Relationship Type="sharedStrings" Target="s.xml"/></r>',
        "xl/s.xml": "<sst><si><t>firn</t><rPh><t>zzsound</t></rPh></si><si><t>melt</t></si></sst>",
    }
    assert words(".xlsx", zipped(members)) == "firn melt"


def test_xlsx_as_web_pages_write_it():
    members = {
        "xl/workbook.xml": "<workbook/>",
        "xl/_rels/workbook.xml.rels": '<r><Relationship Type="worksheet" Target="s.xml"/></r>',
        "xl/s.xml": '<s><c t="str"><v>firn</v></c><c t="str"><f>zz</f><v>zzmade</v></c></s>',
    }
    assert words(".xlsx", zipped(members)) == "firn"


def test_docx_leaves_out_what_word_made():
    def field(instruction, shown):
        mark = '<w:r><w:fldChar w:fldCharType="{}"/></w:r>'.format
        inside = f"<w:instrText>{instruction}</w:instrText>{mark('separate')}<w:t>{shown}</w:t>"
        return f"<w:p>{mark('begin')}{inside}{mark('end')}</w:p>"

    body = f"""{field("MERGEFIELD zz", "zzname")}{field(" HYPERLINK zzurl", "firn")}
    <w:sdt><w:showingPlcHdr/><w:p><w:t>zzclick</w:t></w:p></w:sdt><m:oMath><m:t>zzx</m:t></m:oMath>
    <mc:Choice><w:p><w:t>serac</w:t></w:p></mc:Choice><mc:Fallback><w:t>zzcopy</w:t></mc:Fallback>
    <w:p><w:pStyle w:val="SourceCode"/><w:r><w:t>zzcode</w:t></w:r></w:p>
    <w:p><w:r><w:delText>zzgone</w:delText><w:t>melt</w:t></w:r></w:p>"""
    assert words(".docx", zipped({"word/document.xml": f"<d>{body}</d>"})) == "firn serac melt"


def test_docx_leaves_out_hidden_text():
    document = docx.Document()
    hidden = document.styles.add_style("Hidden", WD_STYLE_TYPE.PARAGRAPH)
    document.styles.add_style("Heir", WD_STYLE_TYPE.PARAGRAPH).base_style = hidden
    hidden.font.hidden = True
    document.styles.add_style("Aside", WD_STYLE_TYPE.CHARACTER).font.hidden = True
    document.add_paragraph("zzhint ", "Heir").add_run("firn").font.hidden = False
    line = document.add_paragraph("Gla")
    line.add_run("zzanswer").font.hidden = True
    line.add_run("zzaside", "Aside")
    line.add_run("cier")
    assert words(".docx", saved(document)) == "firn Glacier"


def test_docx_text_is_not_hidden_by_its_paragraphs_mark_or_its_past():
    body = """<w:p><w:pPr><w:rPr><w:vanish/></w:rPr></w:pPr><w:r><w:t>firn</w:t></w:r></w:p>
    <w:p><w:r><w:rPr><w:rPrChange><w:vanish/></w:rPrChange></w:rPr><w:t>melt</w:t></w:r></w:p>"""
    assert words(".docx", zipped({"word/document.xml": f"<d>{body}</d>"})) == "firn melt"


def test_odt_leaves_out_hidden_text():
    style = '<s:style s:name="{}"><s:text-properties t:display="{}"/></s:style>'.format
    styles = style("T1", "none") + style("T2", "true")
    styles += '<s:style s:name="P1" s:parent-style-name="Hint"/>'
    body = """<t:p>Gla<t:span t:style-name="T1">zzanswer</t:span>cier</t:p>
    <t:p t:style-name="P1">zzhint <t:span t:style-name="T2">firn</t:span></t:p>
    <t:section t:display="none"><t:p>zzsection</t:p></t:section>
    <t:p>zzbefore<t:hidden-paragraph t:is-hidden="true"/>zzafter</t:p>
    <t:p><t:hidden-paragraph/>melt<t:hidden-text t:is-hidden="true">zz</t:hidden-text></t:p>"""
    members = {
        "content.xml": f"<o:document>{styles}<o:body>{body}</o:body></o:document>",
        "styles.xml": f"<o:styles>{style('Hint', 'none')}</o:styles>",
    }
    assert words(".odt", zipped(members)) == "Glacier firn melt"


def test_odt():
    styles = '<s:style s:name="P1" s:parent-style-name="Preformatted_20_Text"/>'
    code = '<t:p t:style-name="P1">zzcode</t:p>'
    body = f"""<t:tracked-changes><t:p>zzgone</t:p></t:tracked-changes><t:h>Gla<t:span>cier</t:span>
    </t:h><t:p>firn<t:s t:c="999999999999"/>melt<t:note><t:note-citation>zz</t:note-citation>
    <t:p>serac</t:p></t:note><t:placeholder>zzname</t:placeholder></t:p>{code}
    <t:table-row t:number-rows-repeated="999999999"><t:table-cell o:value-type="date">
    <t:p>zzmonday</t:p></t:table-cell><t:table-cell t:number-columns-repeated="999999999">
    <t:p>cell</t:p></t:table-cell></t:table-row>"""
    assert words(".odt", odt(body, styles)) == "Glacier firn melt serac cell"
    assert words(".odt", odt(code.replace("zzcode", "typescript"), styles)) == "typescript"


def test_epub():
    chapters = {
        "a": "<head><title/></head><p>Gla<i>cier</i><pre>zzcode</pre><math><mi>zzx</mi></math>",
        "b": "<nav>zzcontents</nav><p>n&eacute;vé</p>",
        "c": "zzunlisted",
    }
    assert words(".epub", epub(chapters, "bab")) == "Ice névé Glacier"
    lock = '<e><CipherReference URI="book/text/a%20x.xhtml"/></e>'
    with pytest.raises(UnreadableError, match="copy-protected"):
        words(".epub", epub(chapters, "ab", encryption=lock))


def test_rtf():
    source = r"""{\rtf1\ansi\ansicpg1252\deff0{\fonttbl{\f0 zzTimes;}{\f1\fcharset204 zz;}
{\f2 Courier New;}}{\info{\author zzann}}{\header zzpage}{\*\zzunknown zz}Gla{\b ci}
er n\'e9v\u233\'e9\
{\f1\'eb\'b8\'e4}\par{\field{\*\fldinst{\b HYPERLINK "zzurl"}}{\fldrslt firn}} {\f2 zzcode}
{\field{\*\fldinst MERGEFIELD zz}{\fldrslt zzname}}{\pict\bin3 }zz}
\u-10176?\u-9216?{\*\footnote melt}}"""
    assert words(".rtf", source) == "Glacier névé лёд firn 𠀀 melt"


LATEX = r"""\documentclass[zzpaper]{zzarticle} \usepackage{zzpackage}
\newcommand{\sys}{Firnometer}
\def\be{\begin{equation}}
\def\ee{\end{equation}}
\title[zzshort]{On \emph{ice}} \author{zzann zzlee}
\begin{document} \maketitle % zzcomment $
\section*{Melt}\label{zzlabel} Gla\textbf{cier} n\'ev\'{e} Stra\ss e hy\-phen 5\% \sys{} costs \$5
\citep[zzpage]{zzkey} $zzx$ \[ zzy \] \be zzz \ee \verb|zz%| \input{SECRET} \zzmacro{zzkey}
\href{http://zz.example/%20}{survey} \todo{more cores} \textcolor{zzred}{warm}\vskip0pt plus.5fill
\begin{figure}[zzhtb]\includegraphics[zzwidth=3cm]{zz file.png}\caption{Seracs}\end{figure}
\begin{itemize}\item<zzalert@1->[Moraine] dam\\[2zz]\end{itemize}
\begin{lstlisting} zzcode $ { \end{lstlisting} end
\end{document} zzafter"""
RST = """======
On ice
======
:Author: zzann zzlee

.. include:: SECRET
.. code-block:: zzpython

   zzcode

.. note:: Melt
   :class: zzwide

   Gla\\ **cier** ``zzcode`` :math:`zzx` :ref:`zzlabel` |zzname| `survey <zzurl>`_ [#zz]_::

      zzliteral

>>> zzcall()
zzresult

.. zzcomment
   zzmore
..

   quoted

.. [#zz] end
"""
ORG = r"""#+TITLE: On ice
#+TODO: ZZSOON | ZZOVER
#+INCLUDE: "SECRET"
* ZZSOON [#A] Melt :zztag:zzother:
  SCHEDULED: <2024-03-04 Mon>
  :PROPERTIES:
  :ID: zzid
  :END:
# zzcomment
/Glacier/ =zzcode= ~zzcode~ \(zzx\) $zzy$ [[zzurl][survey]] [[file:zz.png]] [2024-03-04 Mon]
#+BEGIN_SRC zzpython
zzcode
#+END_SRC
: zzresult
#+begin_quote
quoted{{{zzmacro}}}[fn:zz]
#+end_quote
"""
CELLS = [
    ("markdown", ["# On ice\n", "Gla**cier** `zzcode` $zzx$ \\begin{align}zzy\\end{align}"]),
    ("code", ["zzcode"]),
    ("markdown", "![](data:image/png;base64," + "zz" * 3000 + ")\n```zzpython\nzzopen"),
    ("markdown", "$5 or $10&nbsp;[survey](zzurl)"),
]
NOTEBOOK = json.dumps(
    {"cells": [{"cell_type": kind, "source": text, "outputs": ["zz"]} for kind, text in CELLS]}
)


@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8", "\n"), ("utf-16", "\r\n")])
@pytest.mark.parametrize(
    ("suffix", "source", "expected"),
    [
        (
            ".tex",
            LATEX,
            "On ice Melt Glacier névé Straße hyphen Firnometer costs survey more cores warm Seracs "
            "Moraine dam end",
        ),
        (".rst", RST, "On ice Melt Glacier survey quoted end"),
        (".org", ORG, "On ice Melt Glacier survey quoted"),
        (".ipynb", NOTEBOOK, "On ice Glacier or survey"),
    ],
    ids=["tex", "rst", "org", "ipynb"],
)
def test_markup_gives_its_prose_and_no_other_file(
    tmp_path, suffix, source, expected, encoding, line_end
):
    secret = write(tmp_path, {"secret.tex": "zzsecret"}) / "secret.tex"
    source = source.replace("SECRET", str(secret)).replace("\n", line_end)
    assert words(suffix, source.encode(encoding)) == expected


@pytest.mark.parametrize(
    ("suffix", "sample"), [(".tex", LATEX), (".rst", RST), (".org", ORG), (".md", CELLS[0][1][1])]
)
@given(data=st.data())
def test_markup_in_any_order_is_read(suffix, sample, data):
    pieces = data.draw(st.lists(st.sampled_from(re.findall(r"\\?\w+|\W", sample)), max_size=40))
    title, text = resolve_name(READERS[suffix].function)("".join(pieces))
    assert "\0" not in title + text


@given(st.integers(0, 400), st.binary(min_size=1, max_size=4))
def test_a_damaged_archive_is_read_or_called_damaged(at, junk):
    data = odt("<t:p>firn and more firn</t:p>")
    at %= len(data)
    with suppress(UnreadableError):
        text = resolve_name(READERS[".odt"].function)(data[:at] + junk + data[at + len(junk) :])[1]
        assert text == "firn and more firn\n"


def test_an_xml_entity_is_not_fetched(tmp_path):
    secret = write(tmp_path, {"secret": "zzsecret"}) / "secret"
    content = f'<!DOCTYPE d [<!ENTITY e SYSTEM "{secret.as_uri()}">]><p>&e;</p>'
    with pytest.raises(UnreadableError, match="declares XML entities"):
        words(".odt", zipped({"content.xml": content}))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_AS")
def test_what_expands_enormously_is_refused_under_a_memory_cap(tmp_path):
    with zipfile.ZipFile(buffer := BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as bomb:  # noqa: SIM117
        with bomb.open("content.xml", "w") as member:
            member.writelines([b"<p>", *[b" " * 10**6] * 400])
    lying = bytearray(buffer.getvalue())
    struct.pack_into("<I", lying, lying.rindex(b"PK\x01\x02") + 24, 1000)
    again = '<sldId r:id="a"/>' * 1000
    slides = {
        "ppt/presentation.xml": f"<p>{again}</p>",
        "ppt/_rels/presentation.xml.rels": '<r><Relationship Id="a" Target="a.xml"/></r>',
        "ppt/a.xml": f"<p>{' ' * (MAX_UNPACKED_BYTES // 100)}</p>",
    }
    files = {
        "large.odt": (buffer.getvalue(), "limit of 100 MB"),
        "lying.odt": (bytes(lying), "damaged"),
        "bzip2.odt": (zipped({"content.xml": "<p/>"}, zipfile.ZIP_BZIP2), "unusual"),
        "deep.odt": (odt("<a>" * 10**6), "nested too deeply"),
        "wordy.odt": (odt(f"<p>{'firn ' * 4_100_000}</p>"), "limit of 20 MB"),
        "many.epub": (zipped(dict.fromkeys(map(str, range(MAX_MEMBERS + 1)), ""), 0), "50,000"),
        "again.pptx": (zipped(slides), "limit of 100 MB"),
        "deep.rtf": ("{\\rtf1" + "{" * 10**6, "nested too deeply"),
        "long.tex": ("\\def\\a{" + "x" * 100 + "}\n" + "\\a" * 10**6, "limit of 40 MB"),
        "huge.xlsx": ("", "limit of 500 MB"),
    }
    write(tmp_path, {name: content for name, (content, _) in files.items()})
    with (tmp_path / "huge.xlsx").open("wb") as file:
        file.truncate(10**10)
    capped = """import pathlib, resource, sys
resource.setrlimit(resource.RLIMIT_AS, (350_000_000,) * 2)
from penchant.operations.reading import read_paths
assert not list(read_paths([pathlib.Path(sys.argv[1])], print))"""
    said = subprocess.check_output([sys.executable, "-c", capped, tmp_path], text=True)
    causes = dict(line.removeprefix(f"{tmp_path}/").split(": ", 1) for line in said.splitlines())
    assert {name: causes[name] for name in files if files[name][1] not in causes[name]} == {}


@pytest.mark.parametrize(
    ("suffix", "source", "expected"),
    [
        (
            ".rtf",
            r"{\rtf1 firn \v zz\v0 melt \deleted zz\plain dam{\*\a\v\v0 zz}}",
            "firn melt dam",
        ),
        (".rtf", r"{\rtf1 névé 𠀀 n\'e9vé}", "névé 𠀀 névé"),
        (".rtf", "{\\rtf1 névé}".encode("cp1252"), "névé"),
        (
            ".tex",
            r"\abstract{Cores (n = 4)} \new{We drilled the glacier twice (k = 2)}",
            "Cores n We drilled the glacier twice k",
        ),
        (
            ".tex",
            r"\begin{frame}[t]{Firn}\Large{Melt} \a{zz zz=1}\begin{tabular}{@{}l cc cc}",
            "Firn Melt",
        ),
        (
            ".md",
            '+++\ntitle = "Firn"\nzz = 1\n+++\n{{< zz >}} {% zz %} ![[zz.png]] [[melt]]',
            "Firn melt",
        ),
        (".md", "--- \n# zz\ntitle: Firn\nzz: 1\n---", "Firn"),
    ],
)
def test_own_words_stay_and_markup_goes(suffix, source, expected):
    assert words(suffix, source) == expected
