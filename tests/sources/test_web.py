"""Feeds and home pages. The people are invented."""

from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from penchant_profiles.errors import PenchantError
from penchant_profiles.formats.html import parse_html
from penchant_profiles.sources.pages.feed import FeedSource
from penchant_profiles.sources.pages.home_page import HomePageSource
from penchant_profiles.sources.pages.noise import without_noise
from penchant_profiles.sources.pages.page_text import paragraphs_of
from penchant_profiles.sources.social.bluesky import BlueskySource
from penchant_profiles.sources.social.github import GitHubSource
from penchant_profiles.sources.social.mastodon import MastodonSource
from tests.sources.contract import OnlineContract
from tests.sources.social import failure, words_in

PAGE = """<!doctype html><html><head><title>Welcome to Ann van Leeuwenhoek's Home Page</title>
<script>var tracker</script></head><body class="header"><a class="skip-link" href="#">Jump</a>
<header>Banner</header><nav>Gallery</nav><div id="menu">Sitemap</div><form><div class="navbar">
<div>Sidebar</div><main><h1>Dr. Ann van Leeuwenhoek</h1><h2>About me</h2>
<p>Ann is a glaciologist. ann [at] icelab [dot] nl<p>Office: Zilverling 4
<article><header>Moraine</header></article><h2>Selected Publications</h2><ul>
<li>A. LEEUWENHOEK. Firn. March 2021 [<a href="a.pdf">pdf</a>] [bib] <a href="b">Slides</a>
<li>Serac, at icelab.io/serac</ul><p>Last updated in autumn</main></div></form>
<footer>Jekyll</footer>"""


def rss(*items):
    channel = "".join(f"<item>{item}</item>" for item in items)
    return (
        '<rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/" '
        f'xmlns:dc="http://purl.org/dc/elements/1.1/"><channel>{channel}</channel></rss>'
    )


def entry(guid, markup, more=""):
    return f"<guid>{guid}</guid><description>{escape(markup)}</description>{more}"


class WebContract(OnlineContract):
    takes_token = False

    def arguments(self):
        return [f"{self.server.url}/ann/"]

    def show(self, content, headers=(), path="/ann/"):
        body = content if isinstance(content, bytes) else content.encode()
        self.site = {**getattr(self, "site", {}), path: (body, dict(headers))}

    def reply(self, request):
        if request.path not in self.site:
            return None
        body, headers = self.site[request.path]
        if request.headers["If-None-Match"] == (etag := f'"{hash(body)}"'):
            return 304, b""
        return 302 if "Location" in headers else 200, body, headers | {"ETag": etag}

    def test_what_has_not_changed_is_not_sent_again(self, penchant, added):
        self.changes(penchant)
        assert self.changes(penchant) == (0, 0)
        assert self.reply(self.server.requests[-1])[0] == 304
        assert "to read: 2" in penchant("doctor").stdout

    def test_gone_for_good(self, penchant, added):
        self.changes(penchant)
        self.server.reply = lambda request: (410, b"")
        assert "is gone for good" in failure(penchant)
        assert words_in(penchant) == {"firn", "moraine"}


