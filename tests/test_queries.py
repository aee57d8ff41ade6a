"""The query language. The people are invented."""

import json
import tempfile
import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from penchant_filters.search.index import Index
from penchant_filters.search.parsing import parse_query
from penchant_filters.search.snippets import snippet
from penchant_profiles.document import Document, Kind
from penchant_profiles.errors import PenchantError
from tests.samples import ME, mail, write


def letter(subject, text, sender, to, date):
    return f"From: {sender}\nTo: {to}\nSubject: {subject}\nDate: {date} 12:00 +0000\n\n{text}"


FILES = {
    "notes/core.txt": "We drilled ice cores at the university. See foo_bar, C++ 3.11 __init__ IT",
    "notes/apart.md": "The core was not ice. A foo, a bar; foo bar. The universe in C# 2.3.11 init",
    "notes/Field Work/report-final.txt": "To be or not to be: névé. Ask mary.bob@example.net.",
    "box/.Work.Ice/cur/1": letter(
        "Budget", "The firn costs more.", "Bob Roberts <bob@example.net>", ME, "5 Mar 2024"
    ),
    "box/cur/2": letter(
        "Firn",
        "Budget from Bob.",
        ME,
        "Yu <x@y.org>\nCc: Robert Zoë <rz@example.com>",
        "1 Jan 2023",
    ),
}
CORE, APART, REPORT, FROM_BOB, MINE, PAPER = (
    *("core.txt", "apart.md", "report-final.txt"),
    *("Budget", "Firn", "Tarn"),
)
EXPECTED = {
    "ice core": {CORE, APART},
    '"ice core"': {CORE},
    "“ICE, cores”": {CORE},
    '"core ice"': set(),
    '"to be or not to be"': {REPORT},
    'core -"ice core"': {APART},
    '"ice core" OR neve': {CORE, REPORT},
    "ice NOT drill": {APART},
    "ice AND -drilling": {APART},
    "budget costs OR névé": {FROM_BOB},
    "(budget costs) OR névé": {FROM_BOB, REPORT},
    "ice -(drilled OR universe)": set(),
    "-ice -firn": {REPORT, PAPER},
    "ice or core": {CORE, APART},
    "OR": {REPORT},
    "ice OR": {CORE, APART},
    "dri*": {CORE},
    "drilled*": {CORE},
    "universit*": {CORE},
    "univers*": {CORE, APART},
    "NÉV*": {REPORT},
    "c++": {CORE},
    "C#": {APART},
    "foo_bar": {CORE},
    "foo-bar": {CORE, APART},
    "foo_bar()": {CORE},
    "report-final.txt": {REPORT},
    "bob@example.net": {FROM_BOB},
    "<mary.bob@example.net>": {REPORT},
    "rz@example.com": {MINE},
    '"ice drilled': {CORE},
    'drilled" (ice': {CORE},
    "drilled) ice": {CORE},
    "from:bob": {FROM_BOB},
    "FROM: Bob@Example.net": {FROM_BOB},
    'from:"Roberts, Bob"': {FROM_BOB},
    "from:robert": set(),
    "from:rob*": {FROM_BOB},
    "from:@example.net": {FROM_BOB},
    "from:(bob OR quist)": {FROM_BOB, PAPER},
    "from:me": {MINE},
    "to:me": {FROM_BOB},
    "to:zoe": {MINE},
    "firn -from:bob": {MINE},
    "title:budgets": {FROM_BOB},
    "subject:firn budget": {MINE},
    'title:"report final"': {REPORT},
    "type:mail": {FROM_BOB, MINE},
    "type:.MD": {APART},
    "type:paper,txt": {PAPER, CORE, REPORT},
    "in:Notes core": {CORE, APART},
    'in:"field work"': {REPORT},
    "in:work": {FROM_BOB},
    "in:ice": {FROM_BOB},
    "after:2024 before:2025": {FROM_BOB, PAPER},
    "after:2024-03-05 before:2024/03/06": {FROM_BOB},
    'before:"March 2024"': {MINE, PAPER},
    "after:yesterday": {CORE, APART, REPORT},
    "before:2w firn": {FROM_BOB, MINE},
    "see:foo": {CORE},
    "report - final": {REPORT},
    "core -3.11": {APART},
    "3.11": {CORE},
    "__init__": {CORE},
    "«core ice»": set(),
    '"ice cor*"': {CORE},
    "3.1*": {CORE, APART},
    "3.11.*": {CORE},
    "core IT": {CORE},
    "The drilled universit* was": {CORE},
    "@example.net": {FROM_BOB, REPORT},
    "from:@bob.example": set(),
    'to:"Zoe Robert"': {MINE},
    'to:"Robert Yu"': set(),
}


@pytest.fixture
def collection(penchant, tmp_path, monkeypatch):
    monkeypatch.setenv("TZ", "America/Los_Angeles")
    time.tzset()
    paper = {"title": "Tarn", "author": [{"family": "Quist"}], "issued": 2024}
    write(tmp_path, FILES | {"papers.json": json.dumps([paper])})
    penchant("source", "add", "folder", tmp_path / "notes")
    penchant("source", "add", "mail", tmp_path / "box")
    penchant.add("bibliography", tmp_path / "papers.json")
    yield
    monkeypatch.undo()
    time.tzset()


