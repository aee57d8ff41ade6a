"""`penchant rerank`. The lines have the shapes that Recoll 1.34, notmuch 0.37 and rg 13 print."""

import json
import os
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from whoosh import analysis, fields, formats, index

from penchant import Penchant
from penchant.operations.search import found_files, reranking_index, reranking_lines
from penchant_filters.search import foreign
from tests.plugged import DULL, ICY, profiled  # noqa: F401
from tests.samples import dull, interesting, mbox, pdf, write


@pytest.fixture
def rerank(profiled):  # noqa: F811
    def run(lines, *options, status=0):
        data = lines if isinstance(lines, bytes) else os.fsencode("".join(f"{x}\n" for x in lines))
        result = profiled("rerank", *options, input=data, status=status)
        result.lines = os.fsdecode(result.stdout_bytes).split("\n")[:-1]
        return result

    return run


def test_the_file_is_found_in_each_programs_lines(rerank):
    write(Path(), {"a b#c%20d: é.txt": ICY, os.fsdecode(b"caf\xe9.py"): ICY})
    shapes = [
        "{name}",
        "./{name}\r",
        "\ufeff{name}",
        "file://{whole}",
        "{url}#page=2",
        "text/plain\t[file://{whole}]\t[a [title]]\t700\tbytes\t",
        "{name}:12:see dull.txt: there",
        "{name}:12:3:x",
        "{name}-11-context",
        "\x1b[0m\x1b[35m{name}\x1b[0m:\x1b[32m1\x1b[0m:x",
        '{{"Path": {quoted}}}',
        '{{"type":"match","data":{{"path":{{"text":{quoted}}},"line_number":1}}}}',
    ]
    for name in ("a b#c%20d: é.txt", os.fsdecode(b"caf\xe9.py")):
        whole = Path(name).absolute()
        for shape in shapes:
            line = shape.format(name=name, whole=whole, url=whole.as_uri(), quoted=json.dumps(name))
            result = rerank(["dull.txt", line], "--unranked")
            assert (result.lines, result.stderr) == ([line, "dull.txt"], "")


def test_any_file_with_text_is_scored(rerank):
    files = {"x.py": ICY, "x.json": f'["{ICY}"]', "x.yaml": f"date: {ICY}", "x.pdf": pdf(ICY)}
    files |= {"README": ICY.encode("utf-16"), "1.host:2,S": interesting("Ice")}
    write(Path(), files)
    for name in files:
        assert rerank(["dull.txt", name]).lines == [name, "dull.txt"]


def test_order_counts_only_where_it_is_a_ranking(rerank):
    names = [f"{number}.txt" for number in range(4)]
    write(Path(), dict(zip(names, [DULL, DULL, f"{DULL} Glacier.", ICY], strict=True)))
    urls = [Path(name).absolute().as_uri() for name in names]

    def order(lines, *options):
        return [lines.index(line) for line in rerank(lines, *options).lines]

    assert order(names) == order(urls, "--unranked") == [3, 2, 0, 1]
    assert order(urls) == order(names, "--ranked")
    assert order(urls)[:2] == [3, 0]
    assert order(names, "--query", "annual parking report") == [0, 1, 2, 3]
    assert order(names, "--query", "tag:inbox after:whenever") == [0, 1, 2, 3]
    assert order(names, "--limit", 1, "--profile", "mine") == [3]


def test_what_cannot_be_scored_keeps_its_rank_or_goes_last(rerank):
    write(Path(), {"a.bin": b"\x7fELF\0\0\0\0", "broken.pdf": "no"})
    mbox(Path("Inbox"), [dull("One"), dull("Two")])
    os.mkfifo("pipe")
    bad = ["gone.txt", "a.bin", "broken.pdf", "Inbox", "pipe", ".", '{"cut', "x" * 5000, "gone.txt"]
    result = rerank([*bad, "dull.txt", "icy.txt"])
    assert result.lines == ["icy.txt", "dull.txt", *bad]
    assert result.stderr == (
        "Line 1 was not scored (gone.txt: No such file or directory). Nor were 8 more.\n"
    )
    ranked = rerank([*bad[:4], "dull.txt", "icy.txt", *bad[4:]], "--ranked").lines
    assert ranked == [*bad[:4], "icy.txt", "dull.txt", *bad[4:]]