class TestFeed(WebContract):
    kind, forgets = "feed", False

    def hold(self, *words):
        self.show(rss(*(entry(word, word) for word in words)))

    def test_an_edited_entry_replaces_its_earlier_self(self, penchant, added):
        self.changes(penchant)
        self.show(rss(entry("firn", "serac")))
        assert self.changes(penchant) == (1, 1)
        assert words_in(penchant) == {"serac", "moraine"}

    def test_only_the_authors_prose_counts(self, penchant, added):
        content = (
            "<p>Firn, says Leeuwenhoek</p><blockquote>quoted</blockquote><pre>printf</pre>"
            '<p>The post <a href="/1">Firn</a> appeared first on <a href="/">Coldblog</a>.</p>'
        )
        more = (
            f"<content:encoded>{escape(content.replace('says', 'by'))}</content:encoded>"
            "<dc:creator>Ann Leeuwenhoek</dc:creator><title>Esker &amp;amp; serac</title>"
            "<category>Uncategorized</category><category>drumlin</category>"
        )
        self.show(
            rss(
                entry(1, "summarised", more),
                entry(2, 'Moraine <a href="/2">Continue reading <span>Hidden title</span></a>'),
                entry(3, "Crevasse [&#8230;] Read More &raquo;"),
                "<title>Nunatak</title><pubDate>never</pubDate>",
                "",
            )
        )
        assert self.changes(penchant)[0] == 4
        expected = "firn esker serac drumlin moraine crevasse nunatak"
        assert words_in(penchant) == set(expected.split())

    @pytest.mark.parametrize(
        ("encoding", "declaration", "header"),
        [
            ("utf-8-sig", "", "text/html"),
            ("utf-16", '<?xml version="1.0" encoding="utf-16"?>', "text/xml"),
            ("koi8-r", '<?xml version="1.0" encoding="koi8-r"?><!-- <b> -->', "text/xml"),
            ("koi8-r", "", "application/rss+xml; charset=koi8-r"),
        ],
    )
    def test_encodings(self, penchant, added, encoding, declaration, header):
        self.show((declaration + rss(entry(1, "фирн"))).encode(encoding), {"Content-Type": header})
        self.changes(penchant)
        assert words_in(penchant) == {"фирн"}

    def test_a_page_leads_to_its_own_feed_only(self, penchant, added):
        link = '<link rel="alternate" type="application/rss+xml" href="{}">'.format
        elsewhere = link(f"http://localhost:{self.server.server_port}/ann/posts")
        self.show(rss(entry(1, "serac")), path="/ann/posts")
        self.show(elsewhere)
        assert "which you can add if it is yours" in failure(penchant)
        self.show(elsewhere + link("comments/feed") + link("posts"))
        assert (self.changes(penchant), self.changes(penchant)) == ((1, 0), (0, 0))
        assert self.reply(self.server.requests[-1])[0] == 304

    def test_a_reply_opens_no_file_and_does_not_expand(self, penchant, added, tmp_path):
        (file := tmp_path / "private.xml").write_text(rss(entry(1, "secret")))
        self.show(str(file))
        assert "is not RSS or Atom" in failure(penchant)
        declared = '<?xml version="1.0"?>\n<!DOCTYPE rss [\n<!ENTITY e {}>\n]>\n'.format
        self.show(declared(f'"{"x" * 9999}"') + rss(f"<title>{'&e;' * 99}</title>"))
        assert "could expand" in failure(penchant)
        self.show(declared(f'SYSTEM "{file.as_uri()[:80]}"') + rss("<title>firn &e;</title>"))
        self.changes(penchant)
        assert penchant.files_holding("secret") == []

    @pytest.mark.parametrize(
        ("name", "term"),
        [("rss20.xml", "nasty tricks"), ("atom10.xml", "nasty tricks"), ("rss10.rdf", "perl")],
    )
    def test_the_samples(self, penchant, added, shared, name, term):
        self.show((shared / "sources" / "feeds" / name).read_bytes())
        assert self.changes(penchant)[0] == 1
        print(list(penchant.terms())[:20])
        assert term in penchant.terms()
        assert not words_in(penchant) & {"span", "style", "javascript", "example", "ada", "href"}


class TestHomePage(WebContract):
    kind = "homepage"

    def hold(self, *words):
        self.show("<html>" + "".join(f"<p>{word}</p>" for word in words))

    def test_only_the_main_text_counts(self, penchant, added):
        self.show(PAGE)
        self.changes(penchant)
        assert words_in(penchant) == {"glaciologist", "moraine", "firn", "serac"}

    @pytest.mark.parametrize(
        ("meta", "header"),
        [
            ('<meta charset="utf-8">', "text/html; charset=koi8-r"),
            ("<META CHARSET=KOI8-R>", "text/html"),
            ('<meta http-equiv="Content-Type" content="text/html; charset=koi8-r">', "text/html"),
        ],
    )
    def test_the_charset_is_the_headers_or_else_the_pages(self, penchant, added, meta, header):
        self.show(f"{meta}<p>фирн".encode("koi8-r"), {"Content-Type": header})
        self.changes(penchant)
        assert words_in(penchant) == {"фирн"}

    def test_robots_txt_is_obeyed(self, penchant, added):
        self.show("User-agent: *\nDisallow: /a*/", path="/robots.txt")
        assert "robots.txt does not let" in failure(penchant)
        assert [one.path for one in self.server.requests] == ["/robots.txt"]
        self.show("User-agent: *\nDisallow: /\nAllow: /ann/", path="/robots.txt")
        assert self.changes(penchant)[0] == 2
        self.show("<p>serac", path="/closed")
        self.show("", {"Location": "/closed"})
        assert "robots.txt does not let" in failure(penchant)

    def test_a_feed_is_read_as_one(self, penchant, added):
        for word in ("firn", "serac"):
            self.show(rss(entry(word, word)))
            assert self.changes(penchant) == (1, 0)

    def test_a_page_without_its_text_says_why(self, penchant, added):
        self.changes(penchant)
        for page, cause in [
            ('<div id="app">Loading</div><script src="app.js"></script>', "made by scripts"),
            ('<head><meta http-equiv="Refresh" content="0; URL=/new/">', "forwards to /new/;"),
            ('<html><frameset><frame src="a.html"></frameset>', "made of frames"),
            ("<html><title>Just a moment...</title><p>Wait", "prove that they are people"),
            ("%PDF-1.7", "not a web page"),
            ("<p>" + "firn " * 2_100_000, "larger than the limit of 10 MB"),
        ]:
            self.show(page)
            assert cause in failure(penchant)
        assert words_in(penchant) == {"firn", "moraine"}