@pytest.mark.usefixtures("each_engine")
def test_each_query_finds_what_was_meant(penchant, collection, tmp_path):
    assert {query: set(penchant.found(query)) for query in EXPECTED} == EXPECTED
    assert penchant.found("ice", "-drilled") == [APART]
    assert penchant.found("core", "-ice core") == [APART]
    assert penchant.found("in:Field Work", "neve") == [REPORT]
    assert penchant.found("from:bob budget") == [FROM_BOB]
    assert penchant.found("type:mail") == [FROM_BOB, MINE]
    assert penchant.found(f'in:"{tmp_path}/notes/Field Work"') == [REPORT]


def test_in_takes_a_maildirs_folders_as_a_mail_program_shows_them(penchant, tmp_path):
    names = ["", ".Work", ".Work.Ice", ".Old.Work.Firn", ".B&APw-ro"]
    files = {f"./{name}/cur/1.work.host:2,S": mail(name or "top") for name in names}
    write(tmp_path / "Mail", files | {"Lists.mbox": b"From - \n" + mail("mbox")})
    penchant.add("mail", tmp_path / "Mail")
    expected = {
        "inbox": {"top"},
        "work": {".Work", ".Work.Ice", ".Old.Work.Firn"},
        "Work/Ice": {".Work.Ice"},
        "büro": {".B&APw-ro"},
        "lists": {"mbox"},
        "mail/.Work": {".Work"},
    }
    assert {name: set(penchant.found(f"in:{name}")) for name in expected} == expected


def test_in_takes_a_servers_folders(penchant, server, login):
    for name in ("INBOX", "Work", "Old.Work", "Old.Work.Ice"):
        server.seed(name, [(mail(name), time.time())])
    penchant.add(*login)
    assert set(penchant.found("in:work")) == {"Work", "Old.Work", "Old.Work.Ice"}
    assert penchant.found("in:Work/Ice") == ["Old.Work.Ice"]
    assert penchant.found("in:inbox") == ["INBOX"]


@pytest.mark.usefixtures("each_engine")
def test_a_mistake_in_a_query_is_named_and_a_misspelling_mended(penchant, collection):
    for query, cause in {
        "after:01/02/2024": "is not one date",
        "before:soon": "is not one date",
        "in:nowhere": "notes, box, papers",
        "(" * 50 + "a": "levels of brackets",
        "a " * 501: "1000 characters",
    }.items():
        assert cause in penchant("search", query, status=1).stderr
    for typed, meant in {
        "drlled ice": "drilled ice",
        "from:bob bugdet vosts": "from:bob budget costs",
        'title:"reprot final"': 'title:"report final"',
        "univresity": "university",
    }.items():
        assert penchant("search", typed).stderr == f"No matches. Did you mean: {meant}\n"
    assert penchant("search", "drlled budget").stderr == "No matches.\n"


WORDS = ["firn", "serac", "tarn"]
TEXTS = [f"{a} {b} {c}" for a in WORDS for b in WORDS for c in [*WORDS, ""]]
DOCUMENTS = [Document(Kind.FILE, "", "", text) for text in TEXTS]


@pytest.fixture(scope="module", params=["whoosh", "tantivy"])
def engine(request):
    with tempfile.TemporaryDirectory() as name:
        engine = Index(Path(name) / "index")
        engine.reset(request.param)
        engine.commit(engine.add(dict(enumerate(DOCUMENTS)), Path(name)))
        yield engine
        engine.close()


def joined(pair, operator, combine):
    return f"({pair[0][0]} {operator} {pair[1][0]})", combine(pair[0][1], pair[1][1])


def holding(part):
    return {key for key, text in enumerate(TEXTS) if part in text}


queries = st.recursive(
    st.lists(st.sampled_from(WORDS), min_size=1, max_size=2)
    .map(" ".join)
    .map(lambda words: (f'"{words}"' if " " in words else words, holding(words))),
    lambda inner: st.one_of(
        inner.map(lambda one: (f"NOT {one[0]}", holding("") - one[1])),
        st.tuples(inner, inner).map(lambda pair: joined(pair, "OR", set.union)),
        st.tuples(inner, inner).map(lambda pair: joined(pair, "", set.intersection)),
    ),
    max_leaves=6,
)


@given(queries)
def test_any_nesting_of_operators_agrees_with_set_algebra(engine, query):
    matches = engine.matches(parse_query(query[0]))
    found = {
        key
        for place, key in enumerate(matches.keys)
        if matches.is_sure[place] or matches.confirms(place, DOCUMENTS[key])
    }
    assert found == query[1]


@given(st.lists(st.sampled_from([*'"()-*:_@ ', "OR", "NOT", "from:", "after:", "firn", "川", "İ"])))
def test_nothing_that_can_be_typed_crashes(engine, pieces):
    try:
        query = parse_query("".join(pieces))
    except PenchantError as error:
        assert "date" in str(error) or "brackets" in str(error)
    else:
        assert set(engine.matches(query).keys) <= holding("")
        assert snippet("İ firn 川", query).text == "İ firn 川"