def test_a_file_in_the_cloud_is_not_downloaded(rerank, monkeypatch):
    monkeypatch.setattr(found_files, "is_placeholder", lambda path: path.name == "icy.txt")
    result = rerank(["icy.txt", "dull.txt"])
    assert (result.lines, "online only" in result.stderr) == (["dull.txt", "icy.txt"], True)


def test_a_files_lines_stay_together_below_any_heading(rerank):
    heading = ["Recoll query: Query(report)", "2 results"]
    dulls, icies = ["dull.txt:1:a", "--", "dull.txt:9:b", ""], ["icy.txt:2:c", "icy.txt:3:d"]
    result = rerank([*heading, *dulls, *icies], "--ranked")
    assert (result.lines, result.stderr) == ([*heading, *icies, *dulls], "")


def test_lines_may_end_with_nul_or_with_nothing(rerank):
    write(Path(), {"two\nlines.txt": ICY})
    assert rerank(b"dull.txt\0two\nlines.txt\0").stdout_bytes == b"two\nlines.txt\0dull.txt\0"
    assert rerank(b"dull.txt\0icy.txt", "-0").stdout_bytes == b"icy.txt\0dull.txt\0"
    assert rerank(b"dull.txt\nicy.txt").stdout_bytes == b"icy.txt\ndull.txt\n"
    assert (rerank(b"").output, rerank(b"", "--json").stdout) == ("", "[]\n")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.sampled_from(
            [b"icy.txt", b"dull.txt:1:x", b"", b'{"text": "ice"}', b'{"url": "\\ud800"}']
        )
        | st.binary(max_size=12).map(lambda data: b"." + data.replace(b"\n", b""))
    ),
    st.sampled_from(["--ranked", "--unranked"]),
)
def test_no_line_is_lost_or_changed(rerank, lines, option):
    data = b"".join(line + b"\n" for line in lines)
    assert sorted(rerank(data, option).stdout_bytes.split(b"\n")) == sorted(data.split(b"\n"))


def test_json_lines_are_read_by_usual_or_given_fields(rerank):
    def order(records, *options):
        rows = json.loads(rerank(map(json.dumps, records), "--json", *options).stdout)
        return [row["input_rank"] for row in rows]

    assert order([{"Body": DULL}, {"title": ICY, "url": "https://example.org/"}]) == [2, 1]
    nested = [{"doc": {"words": [text]}, "n": n} for text, n in [(DULL, 1), (ICY, "2"), (DULL, 90)]]
    assert order(nested, "--field", "doc.words") == [2, 1, 3]
    scored = ["--field", "doc.words", "--score-field", "n", "--query", "a parking report"]
    assert order([{"doc": {"words": ICY}}, *nested], *scored) == [4, 3, 2, 1]
    assert order([{"at": "dull.txt"}, {"at": "icy.txt"}], "--path-field", "at") == [2, 1]
    assert "has no text or path; it has doc, n" in rerank(map(json.dumps, nested)).stderr


def test_json_gives_scores_and_reasons(rerank):
    icy, blank, other, gone = json.loads(
        rerank(["gone", "dull.txt", "icy.txt", ""], "--json").stdout
    )
    assert (blank["score"], blank["reasons"]) == (None, [])
    assert (icy["line"], icy["input_rank"], icy["score"] > other["score"]) == ("icy.txt", 3, True)
    assert icy["reasons"][0]["sources"] == ["mine"]
    assert gone == {"line": "gone", "input_rank": 1, "score": None, "reasons": []}


def test_input_that_is_not_lines_is_refused(rerank):
    assert "iconv" in rerank("icy.txt\n".encode("utf-16"), status=1).stderr
    assert "jq -c" in rerank(json.dumps([{"a": 1}], indent=1).encode(), status=1).stderr
    assert "limit of 2,000,000 lines" in rerank(b"\n" * 2_000_001, status=1).stderr
    assert "did you mean 'mine'" in rerank(["icy.txt"], "--profile", "mien", status=1).stderr


