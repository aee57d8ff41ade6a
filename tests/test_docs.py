import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/**/*.md"))]


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text("utf-8"))


def links(page):
    """The file and the anchor of each relative one."""
    for target in re.findall(r"\]\(([^)\s]+)", re.sub(r"`[^`]*`", "", prose(page))):
        if not re.match(r"\w+:", target):
            path, _, anchor = target.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_and_anchor_resolves(page):
    for file, anchor in links(page):
        assert file.exists() and file.is_relative_to(ROOT)
        assert not anchor or anchor in anchors(file), file


def test_every_page_is_a_chapter_or_is_linked_from_one():
    chapters = {file for file, _ in links(ROOT / "README.md") if file in PAGES}
    linked = {file for chapter in chapters for file, _ in links(chapter)}
    assert set(ROOT.glob("docs/**/*.md")) - chapters - linked == set()