@pytest.mark.parametrize(
    ("markup", "kept"),
    [
        ("<title>Ann Green | Ice</title><p>Ann Green likes green ice", "likes green ice"),
        ('<meta name="Author" content="Émile Zola"><p>Zola likes ice', "likes ice"),
        ("<p>Ice. Hi, I'm Ann. Ann likes it", "Ice. Hi, I'm ,. , likes it"),
        (
            "<title>Glacier Lab</title><p>Glacier flow and glacier ice",
            "Glacier flow and glacier ice",
        ),
    ],
)
def test_a_name_goes_but_not_the_words_that_it_shares_with_the_subject(markup, kept):
    assert paragraphs_of(markup) == [kept]


def test_a_page_nested_without_end_is_flattened_and_loses_nothing():
    markup = "<div>" * 5000 + "firn" + "</div>" * 5000 + "moraine"
    assert len(parse_html(markup).css("div")) == 512
    assert paragraphs_of(markup) == ["firn", "moraine"]


def test_what_only_looks_like_an_address_or_a_code_stays():
    text = "node.js/react, ASP.NET, std::vector::size, e.g. and/or at 10:30:15 (at home)"
    assert without_noise(text) == text


def test_recognising(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "papers.old").mkdir()
    feeds = ["ann.example/feed/", "https://a.example/@ann.rss", "feed://a.example/x"]
    feeds += ["http://a.example/index.xml", "a.example/?feed=rss2"]
    pages = ["ann.example.org", "HTTP://a.example/~ann/feedback.html", "a.example:8080/ann"]
    others = ["papers.old", "papers.old/x", "missing.bib", "ann@a.example", "Ann Lee", "./a.b", ""]
    assert list(filter(FeedSource.recognises, feeds + pages + others)) == feeds
    assert list(filter(HomePageSource.recognises, pages + others)) == pages
    assert HomePageSource.resolve(" Ann.example.org/me#top") == "https://ann.example.org/me"
    assert FeedSource.resolve("feed://a.example/x") == "https://a.example/x"


@pytest.mark.parametrize(
    ("target", "advice"),
    [
        ("https://nl.linkedin.com/in/ann", "data export"),
        ("scholar.google.co.uk/citations?user=x", "BibTeX"),
        ("www.researchgate.net/profile/Ann", "ORCID"),
        ("facebook.com/ann", "download your information"),
        ("https://ann:secret@a.example/", "must not hold a user name or password"),
    ],
)
def test_a_page_that_cannot_work_is_refused_with_advice(target, advice):
    assert HomePageSource.recognises(target)
    with pytest.raises(PenchantError, match=advice):
        HomePageSource.resolve(target)


_PIECES = [
    "https://",
    "@",
    "/",
    ".",
    ":",
    "[",
    "ann",
    "xn--",
    "a.example",
    "github.com/",
    "\0",
    "é",
]


@pytest.mark.parametrize(
    "source", [MastodonSource, BlueskySource, GitHubSource, FeedSource, HomePageSource]
)
@given(st.lists(st.sampled_from([*_PIECES, ".bsky.social", "\udc80", " "])).map("".join))
def test_any_target_is_resolved_once_and_for_all_or_refused(source, target):
    assert source.recognises(target) in (True, False)
    try:
        resolved = source.resolve(target)
    except PenchantError:
        return
    assert source.resolve(resolved) == resolved