def test_lines_past_the_limit_follow_in_their_order(rerank, monkeypatch):
    monkeypatch.setattr(reranking_lines, "MAX_RERANKED", 2)
    result = rerank(["dull.txt", "icy.txt", "./dull.txt", "./icy.txt"])
    assert result.lines == ["icy.txt", "dull.txt", "./dull.txt", "./icy.txt"]
    assert "after the first 2 hits" in result.stderr


def test_among_thousands_a_file_counts_beyond_its_opening(rerank):
    licence = "Permission granted, without warranty.\n" * 200
    rows = [{"text": licence + f"{text}\n" * 50} for text in (DULL, ICY)]
    lines = [json.dumps(row) for row in [*rows, *({"text": f"n{n}"} for n in range(4000))]]
    assert rerank(lines, "--unranked", "--limit", 1).lines == [lines[1]]


def test_what_was_synced_is_not_parsed_again_until_it_changes(rerank, penchant, monkeypatch):
    write(Path(), {"box/cur/1:2,S": interesting("Ice"), "docs/a.pdf": pdf(ICY)})
    penchant.add("mail", "box", "--use", "search")
    penchant.add("folder", "docs", "--use", "search")
    parsed, parse = [], found_files.documents_in
    monkeypatch.setattr(
        found_files, "documents_in", lambda path: parsed.append(path) or parse(path)
    )
    assert rerank(["docs/a.pdf", "box/cur/1:2,S"]).stderr == ""
    assert parsed == []
    write(Path(), {"docs/a.pdf": pdf("Lunch")})
    assert rerank(["docs/a.pdf", "box/cur/1:2,S"]).lines == ["box/cur/1:2,S", "docs/a.pdf"]
    assert parsed == [Path("docs/a.pdf")]


def test_without_a_profile_lines_pass_through(penchant):
    result = penchant("rerank", input=f'{{"text": "{DULL}"}}\n{{"text": "{ICY}"}}\n')
    assert result.stdout.index(DULL) < result.stdout.index(ICY)
    assert "no profile yet" in result.stderr


def test_a_closed_pipe_ends_it_quietly(rerank):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-m", "penchant", "rerank"], **pipes) as process:
        process.stdout.close()
        assert process.communicate(b"icy.txt\n")[1] == b""


def make_index(content, name=None):
    """Two segments, with a deletion. For "report", Whoosh puts dull.txt before icy.txt."""
    Path("ix").mkdir(exist_ok=True)
    schema = fields.Schema(
        path=fields.ID(stored=True),
        content=content,
        day=fields.DATETIME(stored=True),
        extra=fields.STORED,
    )
    made = index.create_in("ix", schema, name)
    for texts in ({"dull.txt": DULL, "deleted.txt": ICY}, {"icy.txt": f"{ICY} Also soup."}):
        writer = made.writer()
        for day, (path, text) in enumerate(texts.items(), 2 * made.doc_count() + 1):
            writer.add_document(path=path, content=text, day=datetime(2024, 1, day))
        writer.commit(merge=False)
    writer = made.writer()
    writer.delete_by_term("path", "deleted.txt")
    writer.commit(merge=False)
    return made


@pytest.fixture
def whoosh(rerank):
    return lambda query, *options, **more: rerank(
        b"", "--whoosh", "ix", "--query", query, *options, **more
    )


@pytest.mark.parametrize(
    "content",
    [
        fields.TEXT(stored=True),
        fields.TEXT(vector=True),
        fields.TEXT(vector=formats.Existence()),
        fields.TEXT(analysis.StemmingAnalyzer()),
    ],
    ids=["stored", "vectors", "bare vectors", "stemmed postings"],
)
def test_an_index_is_reranked_wherever_its_text_is(whoosh, content):
    make_index(content)
    rows = json.loads(whoosh("report", "--json").stdout)
    assert [(row["fields"]["path"], row["input_rank"]) for row in rows] == [
        ("icy.txt", 2),
        ("dull.txt", 1),
    ]
    assert any("subglaci" in reason["term"] for reason in rows[0]["reasons"])


def test_unstored_text_is_read_from_the_file_if_it_is_there(whoosh):
    make_index(fields.TEXT)
    options = ["--field", "content", "--path-field", "path", "--show", "path"]
    write(Path(), {"dull.txt": ICY, "icy.txt": DULL})
    assert whoosh("report", *options).lines == ["dull.txt", "icy.txt"]
    write(Path(), {"dull.txt": DULL}).joinpath("icy.txt").unlink()
    assert whoosh("report", *options).lines == ["icy.txt", "dull.txt"]


def test_the_query_is_parsed_with_the_indexs_schema(whoosh):
    make_index(fields.TEXT(analysis.StemmingAnalyzer()), "notes")
    for query, paths in {
        "reports": ["icy.txt", "dull.txt"],
        "report NOT soup": ["dull.txt"],
        "day:[20240104 to 20240109]": ["icy.txt"],
        '"calving front" OR path:nothing': ["icy.txt"],
        "cant*": ["dull.txt"],
        "report (parking OR soup) (badge OR front)": ["dull.txt", "icy.txt"],
        "the": [],
    }.items():
        assert whoosh(query, "--show", "path").lines == paths
    result = whoosh("report", "--limit", 1, "--indexname", "notes")
    assert json.loads(result.stdout) == {"path": "icy.txt", "day": "2024-01-05T00:00:00"}
    assert "1 of 2 matches" in result.stderr


def test_the_index_is_only_read_even_while_its_owner_writes(whoosh):
    def state():
        paths = [Path("ix"), *Path("ix").iterdir()]
        return {one: (one.is_file() and one.read_bytes(), one.stat().st_mtime_ns) for one in paths}

    made = make_index(fields.TEXT)
    writer = made.writer()
    for path in state():
        path.chmod(0o555)
    before = state()
    assert whoosh("report", "--show", "path").lines == ["icy.txt", "dull.txt"]
    with Penchant() as app:
        page = app.search_whoosh("ix", "report", "content", offset=1)
    assert (page.total, [hit.fields["path"] for hit in page.hits]) == (2, ["dull.txt"])
    assert state() == before
    for path in before:
        path.chmod(0o755)
    writer.cancel()


def test_any_stored_object_is_printed(whoosh):
    with make_index(fields.TEXT).writer() as writer:
        writer.add_document(content="odd", extra={(1, 2): b"\xff", None: Path("\x1b")})
    assert "(1, 2)" in json.loads(whoosh("odd").stdout)["extra"]


def test_matches_past_the_limit_keep_the_indexs_order(whoosh, monkeypatch):
    make_index(fields.TEXT)
    monkeypatch.setattr(reranking_index, "MAX_RERANKED", 1)
    assert whoosh("report", "--show", "path").lines == ["dull.txt", "icy.txt"]


def test_mistakes_about_an_index_say_what_there_is(whoosh, monkeypatch):
    def refusal(*options, query="report"):
        return whoosh(query, *options, status=1).stderr

    assert "ix: No such file" in refusal()
    make_index(fields.TEXT(phrase=False), "notes")
    listing = "the index has content (indexed), day (indexed, stored), extra (stored), path"
    assert f"no field 'body'; {listing}" in refusal("--field", "body")
    assert f"'content' is not stored; {listing}" in refusal("--show", "content")
    assert "a field that is indexed" in refusal("--field", "extra")
    assert "cannot answer this query" in refusal(query='"calving front"')
    monkeypatch.setattr(foreign, "MAX_WORDS_FROM_POSTINGS", 3)
    assert "has over 3 words" in refusal()
    make_index(fields.TEXT, "mail")
    assert "there is mail, notes" in refusal()
    (contents,) = Path("ix").glob("_mail_*.toc")
    contents.write_bytes(contents.read_bytes().replace(b"whoosh.analysis", b"theirs.analysis"))
    assert "No module named 'theirs'" in refusal("--indexname", "mail")
    contents.write_bytes(b"")
    assert "cannot read the index" in refusal("--indexname", "mail")
